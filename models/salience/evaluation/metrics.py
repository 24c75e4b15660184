"""P@k, R@k and NR@k (section 4.2). A tie always goes to the mention that comes first."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.common.examples import Example
from models.common.significance import Scores

CUTOFFS = (1, 5, 10)
METRICS = tuple(f"{kind}@{k}" for kind in ("P", "R", "NR") for k in CUTOFFS)


def ranking(scores: NDArray[Any]) -> NDArray[np.int64]:
    """The mentions' positions, from the highest score down."""
    return np.argsort(-scores, kind="stable")


def document_metrics(
    scores: NDArray[Any], salient: NDArray[np.bool_], groups: NDArray[np.int64] | None = None
) -> list[float]:
    """The `METRICS` of one document, as fractions. P@k divides by k, however few the events.

    `groups` makes them unique. It gives each mention's group, as the position of the group's
    first mention. A group ranks where its best mention does, and has its first mention's label.
    """
    order = ranking(scores)
    if groups is not None:
        order = np.array(list(dict.fromkeys(groups[order].tolist())))
    labels = salient[order]
    total = max(int(labels.sum()), 1)
    hits = {k: int(labels[:k].sum()) for k in CUTOFFS}
    return [
        *(hits[k] / k for k in CUTOFFS),
        *(hits[k] / total for k in CUTOFFS),
        *(hits[k] / min(k, total) for k in CUTOFFS),
    ]


def measure(scored: Iterable[tuple[Example, NDArray[Any]]], unique_by: str) -> dict[str, Scores]:
    """The `unique` and the `plain` metrics, each as [documents, metrics] in percent."""
    unique, plain = [], []
    for example, scores in scored:
        unique.append(document_metrics(scores, example["salient"], example[unique_by]))
        plain.append(document_metrics(scores, example["salient"]))
    return {"unique": 100 * np.array(unique), "plain": 100 * np.array(plain)}


def means(scores: Scores) -> dict[str, float]:
    """Each metric's mean over documents."""
    return dict(zip(METRICS, scores.mean(0).tolist(), strict=True))
