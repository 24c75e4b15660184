"""The measures that tuning and evaluation share."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

Scores = dict[str, float]
Judged = Sequence[tuple[float, bool]]  # Confidences, each with whether its answer was right.


@dataclass
class Tally:
    """Counts for a micro-averaged F1."""

    right: int = 0
    found: int = 0
    gold: int = 0

    def add(self, found: Collection[Hashable], gold: Collection[Hashable]) -> None:
        """Counts the items that the two collections share."""
        self.right += len(set(found) & set(gold))
        self.found += len(found)
        self.gold += len(gold)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.right + other.right, self.found + other.found, self.gold + other.gold)

    @property
    def f1(self) -> float:
        """In per cent."""
        return self.f(1)

    def f(self, beta: float) -> float:
        """The F-measure in per cent. A `beta` below 1 favours precision."""
        return 100 * (1 + beta**2) * self.right / max(1, self.found + beta**2 * self.gold)


def count_overlaps(found: Iterable[int], gold: Sequence[Collection[int]]) -> Tally:
    """Matches found tokens with gold mentions that hold them, each at most once."""
    tally, unmatched = Tally(gold=len(gold)), list(gold)
    for token in found:
        tally.found += 1
        if match := next((mention for mention in unmatched if token in mention), None):
            unmatched.remove(match)
            tally.right += 1
    return tally


Links = Collection[tuple[int, int]]  # (parent, child), numbered in text order.
Linked = tuple[Iterable[int], Links, Links]  # A document's events, found links and gold links.


def link_f1(documents: Iterable[tuple[Links, Links]]) -> float:
    """HiEve's score over all pairs: the mean F1 of parent-first and of child-first links."""
    tallies = {True: Tally(), False: Tally()}
    for found, gold in documents:
        for first, tally in tallies.items():
            tally.add(*([(p, c) for p, c in links if (p < c) == first] for links in (found, gold)))
    return (tallies[True].f1 + tallies[False].f1) / 2


def parent_spearman(documents: Iterable[Linked]) -> float:
    """The rank correlation of found and gold numbers of children, over the given events."""
    counts = [
        [sum(parent == event for parent, _ in links) for links in (found, gold)]
        for events, found, gold in documents
        for event in events
    ]
    return float(spearmanr(counts).statistic)


def hieve_scores(documents: Sequence[Linked]) -> Scores:
    """`link_f1` and `parent_spearman`."""
    return {
        "hieve_f1": link_f1((found, links) for _, found, links in documents),
        "hieve_spearman": parent_spearman(documents),
    }


def confidence_scores(name: str, judged: Judged, thresholds: Sequence[float]) -> Scores:
    """The expected calibration error over ten equal bins, and what each threshold keeps."""
    if not judged:
        return {}
    chances, right = np.array(judged, dtype=float).T
    bins = np.minimum(chances * 10, 9).astype(int)
    scores = {f"{name}_ece": np.abs(np.bincount(bins, chances - right)).sum() / len(judged)}
    for threshold in thresholds:
        if (kept := chances >= threshold).any():
            scores[f"{name}_precision_at_{threshold}"] = 100 * right[kept].mean()
            scores[f"{name}_coverage_at_{threshold}"] = 100 * kept.mean()
    return scores
