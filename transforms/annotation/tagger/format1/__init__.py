"""The heads that only tagger folders of format 1 have. Those read spaCy's parse."""
