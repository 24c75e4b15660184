"""Reads an AllenNLP `srl_bert` archive, for `--srl_archive`."""
