"""The hierarchical encoder of section 2.1: a vector for each EDU alone, and then a BiLSTM."""

import abc
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from models.common.examples import Example
from models.common.summary_encoder import SummaryEncoder
from models.edusum.lstms import BiLstm
from models.edusum.selection.clauses import Expectation, Forecaster
from models.edusum.selection.event_reader import EventReader, events_within
from models.edusum.settings import PointerSettings, PretrainedSettings, ScratchSettings
from models.edusum.vocabulary import PAD, Vocabulary

_WIDTHS = (3, 4, 5)
_GAP = [PAD, PAD]  # Wide enough that no window centred in one EDU reaches the next.
_EDU_FEATURES = 5


class Encoding(NamedTuple):
    """A batch of documents."""

    edus: Tensor  # [documents, EDUs, 2 * hidden], padded
    lengths: Tensor  # [documents]
    salience: Tensor | None  # A logit for each event that was read.
    expectations: list[Expectation]  # Of each document's EDUs, or none without a forecaster.


class _Reading(NamedTuple):
    edus: Tensor  # [EDUs of all the documents, width]
    triggers: Tensor  # [their events, width]
    expectations: list[Expectation]


class EduEncoder(nn.Module, abc.ABC):
    """Gives each of a document's first `max_edus` EDUs a vector."""

    def _add_context(
        self, settings: PointerSettings, vocabulary: Vocabulary, edu_size: int, word_size: int
    ) -> None:
        self._max_edus = settings.max_edus
        self.events = EventReader(settings, vocabulary, word_size) if settings.events else None
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = BiLstm(
            edu_size + (self.events.size if self.events else 0), settings.hidden_size
        )

    @abc.abstractmethod
    def _read(self, examples: Sequence[Example], counts: Sequence[int]) -> _Reading:
        """Each document's first `counts` EDUs, and the triggers in them."""

    def forward(self, examples: Sequence[Example]) -> Encoding:
        counts = [min(len(example["edus"]), self._max_edus) for example in examples]
        edus, triggers, expectations = self._read(examples, counts)
        edus = self.dropout(edus)
        if self.events:
            events, owners = self.events(examples, counts, triggers)
            edus = torch.cat([edus, self.events.pool(events, owners, len(edus))], 1)
        lengths = torch.tensor(counts, device=edus.device)
        states = self.lstm(pad_sequence(list(edus.split(counts)), batch_first=True), lengths)
        if not self.events:
            return Encoding(states, lengths, None, expectations)
        real = states[torch.arange(states.shape[1], device=edus.device) < lengths[:, None]]
        return Encoding(states, lengths, self.events.salience(events, real[owners]), expectations)


class WordCnn(EduEncoder):
    """The paper's: a CNN over each EDU's words."""

    def __init__(self, settings: ScratchSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        size, filters = settings.words.embedding_size, settings.cnn.filters
        self._vocabulary = vocabulary
        self._tuned = settings.cnn.tune_words or settings.common.encoder == "none"
        self.embedding = nn.Embedding(len(vocabulary.forms), size, padding_idx=PAD)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(size, filters, width, padding=width // 2) for width in _WIDTHS
        )
        self._add_context(settings.selector, vocabulary, len(_WIDTHS) * filters, size)

    def _read(self, examples: Sequence[Example], counts: Sequence[int]) -> _Reading:
        edus: list[Sequence[str]] = []
        lemmas: list[int] = []
        for example, count in zip(examples, counts, strict=True):
            edus += example["edus"][:count]
            lemmas += map(
                self._vocabulary.id, example["event_lemmas"][: events_within(example, count)]
            )
        words = torch.tensor(lemmas, dtype=torch.long, device=self.embedding.weight.device)
        return _Reading(self._convolve(edus), self._embed(words), [])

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


class ForecastEncoder(EduEncoder):
    """Reads the frozen encoder's vectors through a fixed copy of the clause selector's network."""

    def __init__(
        self, settings: PretrainedSettings, vocabulary: Vocabulary, encoder: SummaryEncoder
    ) -> None:
        super().__init__()
        self._encoder, size = encoder, settings.clauses.size
        self.forecaster = Forecaster(encoder.size, size)
        self._add_context(settings.selector, vocabulary, size + _EDU_FEATURES, size)

    @torch.no_grad()
    def _read(self, examples: Sequence[Example], counts: Sequence[int]) -> _Reading:
        self.forecaster.eval()
        edus, triggers, expectations = [], [], []
        for example, count in zip(examples, counts, strict=True):
            forecast = self.forecaster(example, self._encoder.vectors(example))
            bounds = np.cumsum([0, *map(len, example["edus"][:count])])
            spans = list(itertools.starmap(range, itertools.pairwise(bounds)))
            expectations.append(expectation := Expectation(forecast, example, spans))
            words, matches = expectation.lengths, expectation.matches([])[1]
            changes = np.diff(example["sentence"], prepend=-1, append=-1) != 0
            features = [np.log1p(words) - 2, np.log1p(matches), 4 * matches / words.clip(min=1)]
            features += [changes[:count], changes[1 : count + 1]]  # It opens or ends a sentence.

            states, tokens = forecast.states, example["word_tokens"]
            ends = states.new_tensor(np.searchsorted(tokens, bounds), dtype=torch.long)
            sums = functional.pad(states.cumsum(0), (0, 0, 1, 0))[ends].diff(dim=0)
            means = sums / ends.diff().clamp(min=1)[:, None]
            edus.append(torch.cat([means, states.new_tensor(np.column_stack(features))], 1))
            own = example["event_tokens"][: events_within(example, count)]
            triggers.append(states[np.searchsorted(tokens, own).clip(max=len(tokens) - 1)])
        return _Reading(torch.cat(edus), torch.cat(triggers), expectations)
