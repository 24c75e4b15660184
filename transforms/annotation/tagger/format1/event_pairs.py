"""What the subevent classifier knows of a document's events, singly and in pairs.

Trained weights depend on every feature here, and on their order.
"""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.features import Ids
from transforms.annotation.tagger.mentions import Mention
from transforms.annotation.tagger.roles import Floats

# Events further apart than this many are never linked, which keeps the cost linear. The
# training articles have about 30 events, and say nothing of links across more.
REACH = 40
_BLOCK = 64  # Parents scored at a time.
_BAG_SIZE = 512

_TAGS = ("NN", "NNS", "NNP", "VB", "VBD", "VBG", "VBN", "VBZ", "VBP")
_DEPS = ("ROOT", "ccomp", "advcl", "conj", "relcl", "xcomp", "pobj", "nsubj", "dobj", "compound")
_PREPOSITIONS = (("in", "during", "amid", "at"), ("after", "before", "since", "following"))


class EventPairs:
    """Arrays with one row an event. `centre` is the mean vector of the events seen in training."""

    def __init__(
        self, sentences: Sequence[Sentence], mentions: Sequence[Mention], centre: Floats
    ) -> None:
        self.count = len(mentions)
        self.vectors: Floats = np.stack([mention.vector for mention in mentions]) - centre
        self._directions = _unit(self.vectors)
        self._sentences = np.array([mention.sentence for mention in mentions])
        self._tokens = np.array([mention.token for mention in mentions])
        lemmas = [sentences[m.sentence].lemmas[m.token].lower() for m in mentions]
        self._lemmas = np.array(list(map(_hash, lemmas)))
        self._frames = np.array(
            [_hash(m.frame) if m.frame else -1 - i for i, m in enumerate(mentions)]
        )
        places = {(m.sentence, m.token): index for index, m in enumerate(mentions)}
        self._governors = np.array([_governor(sentences[m.sentence], m, places) for m in mentions])

        # One row a sentence: the mean direction of its events, and its hashed content words.
        scenes = np.zeros((len(sentences), len(centre)), dtype=np.float32)
        np.add.at(scenes, self._sentences, self._directions)
        self._scenes, self._bags = _unit(scenes), _unit(np.stack(list(map(_bag, sentences))))
        self.traits = self._traits(sentences, mentions, lemmas)

    def _traits(
        self, sentences: Sequence[Sentence], mentions: Sequence[Mention], lemmas: Sequence[str]
    ) -> Floats:
        counts, settings = Counter(lemmas), list(map(_setting, sentences))
        firsts: dict[str, int] = {}
        rows = [
            [
                *_syntax(sentences[mention.sentence], mention.token),
                *settings[mention.sentence],
                1 / (1 + mention.sentence),
                1 / (1 + firsts.setdefault(lemma, mention.sentence)),
                1 - 1 / counts[lemma],
            ]
            for mention, lemma in zip(mentions, lemmas, strict=True)
        ]
        directions = self._directions
        centrality = 4 * directions @ directions.mean(axis=0)
        like_the_lead = 2 * (directions @ directions[:4].T).max(axis=1)
        sureness = np.tanh(np.stack([mention.logits for mention in mentions]) / 5)
        return np.column_stack([rows, centrality, like_the_lead, sureness]).astype(np.float32)

    def blocks(self) -> Iterator[tuple[Ids, Ids, Floats]]:
        """Candidate parents, their candidate children and those pairs' features, in text order."""
        for first in range(0, self.count, _BLOCK):
            rows = np.arange(first, min(first + _BLOCK, self.count))
            near = np.arange(max(0, first - REACH), min(self.count, first + _BLOCK + REACH))
            apart = np.abs(rows[:, None] - near)
            i, j = np.nonzero((apart > 0) & (apart <= REACH))
            similarities = [matrix[i, j] for matrix in self._similarities(rows, near)]
            columns = [*similarities, *self._relations(rows[i], near[j])]
            yield rows[i], near[j], np.array(columns, dtype=np.float32).T

    def _similarities(self, parents: Ids, children: Ids) -> list[Floats]:
        """Matrices of [parents, children]."""
        above, below = self._sentences[parents], self._sentences[children]
        elsewhere = above[:, None] != below
        return [
            3 * self._directions[parents] @ self._directions[children].T,
            2 * self._scenes[above] @ self._scenes[below].T * elsewhere,
            2 * self._directions[parents] @ self._scenes[below].T * elsewhere,
            2 * self._scenes[above] @ self._directions[children].T * elsewhere,
            4 * self._bags[above] @ self._bags[below].T * elsewhere,
        ]

    def _relations(self, parents: Ids, children: Ids) -> list[np.ndarray]:
        apart = np.abs(self._sentences[parents] - self._sentences[children])
        echoed = self._bags[self._sentences[children], self._lemmas[parents] % _BAG_SIZE] > 0
        return [
            parents < children,
            apart == 0,
            apart == 1,
            np.log1p(np.minimum(apart, 12)),
            (apart == 0) * 3 / np.sqrt(1 + np.abs(self._tokens[parents] - self._tokens[children])),
            echoed & (apart > 0),
            self._lemmas[parents] == self._lemmas[children],
            self._frames[parents] == self._frames[children],
            self._governors[parents] == children,
            self._governors[children] == parents,
        ]


def _hash(word: str) -> int:
    return zlib.crc32(word.encode())


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
    return unit


def _bag(sentence: Sentence) -> Floats:
    bag = np.zeros(_BAG_SIZE, dtype=np.float32)
    for lemma, tag in zip(sentence.lemmas, sentence.tags, strict=True):
        if tag[:2] in ("NN", "CD", "JJ"):
            bag[_hash(lemma.lower()) % _BAG_SIZE] = 1
    return bag


def _setting(sentence: Sentence) -> list[bool]:
    """Whether a sentence is dated, placed, in the news's own days or in the background."""
    labels, tags = {entity.label for entity in sentence.entities}, set(sentence.tags)
    dates = [
        sentence.words[i]
        for e in sentence.entities
        if e.label == "DATE"
        for i in range(e.start, e.end)
    ]
    return [
        not labels.isdisjoint(("DATE", "TIME")),
        not labels.isdisjoint(("GPE", "LOC", "FAC")),
        any(word.endswith("day") for word in dates),
        any(w in ("last", "ago", "earlier") or (len(w) == 4 and w.isdigit()) for w in dates),
        "VBD" in tags,
        not tags.isdisjoint(("VBZ", "VBP", "MD")),
    ]


def _syntax(sentence: Sentence, token: int) -> list[bool]:
    governor = sentence.words[sentence.heads[token]].lower()
    nearby = range(max(0, token - 5), token)
    before = {sentence.lemmas[i].lower() for i in nearby if sentence.heads[i] == token}
    return [
        *[sentence.tags[token] == tag for tag in _TAGS],
        *[sentence.deps[token] == dep for dep in _DEPS],
        *[governor in words for words in _PREPOSITIONS],
        not before.isdisjoint(("the", "this", "that")),
        not before.isdisjoint(("a", "an")),
        not before.isdisjoint(("will", "would", "could", "may", "should", "not", "to")),
        sentence.lemmas[:token].count('"') % 2 == 1,
        any(e.label == "DATE" and abs(e.start - token) < 5 for e in sentence.entities),
    ]


def _governor(sentence: Sentence, mention: Mention, places: Mapping[tuple[int, int], int]) -> int:
    """The nearest event above a mention in the parse, or -1."""
    token = mention.token
    while sentence.heads[token] != token:
        token = sentence.heads[token]
        if (mention.sentence, token) in places:
            return places[mention.sentence, token]
    return -1
