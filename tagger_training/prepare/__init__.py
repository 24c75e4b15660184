"""Converts public corpora to the gold files that `docs/gold-data.md` describes."""
