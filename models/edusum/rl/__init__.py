"""Reinforcement learning of the pointer."""
