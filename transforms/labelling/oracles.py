"""Oracles over ROUGE tokens. Ties always go to the earlier EDU or sentence."""

import bisect
import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from schemas.records import OracleGroup

Words = Sequence[str]

# These keep time and memory in proportion to a document's length. No news story reaches them.
MAX_COMPARISONS = 4_000_000  # Tokens of the summary times the tokens of EDUs searched for them.
MAX_EDU_TOKENS = 1000
MAX_GROUP_EDUS = 50
MAX_PAIRED_EDUS = 256
MAX_ORACLE_SENTENCES = 1000


class _Pool:
    """The EDUs that are still free, by the summary's words."""

    def __init__(self, edus: Sequence[Words], summary: Sequence[Words]) -> None:
        self.edus = [edu[:MAX_EDU_TOKENS] for edu in edus]
        self._budget = MAX_COMPARISONS // max(1, sum(map(len, summary)))
        self._holders: dict[str, dict[int, None]] = {w: {} for words in summary for w in words}
        for index, edu in enumerate(self.edus):
            for word in self._holders.keys() & edu:
                self._holders[word][index] = None

    def sharing(self, sentence: Words) -> list[int]:
        """Those with a word of the sentence; of too many, those with its rarest words."""
        holders = sorted(map(self._holders.__getitem__, dict.fromkeys(sentence)), key=len)
        found: set[int] = set()
        tokens = 0
        for index in itertools.chain.from_iterable(holders):
            if index not in found:
                found.add(index)
                tokens += len(self.edus[index])
                if tokens >= self._budget:
                    break
        return sorted(found)

    def take(self, indices: Sequence[int]) -> None:
        for index in indices:
            for word in self._holders.keys() & self.edus[index]:
                del self._holders[word][index]


def edu_oracle(
    edus: Sequence[Words], summary: Sequence[Words], min_gain: int = 1, reuse: bool = False
) -> list[OracleGroup]:
    """Li et al. (2020), section 3.1: a group of EDUs for each summary sentence.

    A group grows by the EDU that most lengthens its LCS with the sentence, the group being read
    in document order. After the first, a pick must gain `min_gain` tokens. Without `reuse`, no
    EDU is in two groups.
    """
    pool = _Pool(edus, summary)
    groups = []
    for sentence in summary:
        # Words that the sentence lacks cannot be in an LCS. The rest become one character each.
        letters = {word: chr(0x10000 + i) for i, word in enumerate(dict.fromkeys(sentence))}
        spelled = {
            index: "".join([letters[word] for word in pool.edus[index] if word in letters])
            for index in pool.sharing(sentence)
        }
        groups.append(_grow_group("".join(map(letters.__getitem__, sentence)), spelled, min_gain))
        pool.take(() if reuse else groups[-1].edus)
    return groups


def _grow_group(target: str, candidates: dict[int, str], min_gain: int) -> OracleGroup:
    chosen: list[int] = []
    gains: dict[int, int] = {}
    length = 0
    while length < len(target) and len(chosen) < MAX_GROUP_EDUS:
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
    pool = _Pool(edus, summary)
    edus = pool.edus
    groups = []
    for sentence in summary:
        sharing = pool.sharing(sentence)
        chosen = [sharing[i] for i in _best_pair([edus[i] for i in sharing], sentence)]
        gains = [LCSseq.similarity(sentence, edus[index]) for index in chosen]
        length = LCSseq.similarity(sentence, [word for index in chosen for word in edus[index]])
        if len(chosen) == 2:
            gains[gains[0] >= gains[1]] = length - max(gains)
        groups.append(OracleGroup(chosen, gains, length / len(sentence) if chosen else 0.0))
        pool.take(() if reuse else chosen)
    return groups


def _best_pair(edus: Sequence[Words], sentence: Words) -> list[int]:
    if not edus:
        return []
    wanted = Counter(sentence)
    limits = np.array(list(wanted.values()))
    counts = np.array([[edu.count(word) for word in wanted] for edu in edus])
    lengths = np.array(list(map(len, edus)))
    matches = np.minimum(counts, limits).sum(1)
    halves = matches / (lengths + len(sentence))  # Of each F1.
    best, score = [int(halves.argmax())], halves.max()
    # A pair matches no more than its parts do, so it can win only if their surpluses allow.
    surplus = matches - score * lengths
    able = np.flatnonzero(surplus + surplus.max() >= score * len(sentence) - 1e-9)
    able = np.sort(able[np.argsort(-surplus[able], kind="stable")[:MAX_PAIRED_EDUS]])
    counts, lengths = counts[able], lengths[able]
    step = max(1, 2**20 // max(1, counts.size))  # Rows of the table of pairs to hold at once.
    for start in range(0, len(able), step):
        rows = slice(start, start + step)
        matches = np.minimum(counts[rows, None] + counts, limits).sum(2)
        halves = np.triu(matches / (lengths[rows, None] + lengths + len(sentence)), start + 1)
        if halves.max() > score:
            first, second = divmod(int(halves.argmax()), len(able))
            best, score = [int(able[start + first]), int(able[second])], halves.max()
    return best


class _Overlap:
    """The ROUGE-N F1 of a growing set of sentences. N-grams do not cross sentences."""

    def __init__(self, sentences: Sequence[Words], summary: Sequence[Words], order: int) -> None:
        def grams(words: Words) -> Sequence[Hashable]:
            return words if order == 1 else list(itertools.pairwise(words))

        self._unmatched = Counter(gram for words in summary for gram in grams(words))
        self._shared = [Counter(filter(self._unmatched.get, grams(s))) for s in sentences]
        self._sizes = np.array([max(0, len(words) - order + 1) for words in sentences])
        self._matches, self._total = 0, self._unmatched.total()
        # A sentence's k-th copy of a gram is a new match while the summary has k left unmatched.
        self._copies: dict[tuple[Hashable, int], list[int]] = defaultdict(list)
        new = [0] * len(sentences)
        for index, shared in enumerate(self._shared):
            for gram, count in shared.items():
                for copy in range(min(count, self._unmatched[gram])):
                    self._copies[gram, copy].append(index)
                    new[index] += 1
        self._new = np.array(new)

    def with_each_sentence(self) -> np.ndarray:
        return 2 * (self._matches + self._new) / np.maximum(1, self._total + self._sizes)

    def add(self, index: int) -> None:
        self._matches += self._new[index]
        self._total += self._sizes[index]
        for gram, count in self._shared[index].items():
            for _ in range(min(count, self._unmatched[gram])):
                self._unmatched[gram] -= 1
                if holders := self._copies.get((gram, self._unmatched[gram])):
                    self._new[holders] -= 1


def sentence_oracle(sentences: Sequence[Words], summary: Sequence[Words]) -> list[int]:
    """Jindal et al. (2020), section 5: adds sentences while ROUGE-1 plus ROUGE-2 F1 rises."""
    unigrams, bigrams = _Overlap(sentences, summary, 1), _Overlap(sentences, summary, 2)
    free = np.ones(len(sentences), bool)
    score = 0.0
    for _ in range(min(len(sentences), MAX_ORACLE_SENTENCES)):
        scores = free * (unigrams.with_each_sentence() + bigrams.with_each_sentence())
        if scores.max() <= score + 1e-12:
            break
        best = int(np.argmax(scores >= scores.max() - 1e-12))
        free[best], score = False, scores[best]
        unigrams.add(best)
        bigrams.add(best)
    return [int(index) for index in np.flatnonzero(~free)]
