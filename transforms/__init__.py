"""Readers, cleaning, annotation and shard writing: plain functions with thin Beam wrappers."""
