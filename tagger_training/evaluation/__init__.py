"""Scores a tagger through the pipeline's own code."""
