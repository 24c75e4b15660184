"""Oracles over ROUGE tokens. Ties always go to the earlier EDU or sentence."""

import bisect
import itertools
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from schemas.records import OracleGroup

Words = Sequence[str]


def edu_oracle(
    edus: Sequence[Words], summary: Sequence[Words], min_gain: int = 1, reuse: bool = False
) -> list[OracleGroup]:
    """Li et al. (2020), section 3.1: a group of EDUs for each summary sentence.

    A group grows by the EDU that most lengthens its LCS with the sentence, the group being read
    in document order. After the first, a pick must gain `min_gain` tokens. Without `reuse`, no
    EDU is in two groups.
    """
    holders: dict[str, list[int]] = {word: [] for sentence in summary for word in sentence}
    for index, edu in enumerate(edus):
        for word in holders.keys() & edu:
            holders[word].append(index)
    used: set[int] = set()
    groups = []
    for sentence in summary:
        # Words that the sentence lacks cannot be in an LCS. The rest become one character each.
        letters = {word: chr(0x10000 + i) for i, word in enumerate(dict.fromkeys(sentence))}
        sharing = sorted({index for word in letters for index in holders[word]} - used)
        spelled = {i: "".join([letters[w] for w in edus[i] if w in letters]) for i in sharing}
        groups.append(_grow_group("".join(map(letters.__getitem__, sentence)), spelled, min_gain))
        used.update(() if reuse else groups[-1].edus)
    return groups


def _grow_group(target: str, candidates: dict[int, str], min_gain: int) -> OracleGroup:
    chosen: list[int] = []
    gains: dict[int, int] = {}
    length = 0
    while length < len(target):
        parts = [candidates[index] for index in chosen]
        around = [("".join(parts[:i]), "".join(parts[i:])) for i in range(len(parts) + 1)]
        best, best_gain = None, (min_gain if chosen else 1) - 1
        for index, spelled in candidates.items():
            if len(spelled) > best_gain and index not in gains:
                before, after = around[bisect.bisect(chosen, index)]
                gain = LCSseq.similarity(target, before + spelled + after) - length
                if gain > best_gain:
                    best, best_gain = index, gain
        if best is None:
            break
        bisect.insort(chosen, best)
        gains[best] = best_gain
        length += best_gain
    return OracleGroup(chosen, [gains[i] for i in chosen], length / len(target) if target else 0.0)


def pair_oracle(
    edus: Sequence[Words], summary: Sequence[Words], reuse: bool = False
) -> list[OracleGroup]:
    """The oracle of EDUSum's released code: the one or two EDUs with the best ROUGE-1 F1.

    One EDU wins a tie with two. Gains and recall are still the LCS's, so that the columns mean
    the same as under the greedy oracle, but the second gain may be 0.
    """
    used: set[int] = set()
    groups = []
    for sentence in summary:
        words = set(sentence)
        sharing = [i for i, edu in enumerate(edus) if i not in used and not words.isdisjoint(edu)]
        chosen = [sharing[i] for i in _best_pair([edus[i] for i in sharing], sentence)]
        gains = [LCSseq.similarity(sentence, edus[index]) for index in chosen]
        length = LCSseq.similarity(sentence, [word for index in chosen for word in edus[index]])
        if len(chosen) == 2:
            gains[gains[0] >= gains[1]] = length - max(gains)
        groups.append(OracleGroup(chosen, gains, length / len(sentence) if chosen else 0.0))
        used.update(() if reuse else chosen)
    return groups


def _best_pair(edus: Sequence[Words], sentence: Words) -> list[int]:
    if not edus:
        return []
    wanted = Counter(sentence)
    limits = np.array(list(wanted.values()))
    counts = np.array([[edu.count(word) for word in wanted] for edu in edus])
    lengths = np.array(list(map(len, edus)))
    halves = np.minimum(counts, limits).sum(1) / (lengths + len(sentence))  # Of each F1.
    best, score = [int(halves.argmax())], halves.max()
    step = max(1, 2**20 // counts.size)  # Rows of the table of pairs to hold at once.
    for start in range(0, len(edus), step):
        rows = slice(start, start + step)
        matches = np.minimum(counts[rows, None] + counts, limits).sum(2)
        halves = np.triu(matches / (lengths[rows, None] + lengths + len(sentence)), start + 1)
        if halves.max() > score:
            first, second = divmod(int(halves.argmax()), len(edus))
            best, score = [start + first, second], halves.max()
    return best


class _Overlap:
    """The ROUGE-N F1 of a growing set of sentences. N-grams do not cross sentences."""

    def __init__(self, sentences: Sequence[Words], summary: Sequence[Words], order: int) -> None:
        def grams(words: Words) -> Sequence[Hashable]:
            return words if order == 1 else list(itertools.pairwise(words))

        self._unmatched = Counter(gram for words in summary for gram in grams(words))
        self._shared = [Counter(filter(self._unmatched.get, grams(s))) for s in sentences]
        self._sizes = [max(0, len(words) - order + 1) for words in sentences]
        self._matches, self._total = 0, self._unmatched.total()

    def _new_matches(self, index: int) -> int:
        return sum([min(n, self._unmatched[gram]) for gram, n in self._shared[index].items()])

    def with_sentence(self, index: int) -> float:
        total = self._total + self._sizes[index]
        return 2 * (self._matches + self._new_matches(index)) / total if total else 0.0

    def add(self, index: int) -> None:
        self._matches += self._new_matches(index)
        self._total += self._sizes[index]
        self._unmatched -= self._shared[index]


def sentence_oracle(sentences: Sequence[Words], summary: Sequence[Words]) -> list[int]:
    """Jindal et al. (2020), section 5: adds sentences while ROUGE-1 plus ROUGE-2 F1 rises."""
    unigrams, bigrams = _Overlap(sentences, summary, 1), _Overlap(sentences, summary, 2)
    chosen: set[int] = set()
    score = 0.0
    while True:
        best = None
        for index in range(len(sentences)):
            if index not in chosen:
                candidate = unigrams.with_sentence(index) + bigrams.with_sentence(index)
                if candidate > score + 1e-12:
                    best, score = index, candidate
        if best is None:
            return sorted(chosen)
        chosen.add(best)
        unigrams.add(best)
        bigrams.add(best)
