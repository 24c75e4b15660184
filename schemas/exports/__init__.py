"""Documents in the formats of other tools. spaCy's is in `transforms.docbin`."""
