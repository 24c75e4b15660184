"""Points at words in a story without quoting it, in a way that survives changes to cleaning."""

import bisect
import re
import zlib
from collections import defaultdict

_WORD = re.compile(r"[^\W_]+")
_CONTEXT = 3  # Words on each side.

Anchor = tuple[int, int, int]  # A word's number, and hashes of it with the words before and after.


class Anchors:
    """The words of one text."""

    def __init__(self, text: str) -> None:
        matches = list(_WORD.finditer(text))
        words = [match[0].lower() for match in matches]
        self._spans = [match.span() for match in matches]
        self._anchors = [
            (n, _hash(words[max(0, n - _CONTEXT) : n + 1]), _hash(words[n : n + _CONTEXT + 1]))
            for n in range(len(words))
        ]
        self._by_side: dict[tuple[int, int], set[Anchor]] = defaultdict(set)
        for anchor in self._anchors:
            self._by_side[1, anchor[1]].add(anchor)
            self._by_side[2, anchor[2]].add(anchor)

    def at(self, offset: int) -> Anchor:
        """The anchor of the first word that ends after `offset`."""
        return self._anchors[bisect.bisect(self._spans, offset, key=lambda span: span[1])]

    def find(self, anchor: Anchor) -> tuple[int, int] | None:
        """The span of the nearest word that matches on both sides, or else on one."""
        before, after = self._by_side[1, anchor[1]], self._by_side[2, anchor[2]]
        matches = sorted(before & after or before | after)
        best = min(matches, key=lambda match: abs(match[0] - anchor[0]), default=None)
        return best and self._spans[best[0]]


def _hash(words: list[str]) -> int:
    return zlib.crc32(" ".join(words).encode()) >> 8
