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
from models.salience.mentions import SLOTS, joined, mentions, slot_spans
from models.salience.settings import WORD_GRAPH, SalienceSettings
from models.salience.words import COLUMNS, GROUPS, TOKEN_FEATURES, words
from schemas import Document

_USUAL_LOGIT = -2
_AUXILIARY_WEIGHT = 4
_SIZE_POWER = 0.75


def pool(values: Tensor, groups: Tensor) -> Tensor:
    """Between a sum and a mean, so that a group's size shows but does not swamp the rest."""
    sizes = torch.bincount(groups)
    sums = values.new_zeros(len(sizes), values.shape[1]).index_add(0, groups, values)
    pooled: Tensor = sums / sizes[:, None].clamp(min=1) ** _SIZE_POWER
    return pooled


class Gate(nn.Module):
    """Normalises tokens, and weighs how much each will count in its groups."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.norm, self.weight = nn.LayerNorm(size), nn.Linear(size, 1)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.norm(tokens)
        return tokens, tokens * (2 * self.weight(tokens).sigmoid())


class Round(nn.Module):
    """A round of the word graph: each token hears from its word, its sentence and its EDU."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.gate = Gate(size)
        self.own, self.output = nn.Linear(size, size), nn.Linear(size, size)
        self.groups = nn.ModuleList(nn.Linear(size, size) for _ in GROUPS)

    def forward(self, tokens: Tensor, groupings: Sequence[Tensor]) -> Tensor:
        normal, gated = self.gate(tokens)
        heard = self.own(normal)
        for layer, groups in zip(self.groups, groupings, strict=True):
            heard = heard + (layer(pool(gated, groups)) / 2).index_select(0, groups)
        result: Tensor = tokens + self.output(heard.relu())
        return result


