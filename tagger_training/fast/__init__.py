"""The second half of training: from a base tagger, one that needs no other network."""
