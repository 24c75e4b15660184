"""ROUGE F1 with stemming. Every score equals that of Google's `rouge-score`, in less time."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from nltk.stem.porter import PorterStemmer
from rapidfuzz.distance import LCSseq

METRICS = ("rouge1", "rouge2", "rougeLsum")

_WORD = re.compile(r"[a-z0-9]+")
_STEMMER = PorterStemmer()


@functools.lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """A lower-case word as ROUGE compares it."""
    return str(_STEMMER.stem(word)) if len(word) > 3 else word


def words(text: str) -> list[str]:
    """The words that ROUGE counts."""
    return _WORD.findall(text.lower())


def stems(text: str) -> list[str]:
    """The tokens that ROUGE compares."""
    return list(map(stem, words(text)))


def score_summary(summary: Sequence[str], reference: Sequence[str]) -> list[float]:
    """The full-length `METRICS` of two lists of sentences, in percent."""
    ours, theirs = list(map(stems, summary)), list(map(stems, reference))
    our_words, their_words = (list(itertools.chain(*text)) for text in (ours, theirs))
    common = Counter(word for sentence in theirs for word in _union_lcs(sentence, ours))
    return [
        100 * rouge_n(our_words, their_words),
        100 * rouge_n(itertools.pairwise(our_words), itertools.pairwise(their_words)),
        100 * _f1((common & Counter(our_words)).total(), len(our_words), len(their_words)),
    ]


def rouge_n(ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> float:
    """The F1 of two lists of n-grams."""
    our_counts, their_counts = Counter(ours), Counter(theirs)
    return _f1((our_counts & their_counts).total(), our_counts.total(), their_counts.total())


def rouge_l(ours: Sequence[str], theirs: Sequence[str]) -> float:
    """Sentence-level ROUGE-L F1 of two lists of stems."""
    return _f1(LCSseq.similarity(ours, theirs), len(ours), len(theirs))


def _f1(hits: int, ours: int, theirs: int) -> float:
    return 2 * hits / max(ours + theirs, 1)


def _union_lcs(reference: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[str]:
    """A reference sentence's words that lie on its longest common subsequence with any of ours.

    A column of the usual table is one integer, whose bit i is 0 where row i + 1 exceeds row i
    (Crochemore et al. 2001). The way back breaks ties as `rouge-score` does, which decides the
    union.
    """
    places: dict[str, int] = {}
    for place, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << place
    union, ones = set(), (1 << len(reference)) - 1
    for sentence in sentences:
        columns = [ones]
        for word in sentence:
            matches = columns[-1] & places.get(word, 0)
            columns.append(((columns[-1] + matches) | (columns[-1] - matches)) & ones)
        row, column = len(reference), len(sentence)
        while row and column:
            if reference[row - 1] == sentence[column - 1]:
                row, column = row - 1, column - 1
                union.add(row)
            elif columns[column] >> (row - 1) & 1:
                row -= 1
            else:
                column -= 1
    return [reference[place] for place in union]
