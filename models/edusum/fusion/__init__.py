"""The ways to make one sentence of a group of EDUs."""
