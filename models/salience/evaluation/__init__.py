"""The metrics, and the tables that compare systems."""
