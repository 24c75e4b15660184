"""Numbers lower-cased words, and remembers how each is usually cased."""

import functools
from collections import Counter, defaultdict
from typing import Self

import pyarrow.compute as pc
import torch
from torch import nn

from models.common.pretrained import load_encoder, piece_vectors
from models.common.shards import Shards

PAD, UNKNOWN, START, END = range(4)
_SPECIALS = ["", "", "", ""]  # No token is empty, so no article can spell these.
_LOWER_CASE_SHARE = 0.2  # A word like "however" opens most of its sentences, yet is no name.


class Vocabulary:
    """The commonest training words, commonest first, and every training frame."""

    def __init__(self, words: list[str], frames: list[str]) -> None:
        self.stored = {"words": words, "frames": frames}
        self.forms = [*_SPECIALS, *words]
        self._ids = {form.lower(): number for number, form in enumerate(self.forms) if form}
        self._frames = {frame: number for number, frame in enumerate(frames, 1)}
        self.id = functools.lru_cache(maxsize=200_000)(self._id)

    @classmethod
    def count(cls, shards: Shards, size: int) -> Self:
        """Reads the training split."""
        counts: Counter[str] = Counter()
        frames: set[str | None] = set()
        for rows in shards.batches("train", ["tokens", "events"]):
            tokens, numbers = pc.value_counts(pc.list_flatten(rows["tokens"])).flatten()
            counts.update(dict(zip(tokens.to_pylist(), numbers.to_pylist(), strict=True)))
            frames.update(pc.unique(pc.list_flatten(rows["events"]).field("frame")).to_pylist())
        casings: dict[str, Counter[str]] = defaultdict(Counter)
        for token, count in counts.items():
            casings[token.lower()][token] = count
        words = [
            word if forms[word] >= _LOWER_CASE_SHARE * forms.total() else forms.most_common(1)[0][0]
            for word, forms in sorted(casings.items(), key=lambda item: -item[1].total())[:size]
        ]
        return cls(words, sorted(filter(None, frames)))

    def _id(self, token: str) -> int:
        return self._ids.get(token.strip().lower(), UNKNOWN)

    def frame_id(self, frame: str | None) -> int:
        """0 for no frame, or one that training never saw."""
        return self._frames.get(frame or "", 0)

    def initialise(self, embedding: nn.Embedding, name: str) -> None:
        """Starts each word at the mean of its pieces' vectors in the named encoder.

        The authors' code trains word2vec, which would need far more text than a laptop's corpus.
        """
        if name == "none":
            return
        tokenizer, encoder = load_encoder(name, layers=1)
        vectors = piece_vectors(encoder, embedding.embedding_dim)
        words = [word.lower() for word in self.stored["words"]]
        with torch.no_grad():
            for number, pieces in enumerate(tokenizer(words, add_special_tokens=False).input_ids):
                if pieces:
                    embedding.weight[len(_SPECIALS) + number] = vectors[pieces].mean(0)
