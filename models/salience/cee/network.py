"""The contextual event extractor: event vectors (sections 3.1 and 3.2) and a head on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from models.common.event_features import feature_width, scaled_features
from models.common.examples import Example
from models.common.pretrained import weights_digest
from models.salience.cee.encoder import DocumentEncoder
from models.salience.cee.mixer import Mixer
from models.salience.cee.word_graph import WordGraph, spellings
from models.salience.heads import HEADS
from models.salience.mentions import mentions, slot_spans
from models.salience.settings import WORD_GRAPH, CeeSettings
from models.salience.words import words
from schemas import Document


class SpanEncoder(nn.Module):
    """A BiLSTM's two final states over a span. An absent argument is zeros."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, size, bidirectional=True)

    def forward(self, tokens: Tensor, spans: Tensor) -> Tensor:
        """[tokens, inputs] and [events, 2] on the CPU, ends exclusive, give [events, 2 * size]."""
        result = tokens.new_zeros(len(spans), 2 * self.lstm.hidden_size, dtype=torch.float32)
        present = (spans[:, 1] > spans[:, 0]).nonzero()[:, 0]
        if len(present):
            starts, ends = spans[present].T
            # Packing positions instead of vectors spares us a padded copy of the vectors.
            positions = starts + torch.arange(int((ends - starts).max()))[:, None]
            packed = pack_padded_sequence(positions, ends - starts, enforce_sorted=False)
            packed = packed.to(tokens.device)  # type: ignore[arg-type]
            vectors = tokens.index_select(0, packed.data).float()
            _, (states, _) = self.lstm(packed._replace(data=vectors))
            result[present.to(tokens.device)] = torch.cat(states.unbind(), 1)
        return result


class Cee(nn.Module):
    """Gives each event a logit of being salient."""

    def __init__(self, settings: CeeSettings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = DocumentEncoder(settings)
        sizes = [settings.trigger_size, *[settings.argument_size] * 4]
        self.slots = nn.ModuleList(SpanEncoder(self.encoder.size, size) for size in sizes)
        width = 2 * sum(sizes) + feature_width(settings.features, settings.scaling)
        width += self.encoder.size * ("frame" in settings.features)
        self.dropout = nn.Dropout(settings.dropout)
        self.mixer = Mixer(width, settings.hidden_size) if settings.hidden_size else None
        self.head = HEADS[settings.head](settings.hidden_size or width, settings)
        self.graph = None
        if WORD_GRAPH in settings.features:
            self.graph = WordGraph(settings.graph, self.encoder.model.get_input_embeddings().weight)

    def cache_key(self) -> dict[str, Any]:
        """All that `example` depends on."""
        settings = self.settings
        source = settings.encoder if settings.fine_tune else weights_digest(self.encoder)
        return {"cee": source, "window": settings.window, "span_tokens": settings.span_tokens}

    @torch.no_grad()
    def example(self, document: Document) -> Example:
        """Keeps only the tokens in some event's spans, and numbers the spans among those."""
        spans = slot_spans(document)
        if self.settings.span_tokens:
            spans[..., 1] = np.minimum(spans[..., 1], spans[..., 0] + self.settings.span_tokens)
        used = np.unique(np.concatenate([np.arange(*span) for span in spans.reshape(-1, 2)]))
        pieces, firsts = self.encoder.split(document)
        example = mentions(document) | words(document)
        example |= spellings(document, self.encoder.split_words)
        example["spans"] = np.searchsorted(used, spans)
        example["frames"] = [event.frame for event in document.events]
        if self.settings.fine_tune:
            return example | {"pieces": pieces, "positions": firsts[used]}
        return example | {"vectors": self.encoder(pieces)[firsts[used]].half().cpu().numpy()}

    def forward(self, examples: Sequence[Example], asked: Tensor) -> Tensor:
        """The logits of the `asked` events, which are numbered through the whole batch."""
        settings, device = self.settings, asked.device
        if settings.fine_tune:
            vectors = [self.encoder(e["pieces"])[e["positions"]] for e in examples]
        else:
            vectors = [torch.as_tensor(e["vectors"], device=device) for e in examples]
        offsets = np.cumsum([0, *map(len, vectors)])
        spans = np.concatenate([e["spans"] + offsets[i] for i, e in enumerate(examples)])
        tokens, slots = torch.cat(vectors), torch.as_tensor(spans).unbind(1)
        parts = [encode(tokens, slot) for encode, slot in zip(self.slots, slots, strict=True)]
        parts = [self.dropout(torch.cat(parts, 1))]
        if "frame" in settings.features:
            parts.append(self.encoder.frames([name for e in examples for name in e["frames"]]))
        scalars = [
            scaled_features(e["features"], settings.features, settings.scaling) for e in examples
        ]
        parts.append(torch.as_tensor(np.concatenate(scalars), device=device))
        counts = torch.tensor([example["size"] for example in examples], device=device)
        events = torch.cat(parts, 1)
        if self.mixer:
            firsts = torch.as_tensor(np.concatenate([e["lemma"] for e in examples]), device=device)
            events = self.mixer(
                events, firsts + (counts.cumsum(0) - counts).repeat_interleave(counts)
            )
        logits: Tensor = self.head(events, counts, asked)
        if self.graph and not self.training:  # Trained apart, the two make different mistakes.
            guesses, own = self.graph(examples)
            return logits.lerp(guesses[own[asked]], settings.graph.share)
        return logits
