"""Turns sentences into the network's padded inputs, for training and inference alike."""

import functools
import gzip
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.features import Ids, pair_features, token_features
from transforms.annotation.tagger.roles import Floats
from transforms.support import storage

MAX_WINDOW_PIECES = 160
SYNTAX_SIZE = 256  # Of the syntax head's states.
_MAX_WORD_PIECES = 8  # A longer word, such as a URL, keeps its first and last pieces.
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")

Pieces = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Window:
    """A sentence, or an overlapping part of a long one, as the encoder reads it."""

    sentence: Sentence
    pieces: list[Pieces]  # One tuple a token.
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
        self._split = functools.lru_cache(maxsize=30_000)(self._encode)

    @classmethod
    def load(cls, folder: str) -> "WordPieces":
        """The vocabulary in a tagger's folder."""
        content = storage.read_bytes(f"{folder}/{files.TOKENIZER}")
        return cls(Tokenizer.from_buffer(gzip.decompress(content)))

    def _encode(self, word: str) -> Pieces:
        word = '"' if word in ("``", "''") else word.translate(_STRAIGHT_QUOTES)
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids or [self._unknown]
        return (*ids[:-1][: _MAX_WORD_PIECES - 1], ids[-1])

    def pieces(self, words: Sequence[str]) -> list[Pieces]:
        """Each word's pieces."""
        return list(map(self._split, words))

    def row(self, pieces: Sequence[Pieces]) -> list[int]:
        """The words' pieces, between [CLS] and [SEP]."""
        return [self._cls, *itertools.chain.from_iterable(pieces), self._sep]

    def windows(self, sentence: Sentence) -> Iterator[Window]:
        """The sentence, as `cut_windows` cuts it."""
        pieces = self.pieces(sentence.words)
        for start, end, owned in cut_windows(pieces):
            yield Window(sentence.slice(start, end), pieces[start:end], start, owned)

    def packed_inputs(self, windows: Sequence[Sequence[Pieces]]) -> dict[str, np.ndarray]:
        """The arguments of the encoder graph. The windows lie end to end, with no padding."""
        rows = list(map(self.row, windows))
        counts = np.array(list(map(len, rows)), dtype=np.int32)
        live = np.arange(counts.max()) < counts[:, None]
        sizes = np.array([len(word) for window in windows for word in window], dtype=np.int64)
        numbers = np.repeat(np.arange(len(windows)), list(map(len, windows)))
        last_pieces = sizes.cumsum() + 2 * numbers
        return {
            "pieces": np.concatenate(rows, dtype=np.int64),
            "positions": live.nonzero()[1],
            "piece_counts": counts,
            "padded": live.cumsum().reshape(live.shape) - 1,
            "unpadded": np.flatnonzero(live),
            "first_pieces": last_pieces - sizes + 1,
            "last_pieces": last_pieces,
        }

    def encoder_inputs(self, windows: Sequence[Window]) -> dict[str, Ids]:
        """The arguments of format 1's encoder graph, one row a window."""
        pieces = [np.array(self.row(window.pieces)) for window in windows]
        sizes = [np.array(list(map(len, window.pieces))) for window in windows]
        return {
            "pieces": pad(pieces),
            "piece_counts": np.array(list(map(len, pieces)), dtype=np.int64),
            "first_pieces": pad([size.cumsum() - size + 1 for size in sizes]),
            "last_pieces": pad([size.cumsum() for size in sizes]),
            "features": pad([token_features(window.sentence) for window in windows]),
            "lengths": np.array(list(map(len, sizes)), dtype=np.int64),
        }


def cut_windows(pieces: Sequence[Pieces]) -> Iterator[tuple[int, int, range]]:
    """Starts and ends of windows that own each word once, with context on both sides."""
    if sum(map(len, pieces)) <= MAX_WINDOW_PIECES:
        yield 0, len(pieces), range(len(pieces))
        return
    edges = np.cumsum([0, *map(len, pieces)])
    margin, owned_from = MAX_WINDOW_PIECES // 4, 0
    while owned_from < len(pieces):
        start = int(np.searchsorted(edges, edges[owned_from] - margin))
        end = int(np.searchsorted(edges, edges[start] + MAX_WINDOW_PIECES, "right")) - 1
        owned_to = end if end == len(pieces) else int(np.searchsorted(edges, edges[end] - margin))
        yield start, end, range(owned_from, owned_to)
        owned_from = owned_to


def layers_of(sentence: Sentence, joined: int = 1) -> list[Floats]:
    """The encoder's low, middle and last layers, and the syntax head's states: [tokens, size].

    The last `joined` of them stay side by side.
    """
    vectors = sentence.vectors
    assert vectors is not None, "Only `SyntaxParser`'s sentences have vectors."
    size = (vectors.shape[1] - SYNTAX_SIZE) // 3
    edges = [*range(0, (5 - joined) * size, size), None]
    return [vectors[:, a:b] for a, b in itertools.pairwise(edges)]


def token_inputs(sentences: Sequence[Sentence]) -> dict[str, np.ndarray]:
    """The arguments of the graph that scores tokens."""
    return {
        "vectors": pad([layers_of(sentence, joined=2)[-1] for sentence in sentences]),
        "features": pad(list(map(token_features, sentences))),
        "lengths": np.array(list(map(len, sentences)), dtype=np.int64),
    }


def argument_inputs(
    windows: Sequence[Window], predicates: Sequence[tuple[int, int]]
) -> dict[str, Ids]:
    """The arguments of the argument graph, for predicates given as (window, token) pairs."""
    rows, tokens = np.array(predicates, dtype=np.int64).T.copy()
    sentences = [window.sentence for window in windows]
    features, anchors = pair_features(sentences, rows, tokens)
    return {
        "rows": rows,
        "predicates": tokens,
        "features": features,
        "anchors": anchors,
        "lengths": np.array(list(map(len, sentences)), dtype=np.int64)[rows],
    }


def pad(rows: Sequence[np.ndarray], value: int = 0) -> np.ndarray:
    """Stacks arrays that differ in their first dimension."""
    shape = (len(rows), max(map(len, rows)), *rows[0].shape[1:])
    padded = np.empty(shape, dtype=rows[0].dtype)
    for own, row in zip(padded, rows, strict=True):
        own[: len(row)], own[len(row) :] = row, value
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


def like_sized(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Batches of indices, from the smallest sizes to the largest."""
    return batches(sorted(range(len(sizes)), key=sizes.__getitem__), sizes, budget)
