"""Streaming readers for the raw formats. `files.read_file` chooses among them."""
