"""EDU fusion (section 2.2): a pointer-generator (See et al. 2017) from a group to a sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from models.common.examples import Example
from models.common.pretrained import weights_digest
from models.edusum.fusion.beam import decode, least_repetitive
from models.edusum.lstms import BiLstm, DecoderLstm, State
from models.edusum.sentences import detokenised
from models.edusum.settings import ScratchSettings
from models.edusum.summary import Edu
from models.edusum.vocabulary import END, PAD, START, UNKNOWN, Vocabulary

_BEAM = 4


class Source(NamedTuple):
    """Encoded groups, as [groups, tokens, ...]. Each ends with END, and is padded with PAD."""

    words: Tensor  # Ids in the vocabulary.
    outputs: Tensor  # What copying each token writes.
    states: Tensor

    def rows(self, index: Tensor) -> "Source":
        """Some of the groups."""
        return Source(*(part[index] for part in self))


class PointerGenerator(nn.Module):
    """Writes outputs. One below `generable` is an id in the vocabulary. Any other word, known or
    not, can only be copied, and is `generable` plus its first position in the group.
    """

    def __init__(self, settings: ScratchSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        width, size = settings.words.embedding_size, settings.fuser.size
        self.generable = min(END + 1 + settings.fuser.words, len(vocabulary.forms))
        self.embedding = nn.Embedding(len(vocabulary.forms), width)
        self.marks = nn.Embedding(4, width)  # Whether a token opens an EDU, and is capitalised.
        self.dropout = nn.Dropout(settings.fuser.dropout)
        self.encoder = BiLstm(width, size)
        self.narrow = nn.Linear(2 * size, size)
        self.bridge = nn.Linear(size, 2 * size)
        self.decoder = DecoderLstm(width + size, size)
        self.attention = nn.Linear(size, size, bias=False)
        self.readout = nn.Linear(2 * size, width)
        self.bias = nn.Parameter(torch.zeros(self.generable))
        self.switch = nn.Linear(2 * size, 1)

    def tokens(self, group: Sequence[Edu]) -> list[str]:
        """What fusion reads of a group."""
        return [token for edu in group for token in edu][: self.settings.fuser.max_input]

    def _outputs(self, words: Sequence[str], source: Sequence[str]) -> list[int]:
        """How words are written, given a group's tokens."""
        places = {token.strip().lower(): i for i, token in reversed(list(enumerate(source)))}
        outputs = list(map(self.vocabulary.id, words))
        for index, (word, known) in enumerate(zip(words, outputs, strict=True)):
            if known == UNKNOWN or known >= self.generable:
                place = places.get(word.strip().lower())
                outputs[index] = UNKNOWN if place is None else self.generable + place
        return outputs

    def _padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        width = max(map(len, rows))
        padded = [[*row, *[PAD] * (width - len(row))] for row in rows]
        return torch.tensor(padded, device=self.bias.device)

    def encode(self, groups: Sequence[Sequence[Edu]]) -> tuple[Source, State]:
        """The groups, and the decoder's first state."""
        tokens = list(map(self.tokens, groups))
        words = self._padded([[*map(self.vocabulary.id, row), END] for row in tokens])
        outputs = self._padded([[*self._outputs(row, row), END] for row in tokens])
        marks = [
            [2 * (i == 0) + (not token.islower()) for edu in group for i, token in enumerate(edu)]
            for group in groups
        ]
        marked = self._padded([[*m[: len(row)], 0] for m, row in zip(marks, tokens, strict=True)])
        real = words != PAD
        inputs = self.dropout(self.embedding(words) + self.marks(marked))
        states = self.narrow(self.encoder(inputs, real.sum(1))) * real[..., None]
        hidden, cell = self.bridge(states.sum(1) / real.sum(1, keepdim=True))[None].chunk(2, 2)
        return Source(words, outputs, states), (hidden.tanh(), cell.contiguous())

    def forward(
        self, source: Source, previous: Tensor, state: State
    ) -> tuple[Tensor, Tensor, State]:
        """The next output's probabilities after each of `previous`, [groups, steps].

        They come in two parts that sum to 1: generating, [groups, steps, generable], and copying,
        [groups, steps, tokens].
        """
        copied = source.words.gather(1, (previous - self.generable).clamp(min=0))
        words = self.embedding(torch.where(previous < self.generable, previous, copied))
        # Not in See et al.: the decoder also reads the source where the previous word occurs
        # (Gu et al. 2016), which lets it copy a run of unknown words after little training.
        places = (previous[..., None] == source.outputs[:, None]).float()
        read = places @ source.states / places.sum(2, keepdim=True).clamp(min=1)
        hidden, state = self.decoder.run(torch.cat([self.dropout(words), read], 2), state)
        weights = self.attention(hidden) @ source.states.transpose(1, 2)
        weights = weights.masked_fill((source.words == PAD)[:, None], -torch.inf).softmax(2)
        both = self.dropout(torch.cat([hidden, weights @ source.states], 2))
        tied = self.embedding.weight[: self.generable]
        logits = nn.functional.linear(self.readout(both) * tied.shape[1] ** -0.25, tied, self.bias)
        generate = self.switch(both).sigmoid()
        return generate * logits.softmax(2), (1 - generate) * weights, state

    def losses(self, pairs: Sequence[Example]) -> dict[str, Tensor]:
        """Section 3.1: the negative log-likelihood of a summary token."""
        groups = [pair["edus"] for pair in pairs]
        rows = [
            [START, *self._outputs(pair["target"], self.tokens(group)), END]
            for pair, group in zip(pairs, groups, strict=True)
        ]
        sentences = self._padded([row[: self.settings.fuser.max_output + 2] for row in rows])
        source, state = self.encode(groups)
        generated, copied, _ = self(source, sentences[:, :-1], state)
        targets = sentences[:, 1:, None]
        known = targets < self.generable
        likelihood = generated.gather(2, targets * known) * known
        likelihood = likelihood + (copied * (targets == source.outputs[:, None])).sum(2, True)
        return {"loss": -likelihood[targets != PAD].clamp(min=1e-12).log().mean()}

    def digest(self) -> str:
        """Identifies what it has learned."""
        return weights_digest(self)

    def write(
        self, summaries: Sequence[Sequence[tuple[tuple[str, ...], ...]]], beam: int | None
    ) -> list[list[str]]:
        """A sentence for each group of each summary. A group that several have is decoded once."""
        distinct = list(dict.fromkeys(group for groups in summaries for group in groups))
        decoded = dict(zip(distinct, decode(self, distinct, beam or _BEAM), strict=True))
        written = []
        for groups in summaries:
            chosen = least_repetitive([decoded[group] for group in groups])
            pairs = zip(chosen, groups, strict=True)
            written.append([detokenised(*pair, self.vocabulary) for pair in pairs])
        return written
