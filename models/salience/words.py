"""A document as tokens and words. A word is a lower-cased lemma, with all its tokens."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.common.event_features import earliness
from models.common.examples import Example
from models.salience.mentions import ROLES
from schemas import Document, Span

GROUPS = ("word", "sentence", "edu")  # The ways in which tokens are linked.
TOKEN_FEATURES = 26
COLUMNS = {"trigger_frequency": slice(0, 4), "sentence_location": slice(4, 12)}  # Of those.
_QUOTES = frozenset('"\u201c\u201d')


def words(document: Document) -> Example:
    """`word_labels` is what a network learns, and never an input."""
    numbers: dict[str, int] = {}
    word = np.array([numbers.setdefault(lemma.lower(), len(numbers)) for lemma in document.lemmas])
    sentence, edu = (
        np.repeat(np.arange(len(spans)), [span.end - span.start for span in spans])
        for spans in (document.sentences, document.edus)
    )
    mentioned = {lemma.lower() for own in document.summary for lemma in own.lemmas}
    event_words = word[[event.trigger.start for event in document.events]]
    labels = np.array([name in mentioned for name in numbers])
    labels[event_words] = [bool(event.salient) for event in document.events]  # Maybe by stem.
    weights = np.bincount(word, earliness(np.arange(len(word)))).astype(float)
    columns = [
        *_frequency(word, weights, event_words),
        *_location(document, word, sentence),
        *_spelling(document),
        *_annotations(document),
    ]
    return {
        **{
            f"token_{k}": v.astype(np.int32)
            for k, v in zip(GROUPS, (word, sentence, edu), strict=True)
        },
        "token_features": np.column_stack(columns).astype(np.float16),
        "word_labels": labels,
        "event_words": event_words.astype(np.int32),
    }


def _frequency(
    word: NDArray[np.int64], weights: NDArray[np.floating], event_words: NDArray[np.int64]
) -> list[NDArray[np.floating]]:
    """Plain and weighted counts, each as a logarithm and against the commonest event's."""
    return [
        form[word]
        for counts in (np.bincount(word), weights)
        for form in (
            np.log1p(counts) - 1,
            (counts / counts[event_words].max(initial=1)).clip(max=2),
        )
    ]


def _location(
    document: Document, word: NDArray[np.int64], sentence: NDArray[np.int64]
) -> list[NDArray[np.generic]]:
    places = np.arange(len(word))
    first = np.unique(word, return_index=True)[1][word]
    in_sentence = places - np.array([span.start for span in document.sentences])[sentence]
    return [
        np.log1p(places / 10) - 3,
        np.log1p(first / 10) - 3,
        np.log1p(sentence) - 2.5,
        np.log1p(in_sentence) - 2,
        places / len(word) - 0.5,
        np.full(len(word), np.log(len(word) / 700)),
        sentence == 0,
        first == places,
    ]


def _spelling(document: Document) -> list[NDArray[np.generic]]:
    rows = [
        (t[0].isupper(), t[0].isdigit(), t.endswith("ed"), t.endswith("ing"), t.lower() == lemma)
        for t, lemma in zip(document.tokens, map(str.lower, document.lemmas), strict=True)
    ]
    quoted = np.cumsum([token in _QUOTES for token in document.tokens]) % 2
    return [*np.array(rows).T, quoted, np.log([len(token) for token in document.tokens]) - 1]


def _annotations(document: Document) -> list[NDArray[np.bool_]]:
    events = document.events
    layers: list[Sequence[Span]] = [
        [event.trigger for event in events],
        [event.trigger for event in events if event.kind == "nominal"],
        *([span for event in events if (span := getattr(event, role))] for role in ROLES),
        [Span(entity.start, entity.end) for entity in document.entities],
    ]
    covered = np.zeros((len(layers), len(document.tokens)), bool)
    for row, spans in zip(covered, layers, strict=True):
        for span in spans:
            row[span.start : span.end] = True
    return list(covered)
