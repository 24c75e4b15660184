"""Links each event to its subevents, with a small classifier over pairs of events."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from transforms import storage
from transforms.sentence import Sentence
from transforms.tagger import settings as files
from transforms.tagger.features import Ids
from transforms.tagger.mentions import Mention
from transforms.tagger.roles import Floats

# Events further apart than this many are never linked. It keeps the cost linear, and parent
# scores on long articles within the range seen in training, where articles have about 30 events.
REACH = 40
_BLOCK = 64  # Parents scored at a time.

_TAGS = ("NN", "NNS", "NNP", "VB", "VBD", "VBG", "VBN", "VBZ", "VBP")
_DEPS = ("ROOT", "ccomp", "advcl", "conj", "relcl", "xcomp", "pobj", "nsubj", "dobj", "compound")
_PREPOSITIONS = (("in", "during", "amid", "at"), ("after", "before", "since", "following"))


class Events(NamedTuple):
    """What the classifier knows of a document's events, one row each."""

    vectors: Floats
    traits: Floats
    directions: Floats  # The vectors, centred and of length one.
    sentences: Ids
    lemmas: Ids
    frames: Ids  # Negative and distinct where there is none.
    tokens: Ids
    governors: Ids  # The nearest event above this one in the parse, or -1.

    @classmethod
    def of(
        cls, sentences: Sequence[Sentence], mentions: Sequence[Mention], centre: Floats
    ) -> "Events":
        """Describes mentions. `centre` is the mean vector of the events seen in training."""
        vectors = np.stack([mention.vector for mention in mentions]) - centre
        lemmas = [sentences[m.sentence].lemmas[m.token].lower() for m in mentions]
        ids = {
            name: i for i, name in enumerate(dict.fromkeys([*lemmas, *(m.frame for m in mentions)]))
        }
        directions = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)
        lead, counts = directions[:4].T, Counter(lemmas)
        firsts = {
            lemma: m.sentence for lemma, m in reversed(list(zip(lemmas, mentions, strict=True)))
        }
        traits = [
            [
                *_syntax(sentences[m.sentence], m.token),
                1 / (1 + m.sentence),
                1 / (1 + firsts[lemma]),
                1 - 1 / counts[lemma],
            ]
            for m, lemma in zip(mentions, lemmas, strict=True)
        ]
        closeness = [4 * directions @ directions.mean(axis=0), 2 * (directions @ lead).max(axis=1)]
        places = {(m.sentence, m.token): index for index, m in enumerate(mentions)}
        return cls(
            vectors,
            np.column_stack([traits, *closeness]).astype(np.float32),
            directions,
            np.array([m.sentence for m in mentions]),
            np.array([ids[lemma] for lemma in lemmas]),
            np.array([ids[m.frame] if m.frame else -1 - i for i, m in enumerate(mentions)]),
            np.array([m.token for m in mentions]),
            np.array([_governor(sentences[m.sentence], m, places) for m in mentions]),
        )

    def pairs(self) -> Iterator[tuple[Ids, Ids, Floats]]:
        """Blocks of candidate parents, their candidate children and those pairs' features."""
        count = len(self.tokens)
        for first in range(0, count, _BLOCK):
            rows = np.arange(first, min(first + _BLOCK, count))
            near = np.arange(max(0, first - REACH), min(count, first + _BLOCK + REACH))
            apart = np.abs(rows[:, None] - near)
            i, j = np.nonzero((apart > 0) & (apart <= REACH))
            similarity = (self.directions[rows] @ self.directions[near].T)[i, j]
            yield rows[i], near[j], self._pair_features(rows[i], near[j], similarity)

    def _pair_features(self, parents: Ids, children: Ids, similarity: Floats) -> Floats:
        apart = np.abs(self.sentences[parents] - self.sentences[children])
        columns = [
            3 * similarity,
            parents < children,
            apart == 0,
            apart == 1,
            np.log1p(np.minimum(apart, 12)),
            (apart == 0) / np.sqrt(1 + np.abs(self.tokens[parents] - self.tokens[children])) * 3,
            self.lemmas[parents] == self.lemmas[children],
            self.frames[parents] == self.frames[children],
            self.governors[parents] == children,
            self.governors[children] == parents,
        ]
        return np.array(columns, dtype=np.float32).T


def _syntax(sentence: Sentence, token: int) -> list[bool]:
    governor = sentence.words[sentence.heads[token]].lower()
    nearby = range(max(0, token - 5), token)
    before = {sentence.lemmas[i].lower() for i in nearby if sentence.heads[i] == token}
    return [
        *(sentence.tags[token] == tag for tag in _TAGS),
        *(sentence.deps[token] == dep for dep in _DEPS),
        *(governor in words for words in _PREPOSITIONS),
        not before.isdisjoint(("the", "this", "that")),
        not before.isdisjoint(("a", "an")),
        not before.isdisjoint(("will", "would", "could", "may", "should", "not", "to")),
    ]


def _governor(sentence: Sentence, mention: Mention, places: Mapping[tuple[int, int], int]) -> int:
    token = mention.token
    while sentence.heads[token] != token:
        token = sentence.heads[token]
        if (mention.sentence, token) in places:
            return places[mention.sentence, token]
    return -1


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
        return self.link(Events.of(sentences, mentions, self.weights["centre"]))

    def link(self, events: Events) -> list[list[int]]:
        """`children`, for events that are described already."""
        weights, count = self.weights, len(events.tokens)
        inputs = np.column_stack([events.vectors, events.traits])
        as_parent, as_child = (
            inputs @ weights["parent"] + weights["bias"],
            inputs @ weights["child"],
        )
        links: list[tuple[int, int]] = []
        standing = np.zeros(count)
        for parents, children, features in events.pairs():
            hidden = features @ weights["pair"]
            hidden += as_parent[parents]
            hidden += as_child[children]
            scores = np.maximum(hidden, 0, out=hidden) @ weights["output"] - weights["threshold"]
            chances = (1 + np.tanh(scores / 2)) / 2
            standing += np.bincount(parents, chances, count) - np.bincount(children, chances, count)
            links += zip(parents[scores > 0].tolist(), children[scores > 0].tolist(), strict=True)
        found: list[list[int]] = [[] for _ in range(count)]
        for parent, child in links:
            if standing[parent] > standing[child]:  # Links that only point down cannot loop.
                found[parent].append(child)
        return found
