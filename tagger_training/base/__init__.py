"""The first half of training: a base tagger, which reads the parse of a spaCy model."""
