"""Documents as examples. A token keeps its case, and begins with a space if one preceded it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from models.common.event_features import raw_features
from models.common.examples import Example, ExampleRecipe
from models.common.shards import Shards
from models.edusum.evaluation.rouge import stems
from models.edusum.settings import EdusumSettings
from schemas import Document, Span

ARGUMENT_WIDTH = 11


def has_parse(shards: Shards) -> bool:
    """Whether the rows have tags, deps and heads. Those annotated in format 1 do not."""
    first = next(shards.documents(), None)
    return first is None or first.heads is not None


def edu_sentences(document: Document) -> NDArray[np.intp]:
    """The number of each EDU's sentence."""
    starts = [sentence.start for sentence in document.sentences]
    return np.searchsorted(starts, [edu.start for edu in document.edus], "right") - 1


def spaced_edus(document: Document) -> list[list[str]]:
    """Each EDU's tokens."""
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
    """All that the pointer may see. Nothing here depends on the summary."""
    return {
        "size": len(document.edus),
        "edus": spaced_edus(document),
        "sentence": edu_sentences(document),
        "event_tokens": np.array([event.trigger.start for event in document.events], np.int64),
        "event_edu": np.array([event.edu for event in document.events], np.int64),
        "event_lemmas": [event.lemma for event in document.events],
        "event_frames": [event.frame for event in document.events],
        "event_features": raw_features(document),
        "event_arguments": _arguments(document),
    }


def labels(document: Document) -> Example:
    """What the pointer learns from."""
    return {
        "summary": [sentence.text for sentence in document.summary],
        "oracle": [[group.edus, group.gains] for group in document.oracle_groups],
        "salient": np.array([event.salient for event in document.events], np.float32),
    }


def fusion_pairs(min_recall: float, min_gain: int) -> ExampleRecipe:
    """Each oracle group's worthwhile picks with its summary sentence, if they recall enough."""

    def make(document: Document) -> list[Example]:
        edus, pairs = spaced_edus(document), []
        for group, sentence in zip(document.oracle_groups, document.summary, strict=True):
            picks = [group.edus[i] for i in sorted(worthwhile(group.gains, min_gain))]
            source = [stem for i in picks for stem in stems(document.span_text(document.edus[i]))]
            target = stems(sentence.text)
            if picks and LCSseq.similarity(source, target) / max(len(target), 1) >= min_recall:
                own = [edus[pick] for pick in picks]
                pair = {"edus": own, "target": sentence.tokens, "text": sentence.text}
                pairs.append({"size": sum(map(len, own))} | pair)
        return pairs

    needs = f"a summary sentence whose oracle group reaches --fuse_min_recall {min_recall:g}"
    key = {"edusum": "pairs", "min_recall": min_recall, "min_gain": min_gain}
    return ExampleRecipe(key, make, needs)


def worthwhile(gains: Sequence[int], min_gain: int) -> list[int]:
    """The positions of a group's picks that gain enough, best first. The best always does."""
    ranked = sorted(range(len(gains)), key=lambda position: -gains[position])
    return ranked[:1] + [position for position in ranked[1:] if gains[position] >= min_gain]


def oracle_groups(example: Example, settings: EdusumSettings) -> list[list[int]]:
    """The oracle as far as the selector can follow it: within its limits, with no EDU twice."""
    limits, used, groups = settings.selector, set[int](), []
    for edus, gains in example["oracle"]:
        picks = [edus[position] for position in worthwhile(gains, settings.common.min_gain)]
        picks = [edu for edu in picks if edu < limits.max_edus and edu not in used]
        if group := sorted(picks[: limits.max_group]):
            groups.append(group)
            used.update(group)
    return groups[: limits.max_groups]
