"""Seeded resampling tests over per-document scores."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]  # [documents, metrics]


def permutation_test(ours: Scores, theirs: Scores, rounds: int = 5000) -> Scores:
    """For each metric, the one-sided p-value of our margin, swapping each pair at random."""
    gaps, generator = ours - theirs, np.random.default_rng(0)
    as_large = np.ones(gaps.shape[1])  # The observed assignment counts, so that p is never 0.
    for _ in range(rounds):
        as_large += generator.integers(0, 2, len(gaps)).astype(float) @ gaps <= 1e-9
    return as_large / (rounds + 1)


def bootstrap_interval(scores: Scores, rounds: int = 1000) -> Scores:
    """The 95% percentile interval of each metric's mean, as [low or high, metrics]."""
    generator, count = np.random.default_rng(0), len(scores)
    means = [scores[generator.integers(0, count, count)].mean(0) for _ in range(rounds)]
    return np.percentile(means, [2.5, 97.5], axis=0)
