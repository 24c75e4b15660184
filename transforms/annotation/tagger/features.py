"""Features of the spelling and the parse, which the heads see beside the encoder's vectors.

Each feature is hashed into a row of an embedding table. Trained weights depend on every
detail here, so a change needs a new `transforms.annotation.tagger.settings.FORMAT` and new weights.
"""

import functools
import re
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from transforms.annotation.sentence import Sentence

TOKEN_ROWS = 4093
PAIR_FEATURES, PAIR_ROWS = 7, 8191

Ids = NDArray[np.int64]

_KINDS = re.compile(r"(?P<X>[A-Z])|(?P<d>\d)|(?P<x>[^\W_])")


@functools.lru_cache(maxsize=30_000)
def _hash(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


def _bucket(distance: int) -> int:
    """Exact up to 4, then logarithmic up to 32, keeping the sign."""
    size = abs(distance)
    size = size if size <= 4 else min(size.bit_length(), 6) + 2
    return size if distance >= 0 else -size


def _shape(word: str) -> str:
    if word.islower():
        return "lower"
    if word.istitle():
        return "title"
    if word.isupper():
        return "upper"
    return "digits" if word[0].isdigit() else "other"


@functools.lru_cache(maxsize=30_000)
def _spelling(word: str) -> tuple[int, int, int]:
    shape = re.sub(r"(.)\1+", r"\1\1", _KINDS.sub(lambda kind: kind.lastgroup or "", word[:12]))
    parts = (("case", _shape(word)), ("spelling", shape), ("suffix", word[-3:].lower()))
    case, spelling, suffix = (zlib.crc32(repr(part).encode()) % TOKEN_ROWS for part in parts)
    return case, spelling, suffix


def spelling_features(words: Sequence[str], starts: Sequence[int]) -> Ids:
    """[tokens, 4]: what the encoder cannot see, since it reads neither capitals nor spaces."""
    features = np.empty((len(words), 4), dtype=np.int64)
    features[:, :3] = list(map(_spelling, words))
    spaced = np.ones(len(words) + 1, dtype=np.int64)
    spaced[1:-1] = np.diff(starts) > list(map(len, words[:-1]))
    features[:, 3] = 2 * spaced[:-1] + spaced[1:]
    return features


def top_down(heads: list[int]) -> list[int]:
    """Token indices, ordered so that each comes after its head."""
    children: list[list[int]] = [[] for _ in heads]
    order: list[int] = []
    for token, head in enumerate(heads):
        (order if head == token else children[head]).append(token)
    for token in order:  # Grows as it is walked.
        order.extend(children[token])
    return order


def token_features(sentence: Sentence) -> Ids:
    """[tokens, 10]: each token's labels, and the phrases that it opens and closes."""
    heads, deps, tags = sentence.heads, sentence.deps, sentence.tags
    left, right = list(range(len(heads))), list(range(len(heads)))
    opens, closes = list(left), list(right)  # The highest token whose phrase has an edge here.
    for token in reversed(top_down(heads)):
        opens[left[token]] = closes[right[token]] = token
        head = heads[token]
        left[head], right[head] = min(left[head], left[token]), max(right[head], right[token])
    entities = [("", False)] * len(heads)
    for entity in sentence.entities:
        for token in range(entity.start, entity.end):
            entities[token] = (entity.label, token == entity.start)
    rows = [
        (
            _hash("tag", tags[token]),
            _hash("dep", deps[token]),
            _hash("shape", _shape(word)),
            _hash("entity", entities[token]),
            _hash("head", _bucket(heads[token] - token)),
            _hash("opens", deps[opens[token]]),
            _hash("opens tag", tags[opens[token]]),
            _hash("opens under", tags[heads[opens[token]]][:2]),
            _hash("opens size", _bucket(right[opens[token]] - token)),
            _hash("closes", deps[closes[token]]),
        )
        for token, word in enumerate(sentence.words)
    ]
    return np.array(rows, dtype=np.int64) % TOKEN_ROWS


_DISTANCES = np.array([_hash("distance", _bucket(offset)) for offset in range(-32, 33)])
_PLACES = np.array([_hash("place", place) for place in range(16)])


def pair_features(sentence: Sentence, predicate: int) -> tuple[Ids, Ids]:
    """How each token relates to a predicate: [tokens, PAIR_FEATURES], and the tokens' anchors.

    The phrases that hang off the path from the predicate to the root are its likely arguments.
    A token's anchor is the head of the one that it lies in.
    """
    heads, deps, tags = sentence.heads, sentence.deps, sentence.tags
    paths: dict[int, tuple[str, ...]] = {predicate: ()}  # Labels on the way up to each ancestor.
    token = predicate
    while heads[token] != token:
        paths[heads[token]] = (*paths[token], deps[token])[:4]
        token = heads[token]
    passive = any(h == predicate and dep == "auxpass" for h, dep in zip(heads, deps, strict=True))

    anchors, depths = list(range(len(heads))), [0] * len(heads)
    rows: list[tuple[int, ...]] = [()] * len(heads)
    for token in top_down(heads):
        head = heads[token]
        if token not in paths and head not in paths and head != token:
            anchors[token], depths[token], rows[token] = anchors[head], depths[head] + 1, rows[head]
            continue
        path = paths.get(token, paths.get(head, ("detached",)))
        dep = "ancestor" if token in paths else deps[token]
        before = token < predicate
        rows[token] = (
            _hash("up", path[:3]),
            _hash("down", len(path), dep, before),
            _hash("path", path[:2] if len(path) <= 2 else "far", dep),
            _hash("voice", tags[predicate], passive, dep if not path else bool(before)),
            _hash("anchor", tags[token], min(len(path), 2)),
        )

    anchor_ids = np.array(anchors, dtype=np.int64)
    changes = np.ones(len(heads) + 1, dtype=np.int64)
    changes[1:-1] = anchor_ids[1:] != anchor_ids[:-1]
    features = np.empty((len(heads), PAIR_FEATURES), dtype=np.int64)
    features[:, :5] = rows
    features[:, 5] = _PLACES[changes[:-1] + 2 * changes[1:] + 4 * np.minimum(depths, 3)]
    features[:, 6] = _DISTANCES.take(np.arange(len(heads)) - predicate + 32, mode="clip")
    return features % PAIR_ROWS, anchor_ids
