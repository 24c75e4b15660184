"""What systems are measured against: the article's opening, and the oracle."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from models.edusum.evaluation.rouge import words
from models.edusum.inputs import edu_sentences, spaced_edus, worthwhile
from models.edusum.sentences import joined
from schemas import Document, Span

Sentences = Callable[[Sequence[Document]], list[list[str]]]


def lead(sentences: float = math.inf, tokens: float = math.inf) -> Sentences:
    """The opening, word for word: so many sentences, or EDUs until they hold so many tokens."""

    def summarise(document: Document) -> list[str]:
        edus, numbers = document.edus, edu_sentences(document)
        kept = np.flatnonzero((numbers < sentences) & (np.array([e.start for e in edus]) < tokens))
        groups = (list(group) for _, group in itertools.groupby(kept, numbers.__getitem__))
        return [document.span_text(Span(edus[g[0]].start, edus[g[-1]].end)) for g in groups]

    return lambda documents: list(map(summarise, documents))


def equal_lead(document: Document, length: int) -> list[str]:
    """The article's first `length` words, as ROUGE counts them, in their sentences."""
    found = []
    for sentence in document.sentences:
        if length <= 0:
            break
        own = words(document.span_text(sentence))
        found.append(" ".join(own[:length]))
        length -= len(own)
    return found


def oracle(min_gain: int) -> Sentences:
    """The ceiling: the stored groups, less the picks that pretraining drops."""

    def summarise(document: Document) -> list[str]:
        edus, groups = spaced_edus(document), document.oracle_groups
        kept = (sorted(g.edus[i] for i in worthwhile(g.gains, min_gain)) for g in groups)
        return [joined([edus[edu] for edu in group]) for group in kept if group]

    return lambda documents: list(map(summarise, documents))
