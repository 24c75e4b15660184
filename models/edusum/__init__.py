"""Summarisers: a clause selector, and EDUSum after Li, Wu and Li (ACL 2020)."""
