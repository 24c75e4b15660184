"""Links each event to its subevents, with a small classifier over pairs of events."""

from collections.abc import Mapping, Sequence

import numpy as np
import safetensors.numpy

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.event_pairs import REACH, EventPairs
from transforms.annotation.tagger.mentions import Mention
from transforms.annotation.tagger.roles import Floats
from transforms.support import storage

# A longer article offers an event more candidate parents, but it has no more true ones. Past
# this many, which few training articles reach, the odds of each link fall in proportion.
_USUAL_CANDIDATES = 50


class SubeventLinker:
    """One hidden layer, fed by the parent, the child and the pair."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = weights

    @classmethod
    def load(cls, folder: str = files.BUNDLED) -> "SubeventLinker":
        """The head in a tagger's folder."""
        return cls(safetensors.numpy.load(storage.read_bytes(f"{folder}/{files.SUBEVENTS}")))

    def children(
        self, sentences: Sequence[Sentence], mentions: Sequence[Mention]
    ) -> list[list[int]]:
        """Each mention's subevents, as indices in text order. The links have no cycles."""
        if len(mentions) < 2:
            return [[] for _ in mentions]
        return self.link(EventPairs(sentences, mentions, self.weights["centre"]))

    def link(self, events: EventPairs) -> list[list[int]]:
        """`children`, for events that are described already."""
        weights, count = self.weights, events.count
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
