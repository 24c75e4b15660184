"""Trainers that read nothing but shards and a pretrained encoder."""
