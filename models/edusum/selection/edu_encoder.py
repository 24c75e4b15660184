"""The hierarchical encoder of section 2.1: a CNN over each EDU's words, then a BiLSTM."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from models.common.examples import Example
from models.edusum.lstms import BiLstm
from models.edusum.selection.event_reader import EventReader
from models.edusum.settings import Settings
from models.edusum.vocabulary import PAD, Vocabulary

_WIDTHS = (3, 4, 5)
_GAP = [PAD, PAD]  # Wide enough that no window centred in one EDU reaches the next.


class Encoding(NamedTuple):
    """A batch of documents."""

    edus: Tensor  # [documents, EDUs, 2 * hidden], padded
    lengths: Tensor  # [documents]
    salience: Tensor | None  # A logit for each event that the event-aware selector read.


class EduEncoder(nn.Module):
    """Gives each of a document's first `max_edus` EDUs a vector."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__()
        own, size = settings.selector, settings.common.embedding_size
        self._vocabulary, self._max_edus = vocabulary, own.max_edus
        self.embedding = nn.Embedding(len(vocabulary.forms), size, padding_idx=PAD)
        self._tuned = own.tune_words or settings.common.encoder == "none"
        self.convolutions = nn.ModuleList(
            nn.Conv1d(size, own.filters, width, padding=width // 2) for width in _WIDTHS
        )
        self.events = EventReader(settings, vocabulary) if own.events else None
        self.dropout = nn.Dropout(own.dropout)
        width = len(_WIDTHS) * own.filters + (self.events.size if self.events else 0)
        self.lstm = BiLstm(width, own.hidden_size)

    def forward(self, examples: Sequence[Example]) -> Encoding:
        documents = [example["edus"][: self._max_edus] for example in examples]
        counts = list(map(len, documents))
        edus = self.dropout(self._convolve(list(itertools.chain.from_iterable(documents))))
        if self.events:
            events, owners = self.events(examples, counts, self._embed)
            edus = torch.cat([edus, self.events.pool(events, owners, len(edus))], 1)
        lengths = torch.tensor(counts, device=edus.device)
        states = self.lstm(pad_sequence(list(edus.split(counts)), batch_first=True), lengths)
        if not self.events:
            return Encoding(states, lengths, None)
        real = states[torch.arange(states.shape[1], device=edus.device) < lengths[:, None]]
        return Encoding(states, lengths, self.events.salience(events, real[owners]))

    def _embed(self, words: Tensor) -> Tensor:
        vectors: Tensor = self.embedding(words)
        return vectors if self._tuned else vectors.detach()

    def _convolve(self, edus: Sequence[Sequence[str]]) -> Tensor:
        """[EDUs, filters]. They are laid end to end, which wastes less than padding each."""
        ids: list[int] = []
        for edu in edus:
            ids += map(self._vocabulary.id, edu)
            ids += _GAP
        device = self.embedding.weight.device
        words = torch.tensor(ids, device=device)
        vectors = self._embed(words).T[None].contiguous()
        windows = torch.cat([conv(vectors)[0, :, : len(ids)].T for conv in self.convolutions], 1)
        sizes = torch.tensor(list(map(len, edus)), device=device)
        real = (words != PAD).nonzero()[:, 0]
        return functional.embedding_bag(real, windows, sizes.cumsum(0) - sizes, mode="max").relu()
