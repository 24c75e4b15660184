"""The network of the `cpu` and `paper` presets, which follows the paper on a BERT-like encoder."""
