"""Prepares gold data, and trains and evaluates the tagger. Needs the `train` extra."""
