"""The default detector: from a frozen summarisation encoder's tokens to words, and then to events.

A word is a lemma with all its tokens. Whether the summary uses it is known for every word, which
gives five times as many labels as the events have, so the network learns that too. An event's
logit is its word's, corrected by one of the paper's heads on the paper's features (section 3).
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from models.common.event_features import feature_width, scaled_features
from models.common.examples import Example
from models.common.summary_encoder import SummaryEncoder
from models.salience.heads import HEADS
from models.salience.mentions import SLOTS, mentions, slot_spans
from models.salience.mixer import Mixer
from models.salience.settings import WORD_GRAPH, SalienceSettings
from models.salience.word_graph import Gate, Round, joined, likeness, pool
from models.salience.words import COLUMNS, GROUPS, LIKENESSES, TOKEN_FEATURES, WORD_ROWS, words
from schemas import Document

_USUAL_LOGIT = -2
_GRAPH_ROUNDS = 1
_ROW_SIZE = 4
_AUXILIARY_WEIGHT = 4


class Detector(nn.Module):
    """Gives each event a logit of being salient."""

    pieces: Tensor
    columns: Tensor

    def __init__(self, settings: SalienceSettings, encoder: SummaryEncoder) -> None:
        super().__init__()
        self.settings, self.encoder, size = settings, encoder, settings.hidden_size
        pieces = encoder.embeddings - encoder.embeddings.mean(0)
        self.register_buffer("pieces", pieces / pieces.std(), persistent=False)
        columns = torch.ones(TOKEN_FEATURES)
        for name in COLUMNS.keys() - settings.features:
            columns[COLUMNS[name]] = 0
        self.register_buffer("columns", columns, persistent=False)
        self.dropout = nn.Dropout(settings.dropout)
        # Tokens
        self.context = nn.Linear(encoder.size, size)
        self.spelling = nn.Linear(pieces.shape[1], size)
        self.rows = nn.Embedding.from_pretrained(torch.zeros(WORD_ROWS, _ROW_SIZE), freeze=False)
        self.counts = nn.Linear(_ROW_SIZE + len(LIKENESSES) + 1, size)
        self.features = nn.Linear(TOKEN_FEATURES, size)
        rounds = _GRAPH_ROUNDS * (WORD_GRAPH in settings.features)
        self.graph = nn.ModuleList(Round(size) for _ in range(rounds))
        self.in_phrase = nn.Linear(size, 1)
        # Words
        self.gate = Gate(size)
        self.word = nn.Linear(4 * size, size)
        self.in_summary = nn.Linear(size, 1)
        # Events
        self.frame = nn.Linear(pieces.shape[1], size) if "frame" in settings.features else None
        width = size * (1 + len(SLOTS) + bool(self.frame))
        self.mixer = Mixer(width + feature_width(settings.features, settings.scaling), size)
        self.head = HEADS[settings.head](size, settings)

    def cache_key(self) -> dict[str, Any]:
        """All that `example` depends on."""
        return {"detector": self.encoder.digest}

    @torch.no_grad()
    def example(self, document: Document) -> Example:
        """The inputs, and the labels if there is a summary. The vectors stay with the encoder."""
        split = self.encoder.split_words
        example = mentions(document) | words(document, split) | self.encoder.example(document)
        frames = split([(event.frame or "").replace("_", " ").lower() for event in document.events])
        example["frame_pieces"] = np.array([piece for own in frames for piece in own], np.int32)
        example["frame_piece_counts"] = np.array(list(map(len, frames)), np.int32)
        example["spans"] = slot_spans(document).astype(np.int32)
        example["likeness"] = likeness(self._spelled([example], "word"), example).cpu().numpy()
        return example | {"phrase_labels": _in_summary_pair(document)}

    def forward(self, examples: Sequence[Example], asked: Tensor) -> Tensor:
        """The logits of the `asked` events, which are numbered through the whole batch."""
        return self._logits(examples)[0][asked]

    def losses(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        """Cross-entropy for events, for words, and for tokens that the summary quotes in a pair."""
        names = ("salient", "word_labels", "phrase_labels")
        labels = [self._joined(examples, name).float() for name in names]
        lemmas = self._joined(examples, "lemma", [example["size"] for example in examples])
        weights = torch.bincount(lemmas)[lemmas] ** -0.5  # A lemma's mentions share a label.
        entropy = functional.binary_cross_entropy_with_logits
        events, words, phrases = map(entropy, self._logits(examples), labels, (weights, None, None))
        return {"loss": events + _AUXILIARY_WEIGHT * (words + phrases), "events": events}

    def _logits(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        """Of the batch's events, words and tokens, each laid end to end."""
        sizes = {k: [int(e[f"token_{k}"].max()) + 1 for e in examples] for k in GROUPS}
        groupings = [self._joined(examples, f"token_{k}", sizes[k]) for k in GROUPS]
        word = groupings[0]

        alike = self._joined(examples, "likeness") * ("trigger_frequency" in self.settings.features)
        rows = self.rows(self._joined(examples, "word_rows"))
        types = self.spelling(self._spelled(examples, "word")) / 2
        types = self.dropout(types) + self.counts(torch.cat([rows, alike], 1))  # [words, size]
        tokens = self.dropout(torch.cat([self._context(example) for example in examples]))
        features = self._joined(examples, "token_features") * self.columns
        tokens = functional.gelu(tokens + types.index_select(0, word) + self.features(2 * features))
        for layer in self.graph:
            tokens = layer(tokens, groupings)  # [tokens, size]

        own = self._joined(examples, "event_words", sizes["word"])
        summed = pool(self.gate(tokens)[1], word)
        order, counts = word.argsort(stable=True), torch.bincount(word)
        starts = counts.cumsum(0) - counts
        most = functional.embedding_bag(order, tokens, starts, mode="max")
        first = tokens.index_select(0, order[starts])
        states = functional.gelu(self.word(torch.cat([summed, most, first, types], 1)))
        in_summary = self.in_summary(states)[:, 0] + _USUAL_LOGIT  # [words]

        events = self._events(examples, tokens, states.index_select(0, own))
        counts = own.new_tensor([example["size"] for example in examples])
        votes = self.head(events, counts, torch.arange(len(own), device=own.device))
        return in_summary[own] + votes, in_summary, self.in_phrase(tokens)[:, 0] + _USUAL_LOGIT

    def _context(self, example: Example) -> Tensor:
        """[tokens, size]. Dropping the same inputs throughout an article is cheap."""
        kept = self.dropout(torch.ones_like(self.context.weight[0]))
        weight, bias = self.context.weight * kept, self.context.bias
        return functional.linear(self.encoder.vectors(example), weight, bias)

    def _events(self, examples: Sequence[Example], tokens: Tensor, own_words: Tensor) -> Tensor:
        """[events, size], from the five slots of section 3.1 and the features of section 3.2."""
        settings = self.settings
        spans = self._joined(examples, "spans", [len(e["token_word"]) for e in examples])
        starts, ends = spans.flatten(0, 1).T  # An absent argument is empty, and gives zeros.
        lengths = ends - starts
        offsets = lengths.cumsum(0) - lengths
        places = (starts - offsets).repeat_interleave(lengths)
        places += torch.arange(len(places), device=places.device)
        parts = [own_words, functional.embedding_bag(places, tokens, offsets).view(len(spans), -1)]
        if self.frame:
            parts.append(self.frame(self._spelled(examples, "frame")) / 2)
        scalars = [
            scaled_features(e["features"], settings.features, settings.scaling) for e in examples
        ]
        parts = [self.dropout(torch.cat(parts, 1)), tokens.new_tensor(np.concatenate(scalars))]
        lemmas = self._joined(examples, "lemma", [example["size"] for example in examples])
        events: Tensor = self.mixer(torch.cat(parts, 1), lemmas)
        return events

    def _spelled(self, examples: Sequence[Example], kind: str) -> Tensor:
        """The mean of each word's or frame name's pieces, out of context."""
        pieces, counts = (self._joined(examples, f"{kind}_{k}") for k in ("pieces", "piece_counts"))
        return functional.embedding_bag(pieces.long(), self.pieces, counts.cumsum(0) - counts)

    def _joined(self, examples: Sequence[Example], name: str, sizes: Sequence[int] = ()) -> Tensor:
        return joined(examples, name, self.pieces.device, sizes)


def _in_summary_pair(document: Document) -> NDArray[np.bool_]:
    """Whether the summary has a token's lemma beside the same neighbour, which tells the mentions
    that it draws on from a word's others.
    """
    pairs = {p for own in document.summary for p in itertools.pairwise(map(str.lower, own.lemmas))}
    found = [pair in pairs for pair in itertools.pairwise(map(str.lower, document.lemmas))]
    return np.array([False, *found]) | np.array([*found, False])
