"""Documents as examples. A token keeps its case, and begins with a space if one preceded it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.common.event_features import raw_features
from models.common.examples import Example, Recipe
from models.edusum.settings import Settings
from schemas import Document, Span

Edu = Sequence[str]
ARGUMENT_WIDTH = 11


def _edus(document: Document) -> list[list[str]]:
    tokens = [
        f" {token}" if start and document.text[start - 1].isspace() else token
        for token, start in zip(document.tokens, document.token_starts, strict=True)
    ]
    return [tokens[edu.start : edu.end] for edu in document.edus]


def _arguments(document: Document) -> NDArray[np.float32]:
    """For each event: whether it is a verb, which arguments it has, and how much the article
    repeats the words of its subject, its object and its other arguments.
    """
    words = [
        lemma.lower() if len(lemma) > 3 or (len(lemma) > 1 and not lemma.islower()) else ""
        for lemma in document.lemmas
    ]
    weights = {word: math.log(count) for word, count in Counter(filter(None, words)).items()}

    def repetition(*spans: Span | None) -> list[float]:
        own = [weights[w] for span in spans if span for w in words[span.start : span.end] if w]
        return [sum(own) / max(len(own), 1), math.log1p(sum(own))]

    rows = [
        [
            event.kind == "verbal",
            *map(bool, (event.subject, event.object, event.time, event.location)),
            *repetition(event.subject),
            *repetition(event.object),
            *repetition(event.time, event.location),
        ]
        for event in document.events
    ]
    return np.array(rows, np.float32).reshape(-1, ARGUMENT_WIDTH)


def article_example(document: Document) -> Example:
    """All that a summariser may see. Nothing here depends on the summary."""
    starts = [sentence.start for sentence in document.sentences]
    return {
        "size": len(document.edus),
        "edus": _edus(document),
        "sentence": np.searchsorted(starts, [edu.start for edu in document.edus], "right") - 1,
        "event_edu": np.array([event.edu for event in document.events], np.int64),
        "event_lemmas": [event.lemma for event in document.events],
        "event_frames": [event.frame for event in document.events],
        "event_features": raw_features(document),
        "event_arguments": _arguments(document),
    }


def _labelled(document: Document) -> list[Example]:
    if not document.summary:
        return []
    labels = {
        "corpus": document.corpus,
        "summary": [sentence.text for sentence in document.summary],
        "oracle": [[group.edus, group.gains] for group in document.oracle_groups],
        "salient": np.array([event.salient for event in document.events], np.float32),
    }
    return [article_example(document) | labels]


DOCUMENTS = Recipe({"edusum": "documents"}, _labelled, "a summary")


def fusion_pairs(min_recall: float) -> Recipe:
    """Each oracle group with its summary sentence."""

    def make(document: Document) -> list[Example]:
        edus = _edus(document)
        return [
            {
                "size": sum(len(edus[index]) for index in group.edus),
                "edus": [edus[index] for index in group.edus],
                "gains": group.gains,
                "target": sentence.tokens,
            }
            for group, sentence in zip(document.oracle_groups, document.summary, strict=True)
            if group.edus and group.recall >= min_recall
        ]

    needs = f"a summary sentence whose oracle group reaches --fuse_min_recall {min_recall:g}"
    return Recipe({"edusum": "pairs", "min_recall": min_recall}, make, needs)


def worthwhile(gains: Sequence[int], min_gain: int) -> list[int]:
    """The positions of a group's picks that gain enough, best first. The best always does."""
    ranked = sorted(range(len(gains)), key=lambda position: -gains[position])
    return ranked[:1] + [position for position in ranked[1:] if gains[position] >= min_gain]


def oracle_groups(example: Example, settings: Settings) -> list[list[int]]:
    """The oracle as far as the selector can follow it: within its limits, with no EDU twice."""
    limits, used, groups = settings.selector, set[int](), []
    for edus, gains in example["oracle"]:
        picks = [edus[position] for position in worthwhile(gains, settings.common.min_gain)]
        picks = [edu for edu in picks if edu < limits.max_edus and edu not in used]
        if group := sorted(picks[: limits.max_group]):
            groups.append(group)
            used.update(group)
    return groups[: limits.max_groups]