class Detector(nn.Module):
    """Gives each event a logit of being salient."""

    columns: Tensor

    def __init__(self, settings: SalienceSettings, encoder: SummaryEncoder) -> None:
        super().__init__()
        self.settings, self.encoder, size = settings, encoder, settings.hidden_size
        columns = torch.ones(TOKEN_FEATURES)
        for name in COLUMNS.keys() - settings.features:
            columns[COLUMNS[name]] = 0
        self.register_buffer("columns", columns, persistent=False)
        self.dropout = nn.Dropout(settings.dropout)
        # Tokens
        self.context = nn.Linear(encoder.size, size)
        self.features = nn.Linear(TOKEN_FEATURES, size)
        self.graph = Round(size) if WORD_GRAPH in settings.features else None
        self.in_phrase = nn.Linear(size, 1)
        # Words
        self.norm, self.gate = nn.LayerNorm(size), nn.Linear(size, 1)
        self.word = nn.Linear(3 * size, size)
        self.in_summary = nn.Linear(size, 1)
        # Events
        spelled = encoder.embeddings.shape[1]
        self.frame = nn.Linear(spelled, size) if "frame" in settings.features else None
        width = size * (1 + len(SLOTS) + bool(self.frame))
        self.event = nn.Linear(width + feature_width(settings.features, settings.scaling), size)
        self.head = HEADS[settings.head](size, settings)

    def cache_key(self) -> dict[str, Any]:
        """All that `example` depends on."""
        return {"detector": self.encoder.digest}

    def example(self, document: Document) -> Example:
        """The inputs, and the labels if there is a summary. The vectors stay with the encoder."""
        example = mentions(document) | words(document) | self.encoder.example(document)
        names = [(event.frame or "").replace("_", " ").lower() for event in document.events]
        frames = self.encoder.split_words(names)
        example["frame_pieces"] = np.array([piece for own in frames for piece in own], np.int32)
        example["frame_piece_counts"] = np.array(list(map(len, frames)), np.int32)
        example["spans"] = slot_spans(document).astype(np.int32)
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
        groups = {k: self._joined(examples, f"token_{k}", sizes[k]) for k in GROUPS}
        own = self._joined(examples, "event_words", sizes["word"])  # Each event's word.

        tokens = self._tokens(examples)  # [tokens, size]
        if self.graph:
            tokens = self.graph(tokens, list(groups.values()))
        states = self._words(tokens, groups["word"])  # [words, size]
        events = self._events(examples, tokens, states.index_select(0, own))  # [events, size]

        in_phrase = self.in_phrase(tokens)[:, 0] + _USUAL_LOGIT
        in_summary = self.in_summary(states)[:, 0] + _USUAL_LOGIT
        counts = own.new_tensor([example["size"] for example in examples])
        votes = self.head(events, counts, torch.arange(len(own), device=own.device))
        return in_summary[own] + votes, in_summary, in_phrase

    def _tokens(self, examples: Sequence[Example]) -> Tensor:
        """Each token, from the encoder's vector, and its place, counts, spelling and roles."""
        read = []
        for example in examples:  # Dropping the same inputs throughout an article is cheap.
            weight = self.context.weight * self.dropout(torch.ones_like(self.context.weight[0]))
            read.append(functional.linear(self.encoder.vectors(example), weight, self.context.bias))
        features = self.features(2 * self._joined(examples, "token_features") * self.columns)
        return functional.gelu(self.dropout(torch.cat(read)) + features)

    def _words(self, tokens: Tensor, word: Tensor) -> Tensor:
        """Each word, from a gated sum of its tokens, their maximum and the first of them."""
        order, counts = word.argsort(stable=True), word.bincount()
        starts = counts.cumsum(0) - counts
        shares = 2 * self.gate(tokens)[:, 0].sigmoid() / counts[word] ** _SIZE_POWER
        parts = [
            functional.embedding_bag(
                order, self.norm(tokens), starts, mode="sum", per_sample_weights=shares[order]
            ),
            functional.embedding_bag(order, tokens, starts, mode="max"),
            tokens.index_select(0, order[starts]),
        ]
        return functional.gelu(self.word(torch.cat(parts, 1)))

    def _events(self, examples: Sequence[Example], tokens: Tensor, own_words: Tensor) -> Tensor:
        """Each event, from its word, the slots of section 3.1 and the features of section 3.2."""
        settings = self.settings
        spans = self._joined(examples, "spans", [len(e["token_word"]) for e in examples])
        starts, ends = spans.flatten(0, 1).T  # An absent argument is empty, and gives zeros.
        lengths = ends - starts
        offsets = lengths.cumsum(0) - lengths
        places = (starts - offsets).repeat_interleave(lengths)
        places += torch.arange(len(places), device=places.device)
        parts = [own_words, functional.embedding_bag(places, tokens, offsets).view(len(spans), -1)]
        if self.frame:
            parts.append(self.frame(self._frame_names(examples)) / 4)
        scalars = [
            scaled_features(e["features"], settings.features, settings.scaling) for e in examples
        ]
        parts = [self.dropout(torch.cat(parts, 1)), tokens.new_tensor(np.concatenate(scalars))]
        return functional.gelu(self.event(torch.cat(parts, 1)))

    def _frame_names(self, examples: Sequence[Example]) -> Tensor:
        """The mean of each name's word pieces, out of context. No frame is an empty name."""
        pieces, counts = (self._joined(examples, f"frame_{k}") for k in ("pieces", "piece_counts"))
        starts = counts.cumsum(0) - counts
        names = functional.embedding_bag(pieces.long(), self.encoder.embeddings, starts)
        return functional.layer_norm(names, names.shape[1:])

    def _joined(self, examples: Sequence[Example], name: str, sizes: Sequence[int] = ()) -> Tensor:
        return joined(examples, name, self.columns.device, sizes)


def _in_summary_pair(document: Document) -> NDArray[np.bool_]:
    """Whether the summary has a token's lemma beside the same neighbour, which tells the mentions
    that it draws on from a word's others.
    """
    pairs = {p for own in document.summary for p in itertools.pairwise(map(str.lower, own.lemmas))}
    found = [pair in pairs for pair in itertools.pairwise(map(str.lower, document.lemmas))]
    return np.array([False, *found]) | np.array([*found, False])
