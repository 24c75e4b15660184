"""A second opinion that is not in the paper: how likely the summary is to use an event's word.

Tokens pass messages through their word, their sentence and their EDU. The graph is trained first
and alone, on every word, which gives it five times as many labels as the events have.
"""

import zlib
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.common.event_features import earliness
from models.common.examples import Example
from models.salience.detector import Gate, Round, pool
from models.salience.mentions import joined
from models.salience.settings import GraphSettings
from models.salience.words import GROUPS, TOKEN_FEATURES
from schemas import Document

_OTHER_WORDS_WEIGHT = 0.5
_USUAL_LOGIT = -2
_LIKENESSES = (0.15, 0.3, 0.45, 0.6)  # Cosines above which another word's tokens count too.
_WORD_ROWS = 2**15
_WORDS_AT_ONCE = 1024


def spellings(document: Document, split: Callable[[Sequence[str]], list[list[int]]]) -> Example:
    """What `WordGraph` needs beside `words`, in their order. `split` gives word pieces."""
    weights: dict[str, float] = {}
    places = np.arange(len(document.lemmas))
    for lemma, weight in zip(map(str.lower, document.lemmas), earliness(places), strict=True):
        weights[lemma] = weights.get(lemma, 0) + weight
    pieces = split(list(weights))
    return {
        "word_pieces": np.array([piece for own in pieces for piece in own], np.int32),
        "word_piece_counts": np.array(list(map(len, pieces)), np.int32),
        "word_rows": np.array([zlib.crc32(w.encode()) % _WORD_ROWS for w in weights], np.int32),
        # Short words are mostly function words, whose likeness to a word says nothing of it.
        "word_votes": np.array([n * (len(w) > 3) for w, n in weights.items()], np.float32),
    }


class WordGraph(nn.Module):
    """Gives each word a logit of being in the summary."""

    pieces: Tensor

    def __init__(self, settings: GraphSettings, pieces: Tensor) -> None:
        super().__init__()
        size, pieces = settings.size, pieces.detach() - pieces.detach().mean(0)
        self.register_buffer("pieces", pieces / pieces.std(), persistent=False)
        self.pretrained = nn.Linear(pieces.shape[1], size)
        self.learned = nn.Embedding.from_pretrained(torch.zeros(_WORD_ROWS, size), freeze=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.likeness = nn.Linear(len(_LIKENESSES) + 1, size)
        self.features = nn.Linear(TOKEN_FEATURES, size)
        self.window = nn.Linear(size, 3 * size)
        self.rounds = nn.ModuleList(Round(size) for _ in range(settings.rounds))
        self.gate, self.document = Gate(size), nn.Linear(size, size)
        self.output = nn.Sequential(nn.Linear(2 * size, size), nn.GELU(), nn.Linear(size, 1))

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """The logits of the batch's words, and which of those words each event has."""
        sizes = {k: [int(e[f"token_{k}"].max()) + 1 for e in examples] for k in GROUPS}
        groupings = [self._joined(examples, f"token_{k}", sizes[k]) for k in GROUPS]
        events = self._joined(examples, "event_words", sizes["word"])
        tokens = self._tokens(examples, groupings[0], groupings[1])
        for layer in self.rounds:
            tokens = layer(tokens, groupings)
        words = pool(self.gate(tokens)[1], groupings[0])
        owners = torch.repeat_interleave(events.new_tensor(sizes["word"]))
        is_event = words.new_zeros(len(words), 1).index_fill(0, events, 1)
        rivals = self.document(pool(words * is_event, owners)).index_select(0, owners)
        return self.output(torch.cat([words, rivals], 1))[:, 0] + _USUAL_LOGIT, events

    def losses(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        """Cross-entropy, in which the words of events count most."""
        logits, events = self(examples)
        weights = torch.full_like(logits, _OTHER_WORDS_WEIGHT).index_fill(0, events, 1)
        labels = self._joined(examples, "word_labels").float()
        return {"loss": functional.binary_cross_entropy_with_logits(logits, labels, weights)}

    def _tokens(self, examples: Sequence[Example], word: Tensor, sentence: Tensor) -> Tensor:
        """Each token's first state, from its word, its features and its two neighbours."""
        pieces, counts, rows, features = (
            self._joined(examples, name)
            for name in ("word_pieces", "word_piece_counts", "word_rows", "token_features")
        )
        vectors = functional.embedding_bag(pieces.long(), self.pieces, counts.cumsum(0) - counts)
        each = vectors.split([len(example["word_rows"]) for example in examples])
        alike = torch.cat(list(map(_likeness, each, examples)))
        words = self.dropout(self.pretrained(vectors) / 2 + self.learned(rows))
        words = words + self.likeness(alike)
        tokens: Tensor = words.index_select(0, word) + self.features(2 * features.float())
        onward, own, backward = self.window(tokens.relu()).chunk(3, 1)
        joined = (sentence[1:] == sentence[:-1])[:, None]  # So nothing crosses documents.
        onward = functional.pad(onward[:-1] * joined, (0, 0, 1, 0))
        backward = functional.pad(backward[1:] * joined, (0, 0, 0, 1))
        return tokens + functional.relu(onward + own + backward)

    def _joined(self, examples: Sequence[Example], name: str, sizes: Sequence[int] = ()) -> Tensor:
        return joined(examples, name, self.pieces.device, sizes)


def _likeness(vectors: Tensor, example: Example) -> Tensor:
    """How often a document uses words like each of its words, such as *death* for *kill*."""
    units, votes = functional.normalize(vectors), vectors.new_tensor(example["word_votes"])
    rows = []
    for start in range(0, len(units), _WORDS_AT_ONCE):
        cosines = units[start : start + _WORDS_AT_ONCE] @ units.T
        cosines.diagonal(start).zero_()
        counts = [((cosines > least).float() @ votes).log1p() for least in _LIKENESSES]
        rows.append(torch.stack([*counts, 20 * cosines @ votes / (votes.sum() + 1)], 1))
    return torch.cat(rows)
