"""Turns sentences into the network's padded inputs, for training and inference alike."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.features import Ids, pair_features, token_features

MAX_WINDOW_PIECES = 160
_MAX_WORD_PIECES = 8  # A longer word, such as a URL, keeps its first and last pieces.
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


@dataclass(frozen=True, slots=True)
class Window:
    """A sentence, or an overlapping part of a long one, as the encoder reads it."""

    sentence: Sentence
    pieces: list[tuple[int, ...]]  # One tuple a token.
    offset: int  # Of the first token, in the whole sentence.
    owned: range  # The tokens of the whole sentence that take their labels from this window.

    @property
    def size(self) -> int:
        """Word pieces, with [CLS] and [SEP]."""
        return sum(map(len, self.pieces)) + 2


class WordPieces:
    """The encoder's vocabulary."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in an article is only text.
        self._tokenizer = tokenizer
        ids = tokenizer.get_vocab()
        self._cls, self._sep, self._unknown = ids["[CLS]"], ids["[SEP]"], ids["[UNK]"]
        self._split = functools.lru_cache(maxsize=100_000)(self._encode)

    def _encode(self, word: str) -> tuple[int, ...]:
        word = '"' if word in ("``", "''") else word.translate(_STRAIGHT_QUOTES)
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids or [self._unknown]
        return (*ids[:-1][: _MAX_WORD_PIECES - 1], ids[-1])

    def windows(self, sentence: Sentence) -> Iterator[Window]:
        """Windows that own each token once, with context on both sides where there is any."""
        pieces = list(map(self._split, sentence.words))
        if sum(map(len, pieces)) <= MAX_WINDOW_PIECES:
            yield Window(sentence, pieces, 0, range(len(sentence)))
            return
        edges = np.cumsum([0, *map(len, pieces)])
        margin, owned_from = MAX_WINDOW_PIECES // 4, 0
        while owned_from < len(sentence):
            start = int(np.searchsorted(edges, edges[owned_from] - margin))
            end = int(np.searchsorted(edges, edges[start] + MAX_WINDOW_PIECES, "right")) - 1
            last = end == len(sentence)
            owned_to = end if last else int(np.searchsorted(edges, edges[end] - margin))
            owned = range(owned_from, owned_to)
            yield Window(sentence.slice(start, end), pieces[start:end], start, owned)
            owned_from = owned_to

    def encoder_inputs(self, windows: Sequence[Window]) -> dict[str, Ids]:
        """The arguments of the encoder graph, one row a window."""
        pieces = [
            np.array([self._cls, *(piece for word in w.pieces for piece in word), self._sep])
            for w in windows
        ]
        sizes = [np.array(list(map(len, window.pieces))) for window in windows]
        return {
            "pieces": pad(pieces),
            "piece_counts": np.array(list(map(len, pieces)), dtype=np.int64),
            "first_pieces": pad([size.cumsum() - size + 1 for size in sizes]),
            "last_pieces": pad([size.cumsum() for size in sizes]),
            "features": pad([token_features(window.sentence) for window in windows]),
            "lengths": np.array(list(map(len, sizes)), dtype=np.int64),
        }


def argument_inputs(
    windows: Sequence[Window], predicates: Sequence[tuple[int, int]]
) -> dict[str, Ids]:
    """The arguments of the argument graph, for predicates given as (window, token) pairs."""
    pairs = [pair_features(windows[row].sentence, token) for row, token in predicates]
    return {
        "rows": np.array([row for row, _ in predicates], dtype=np.int64),
        "predicates": np.array([token for _, token in predicates], dtype=np.int64),
        "features": pad([features for features, _ in pairs]),
        "anchors": pad([anchors for _, anchors in pairs]),
        "lengths": np.array([len(anchors) for _, anchors in pairs], dtype=np.int64),
    }


def pad(rows: Sequence[Ids], value: int = 0) -> Ids:
    """Stacks arrays that differ in their first dimension."""
    shape = (len(rows), max(map(len, rows)), *rows[0].shape[1:])
    padded = np.full(shape, value, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def batches(order: Sequence[int], sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Cuts `order` into runs whose padded size stays within `budget`."""
    batch: list[int] = []
    widest = 0
    for index in order:
        widest = max(widest, sizes[index])
        if batch and widest * (len(batch) + 1) > budget:
            yield batch
            batch, widest = [], sizes[index]
        batch.append(index)
    if batch:
        yield batch
