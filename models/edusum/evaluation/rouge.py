"""ROUGE F1 with stemming: Google's `rouge-score` for evaluation, and fast equals for rewards."""

import functools
from collections import Counter
from collections.abc import Sequence
from types import SimpleNamespace

from nltk.stem.porter import PorterStemmer
from rapidfuzz.distance import LCSseq
from rouge_score import rouge_scorer, tokenize

METRICS = ("rouge1", "rouge2", "rougeLsum")

# Stemming is most of the library's time, and it has no cache of its own.
_STEMMER = SimpleNamespace(stem=functools.lru_cache(maxsize=200_000)(PorterStemmer().stem))


def stems(text: str) -> list[str]:
    """The tokens that ROUGE compares."""
    tokens: list[str] = tokenize.tokenize(text, _STEMMER)
    return tokens


_SCORER = rouge_scorer.RougeScorer(METRICS, tokenizer=SimpleNamespace(tokenize=stems))


def score_summary(summary: Sequence[str], reference: Sequence[str]) -> list[float]:
    """The full-length `METRICS` of two lists of sentences, in percent."""
    texts = ("\n".join(" ".join(s.split()) for s in text) for text in (reference, summary))
    scores = _SCORER.score(*texts)
    return [100 * scores[name].fmeasure for name in METRICS]


def rouge_1(ours: Sequence[str], theirs: Sequence[str]) -> float:
    """ROUGE-1 F1 of two lists of stems."""
    return 2 * (Counter(ours) & Counter(theirs)).total() / max(len(ours) + len(theirs), 1)


def rouge_l(ours: Sequence[str], theirs: Sequence[str]) -> float:
    """Sentence-level ROUGE-L F1 of two lists of stems."""
    return 2 * LCSseq.similarity(ours, theirs) / max(len(ours) + len(theirs), 1)
