"""Features of the spelling and the parse, which the heads see beside the encoder's vectors.

Each feature is hashed into a row of an embedding table. Trained weights depend on every
detail here, so a change needs a new `transforms.annotation.tagger.settings.FORMAT` and new weights.
"""

import functools
import itertools
import re
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from transforms.annotation.sentence import Sentence

TOKEN_ROWS = 4093
PAIR_FEATURES, PAIR_ROWS = 7, 8191

Ids = NDArray[np.int64]

_KINDS = re.compile(r"(?P<X>[A-Z])|(?P<d>\d)|(?P<x>[^\W_])")
_RUNS = re.compile(r"(.)(?=\1\1)")  # All but the last two of a run of like characters.


@functools.lru_cache(maxsize=30_000)
def _hash(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


@functools.cache
def _hasher(name: str) -> Callable[[Hashable], int]:
    return functools.cache(functools.partial(_hash, name))


@functools.lru_cache(maxsize=1000)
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


@functools.lru_cache(maxsize=1000)
def _kind(character: str) -> str:
    found = _KINDS.match(character)
    return (found and found.lastgroup) or character


@functools.lru_cache(maxsize=30_000)
def _spelling(word: str) -> tuple[int, int, int]:
    shape = _RUNS.sub("", "".join(map(_kind, word[:12])))
    parts = (("case", _shape(word)), ("spelling", shape), ("suffix", word[-3:].lower()))
    case, spelling, suffix = (_hash(*part) % TOKEN_ROWS for part in parts)
    return case, spelling, suffix


def spelling_features(words: Sequence[str], starts: Sequence[int]) -> Ids:
    """[tokens, 4]: what the encoder cannot see, since it reads neither capitals nor spaces."""
    gaps = zip(words, starts, starts[1:], strict=False)
    spaced = [True, *(start + len(word) < following for word, start, following in gaps), True]
    sides = (2 * before + after for before, after in itertools.pairwise(spaced))
    return _columns(*zip(*map(_spelling, words), strict=True), list(sides))


def _columns(*columns: Sequence[int]) -> Ids:
    values = np.fromiter(itertools.chain(*columns), np.int64, len(columns) * len(columns[0]))
    return values.reshape(len(columns), -1).T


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
    tokens = range(len(heads))
    values: dict[str, Iterable[Hashable]] = {
        "tag": tags,
        "dep": deps,
        "shape": map(_shape, sentence.words),
        "entity": entities,
        "head": [_bucket(heads[token] - token) for token in tokens],
        "opens": [deps[top] for top in opens],
        "opens tag": [tags[top] for top in opens],
        "opens under": [tags[heads[top]][:2] for top in opens],
        "opens size": [_bucket(right[opens[token]] - token) for token in tokens],
        "closes": [deps[top] for top in closes],
    }
    return _columns(*(list(map(_hasher(name), own)) for name, own in values.items())) % TOKEN_ROWS


_DISTANCES = np.array([_hash("distance", _bucket(offset)) for offset in range(-32, 33)]) % PAIR_ROWS
_PLACES = np.array([_hash("place", place) for place in range(16)]) % PAIR_ROWS


def pair_features(sentences: Sequence[Sentence], rows: Ids, predicates: Ids) -> tuple[Ids, Ids]:
    """How each token of `sentences[row]` relates to a predicate, padded with zeros:
    [predicates, tokens, PAIR_FEATURES], and the tokens' anchors.

    The phrases that hang off the path from the predicate to the root are its likely arguments.
    A token's anchor is the head of the one that it lies in.
    """
    orders = {row: top_down(sentences[row].heads) for row in set(rows.tolist())}
    lengths = np.array([len(sentences[row]) for row in rows])
    places = np.arange(lengths.max())
    live = places < lengths[:, None]
    table: list[tuple[int, ...]] = [(0,) * 6]  # Padding, then each anchor and its features.
    found, all_depths = list[int](), list[int]()
    for row, predicate in zip(rows.tolist(), predicates.tolist(), strict=True):
        own, depths = _anchor(sentences[row], orders[row], predicate, table)
        found += own
        all_depths += depths
    entries, depth = np.zeros((2, *live.shape), dtype=np.int64)
    entries[live], depth[live] = found, all_depths
    changes = np.diff(entries, prepend=0, append=0) != 0
    described = (np.array(table, dtype=np.int64) % PAIR_ROWS)[entries]
    features = np.empty((*live.shape, PAIR_FEATURES), dtype=np.int64)
    features[..., :5] = described[..., 1:]
    features[..., 5] = _PLACES[changes[:, :-1] + 2 * changes[:, 1:] + 4 * depth.clip(max=3)]
    features[..., 6] = _DISTANCES.take(places - predicates[:, None] + 32, mode="clip")
    features[~live] = 0
    return features, described[..., 0].copy()


def _anchor(
    sentence: Sentence, order: list[int], predicate: int, table: list[tuple[int, ...]]
) -> tuple[list[int], list[int]]:
    """Adds a predicate's anchors to `table`. Gives each token's row there, and its depth below."""
    heads, deps, tags = sentence.heads, sentence.deps, sentence.tags
    paths: dict[int, tuple[str, ...]] = {predicate: ()}  # Labels on the way up to each ancestor.
    token = predicate
    while heads[token] != token:
        paths[heads[token]] = (*paths[token], deps[token])[:4]
        token = heads[token]
    voice = tags[predicate], (predicate, "auxpass") in zip(heads, deps, strict=True)
    entries, depths = [0] * len(heads), [0] * len(heads)
    for token in order:
        head = heads[token]
        if head not in paths and head != token:
            entries[token], depths[token] = entries[head], depths[head] + 1
            continue
        path = paths.get(token, paths.get(head, ("detached",)))
        dep = "ancestor" if token in paths else deps[token]
        entries[token] = len(table)
        table.append((token, *_relation(path, dep, token < predicate, tags[token], voice)))
    return entries, depths


@functools.lru_cache(maxsize=10_000)
def _relation(
    path: tuple[str, ...], dep: str, before: bool, tag: str, voice: tuple[str, bool]
) -> tuple[int, ...]:
    return (
        _hash("up", path[:3]),
        _hash("down", len(path), dep, before),
        _hash("path", path[:2] if len(path) <= 2 else "far", dep),
        _hash("voice", *voice, before if path else dep),
        _hash("anchor", tag, min(len(path), 2)),
    )
