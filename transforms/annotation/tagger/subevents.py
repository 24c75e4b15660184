"""Links each event to its subevents, with a network that reads all of an article's events."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.event_inputs import event_inputs
from transforms.annotation.tagger.features import Ids
from transforms.annotation.tagger.mentions import Links, Mention
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.runtime import open_session
from transforms.annotation.tagger.settings import TaggerSettings

# The network's cost is quadratic. So an article with more events than this is read in stretches,
# each together with the likeliest parents of the whole article, however far away those are.
READ_AT_ONCE = 192
_GUESTS = 48
_SCOUTED = 72  # Those parents are found in shorter stretches, which cost less.


class SubeventLinker:
    """The subevent head of a tagger's folder."""

    def __init__(self, folder: str = files.BUNDLED, device: str = "cpu") -> None:
        self.settings = TaggerSettings.load(folder)
        self._session = open_session(f"{folder}/{files.SUBEVENTS}", device)

    def link(self, sentences: Sequence[Sentence], mentions: Sequence[Mention]) -> Links:
        """Each mention's subevents, with their probabilities. The links have no cycles."""
        children: list[list[int]] = [[] for _ in mentions]
        confidences: list[list[float]] = [[] for _ in mentions]
        if len(mentions) < 2:
            return Links(children, confidences)
        links: list[tuple[int, int, float]] = []
        standing = np.zeros(len(mentions))  # Expected children less expected parents.
        for rows, own, chances in self._read(event_inputs(sentences, mentions)):
            standing[rows] += chances.sum(axis=1)
            standing[own] -= chances.sum(axis=0)
            above, below = np.nonzero(chances > self.settings.link_threshold)
            columns = (rows[above], own[below], chances[above, below])
            links += zip(*(column.tolist() for column in columns), strict=True)
        for parent, child, chance in links:
            if standing[parent] > standing[child]:  # Links that only point down cannot loop.
                children[parent].append(child)
                confidences[parent].append(chance)
        return Links(children, confidences)

    def _read(self, events: Mapping[str, np.ndarray]) -> Iterator[tuple[Ids, Ids, Floats]]:
        """Parents, children and their [parents, children] probabilities. Each child comes once."""
        everyone = np.arange(len(events["places"]))
        if len(everyone) <= READ_AT_ONCE:
            yield everyone, everyone, self._chances(events, everyone)
            return
        stretches = np.array_split(everyone, -(-len(everyone) // (READ_AT_ONCE - _GUESTS)))
        scouted = np.array_split(everyone, -(-len(everyone) // _SCOUTED))
        broods = np.concatenate([self._chances(events, own).sum(axis=1) for own in scouted])
        guests = np.argsort(-broods, kind="stable")[:_GUESTS]
        for own in stretches:
            rows = np.union1d(own, guests)
            yield rows, own, self._chances(events, rows)[:, np.isin(rows, own)]

    def _chances(self, events: Mapping[str, np.ndarray], rows: Ids) -> Floats:
        inputs = {name: array[rows] for name, array in events.items()}
        inputs["vectors"] = inputs["vectors"].astype(np.float32)
        (logits,) = self._session.run(None, inputs)
        slope, offset = self.settings.link_odds
        chances: Floats = (1 + np.tanh((slope * logits + offset) / 2)) / 2
        np.fill_diagonal(chances, 0)
        return chances
