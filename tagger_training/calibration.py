"""Fits the few numbers that turn the heads' scores into probabilities, on dev data."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit, logit, softmax

from tagger_training.evaluation.scores import Judged, Tally

_LINK_THRESHOLDS = np.arange(0.2, 0.51, 0.02).round(2).tolist()
_LINK_BETA = 0.9  # A wrong link misleads a little more than a missing one.


def fit_odds(judged: Judged) -> tuple[float, float]:
    """Platt's slope and offset, from scores. They stay near 1 and 0 where there is little data."""
    scores, right = np.array(judged, dtype=float).reshape(-1, 2).T

    def loss(odds: np.ndarray) -> float:
        surprise = -log_expit((2 * right - 1) * (odds[0] * scores + odds[1])).sum()
        return float(surprise + ((odds - (1, 0)) ** 2).sum() / 2)

    slope, offset = minimize(loss, np.array([1.0, 0.0])).x.round(3).tolist()
    return slope, offset


def fit_temperature(scores: np.ndarray, right: Sequence[bool]) -> float:
    """The temperature at which the top answer's probability best says whether it is right."""

    def loss(temperature: float) -> float:
        top = softmax(scores / temperature, axis=1).max(axis=1).clip(1e-4, 1 - 1e-4)
        return float(-np.log(np.where(right, top, 1 - top)).sum())

    return round(float(minimize_scalar(loss, bounds=(0.5, 3), method="bounded").x), 3)


def fit_links(judged: Judged, gold_links: int) -> tuple[tuple[float, float], float]:
    """The odds, and the best threshold, from the raw probabilities of likely links."""
    chances, right = np.array(judged, dtype=float).reshape(-1, 2).T
    logits = logit(chances.clip(1e-6, 1 - 1e-6))
    slope, offset = fit_odds(list(zip(logits, right, strict=True)))

    def worth(threshold: float) -> float:
        kept = expit(slope * logits + offset) > threshold
        return Tally(right[kept].sum(), kept.sum(), gold_links).f(_LINK_BETA)

    return (slope, offset), max(_LINK_THRESHOLDS, key=worth)
