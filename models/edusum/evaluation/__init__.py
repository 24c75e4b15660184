"""ROUGE, the baselines, and the scoring of anyone's summaries."""
