"""The measures that tuning and evaluation share."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

from scipy.stats import spearmanr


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


def link_f1(documents: Iterable[tuple[Links, Links]]) -> float:
    """HiEve's score over all pairs: the mean F1 of parent-first and of child-first links."""
    tallies = {True: Tally(), False: Tally()}
    for found, gold in documents:
        for first, tally in tallies.items():
            tally.add(*([(p, c) for p, c in links if (p < c) == first] for links in (found, gold)))
    return (tallies[True].f1 + tallies[False].f1) / 2


def parent_spearman(documents: Iterable[tuple[Iterable[int], Links, Links]]) -> float:
    """The rank correlation of found and gold numbers of children, over the given events."""
    counts = [
        [sum(parent == event for parent, _ in links) for links in (found, gold)]
        for events, found, gold in documents
        for event in events
    ]
    return float(spearmanr(counts).statistic)
