"""Readers, cleaning, annotation and shard writing: plain functions with thin Beam wrappers.

The public names are in `transforms.api` and `transforms.ptransforms`. All else may change.
"""
