"""Links each event to its subevents, with a small classifier over pairs of events."""

from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.format1.event_pairs import REACH, EventPairs
from transforms.annotation.tagger.mentions import Links, Mention
from transforms.support import storage

# A longer article offers an event more candidate parents, but it has no more true ones. Past
# this many, which few training articles reach, the odds of each link fall in proportion.
_USUAL_CANDIDATES = 50


class Format1Linker:
    """One hidden layer, fed by the parent, the child and the pair."""

    def __init__(self, folder: str) -> None:
        content = storage.read_bytes(f"{folder}/{files.FORMAT_1_SUBEVENTS}")
        self._weights = safetensors.numpy.load(content)

    def link(self, sentences: Sequence[Sentence], mentions: Sequence[Mention]) -> Links:
        """Each mention's subevents, with no confidences. The links have no cycles."""
        if len(mentions) < 2:
            return Links([[] for _ in mentions], None)
        return Links(self._children(EventPairs(sentences, mentions, self._weights["centre"])), None)

    def _children(self, events: EventPairs) -> list[list[int]]:
        weights, count = self._weights, events.count
        inputs = np.column_stack([events.vectors, events.traits])
        as_parent, as_child = (
            inputs @ weights["parent"] + weights["bias"],
            inputs @ weights["child"],
        )
        crowding = max(1, min(count, 2 * REACH) / _USUAL_CANDIDATES)
        threshold = weights["threshold"] + np.log(crowding)
        links: list[tuple[int, int]] = []
        standing = np.zeros(count)  # Expected children less expected parents.
        for parents, children, features in events.blocks():
            hidden = features @ weights["pair"]
            hidden += as_parent[parents]
            hidden += as_child[children]
            scores = np.maximum(hidden, 0, out=hidden) @ weights["output"] - threshold
            chances = (1 + np.tanh(scores / 2)) / 2
            standing += np.bincount(parents, chances, count) - np.bincount(children, chances, count)
            links += zip(parents[scores > 0].tolist(), children[scores > 0].tolist(), strict=True)
        found: list[list[int]] = [[] for _ in range(count)]
        for parent, child in links:
            if standing[parent] > standing[child]:  # Links that only point down cannot loop.
                found[parent].append(child)
        return found
