"""Salient event detection, after Jindal, Deutsch and Roth (COLING 2020)."""
