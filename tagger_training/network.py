"""The tagger's network. `SentenceEncoder` and `ArgumentScorer` each become an ONNX graph."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from schemas.errors import NewsmillError
from tagger_training.examples import FLAGS
from transforms.annotation.tagger.features import PAIR_ROWS, TOKEN_ROWS
from transforms.annotation.tagger.roles import LABELS, bio_constraints

STATE_SIZE = 256
FEATURE_SIZE = 96
_PAIR_SIZE = 160
_DROPOUT = 0.15


def gather(states: Tensor, indices: Tensor) -> Tensor:
    """Rows of [batch, steps, size] chosen by [batch, count]."""
    offsets = torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
    return nn.functional.embedding(indices + offsets, states.flatten(0, 1))


def feature_table(rows: int, size: int) -> nn.Embedding:
    """An embedding table whose rows are summed, and so start small."""
    table = nn.Embedding(rows, size)
    nn.init.normal_(table.weight, std=0.05)
    return table


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The tokenizer and the encoder with that name on the hub, or in that folder."""
    try:
        return AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(
            name, add_pooling_layer=False, attention_probs_dropout_prob=0.0
        )
    except (OSError, ValueError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise NewsmillError(f"Cannot load {name} as a BERT-style model: {cause}") from error


class Dropout(nn.Module):
    """Drops a feature for a whole sentence. On a CPU, a draw for every token costs far more."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return inputs
        return inputs * nn.functional.dropout(torch.ones_like(inputs[:, :1]), self.share)


class BiLstm(nn.Module):
    """A BiLSTM that ignores padding without packed sequences, which are slow on CPUs."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(inputs, outputs // 2, batch_first=True)
        self.backward = nn.LSTM(inputs, outputs // 2, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        steps = torch.arange(inputs.shape[1], device=inputs.device)[None]
        mirror = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
        backward = gather(self.backward(gather(inputs, mirror))[0], mirror)
        return torch.cat([self.onward(inputs)[0], backward], dim=-1)


class SentenceEncoder(nn.Module):
    """Reads each sentence once, and answers the questions that are asked of single tokens."""

    def __init__(self, pretrained: str) -> None:
        super().__init__()
        self.bert = load_pretrained(pretrained)[1]
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        self.size: int = self.bert.config.hidden_size
        self.features = feature_table(TOKEN_ROWS, FEATURE_SIZE)
        self.project = nn.Linear(self.size + FEATURE_SIZE, STATE_SIZE)
        self.context = BiLstm(STATE_SIZE, STATE_SIZE)
        self.trigger = nn.Sequential(
            nn.Linear(STATE_SIZE, 128), nn.ReLU(), nn.Linear(128, len(FLAGS) - 1)
        )
        self.edu_context = BiLstm(STATE_SIZE, 128)
        self.edu = nn.Linear(128, 1)
        self.dropout = nn.Dropout(_DROPOUT)

    def read_pieces(self, pieces: Tensor, piece_counts: Tensor) -> Tensor:
        """The last layer, [batch, pieces, size]."""
        padding = torch.arange(pieces.shape[1], device=pieces.device) >= piece_counts[:, None]
        mask = padding[:, None, None, :].float() * -1e4
        hidden: Tensor = self.bert.embeddings(pieces, token_type_ids=torch.zeros_like(pieces))
        for layer in self.bert.encoder.layer:
            hidden = layer(hidden, mask)
        return hidden

    def forward(
        self,
        pieces: Tensor,
        piece_counts: Tensor,
        first_pieces: Tensor,
        last_pieces: Tensor,
        features: Tensor,
        lengths: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each token's encoder vector, its state with the parse mixed in, and its flag logits."""
        hidden = self.read_pieces(pieces, piece_counts)
        vectors = (gather(hidden, first_pieces) + gather(hidden, last_pieces)) / 2
        joined = torch.cat([vectors, self.features(features).sum(dim=2)], dim=-1)
        states = self.project(self.dropout(joined))  # [batch, tokens, STATE_SIZE]
        states = self.dropout(states + self.context(states, lengths))
        edu = self.edu(self.dropout(self.edu_context(states, lengths)))
        return vectors, states, torch.cat([self.trigger(states), edu], dim=-1)


class ArgumentScorer(nn.Module):
    """Scores BIO labels for each predicate from the sentence's shared states, with a CRF."""

    first_penalties: Tensor
    pair_penalties: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.as_token = nn.Linear(STATE_SIZE, _PAIR_SIZE)
        self.as_anchor = nn.Linear(STATE_SIZE, _PAIR_SIZE)
        self.as_predicate = nn.Linear(STATE_SIZE, 3 * _PAIR_SIZE)
        self.features = feature_table(PAIR_ROWS, _PAIR_SIZE)
        self.lower = BiLstm(_PAIR_SIZE, 192)
        self.upper = BiLstm(192, 192)
        self.labels = nn.Linear(192, len(LABELS))
        self.dropout = Dropout(_DROPOUT)
        self.learned_transitions = nn.Parameter(torch.zeros(len(LABELS), len(LABELS)))
        first, pairs = map(torch.from_numpy, bio_constraints(LABELS))
        self.register_buffer("first_penalties", first, persistent=False)
        self.register_buffer("pair_penalties", pairs, persistent=False)

    def forward(
        self,
        states: Tensor,
        rows: Tensor,
        predicates: Tensor,
        features: Tensor,
        anchors: Tensor,
        lengths: Tensor,
    ) -> Tensor:
        """Label scores, [predicates, tokens, LABELS]."""
        scores: Tensor = self.labels(
            self.read(states, rows, predicates, features, anchors, lengths)
        )
        return scores

    def read(
        self,
        states: Tensor,
        rows: Tensor,
        predicates: Tensor,
        features: Tensor,
        anchors: Tensor,
        lengths: Tensor,
    ) -> Tensor:
        """Each token as it stands to each predicate, [predicates, tokens, size]."""
        offsets = rows[:, None] * states.shape[1]
        flat, take = states.flatten(0, 1), nn.functional.embedding
        steps = torch.arange(anchors.shape[1], device=anchors.device)
        token = take(offsets + steps, self.as_token(flat))
        anchor = take(offsets + anchors, self.as_anchor(flat))
        predicate = self.as_predicate(take(offsets + predicates[:, None], flat))
        shift, token_gate, anchor_gate = predicate.split(_PAIR_SIZE, dim=-1)
        pairs = token * 2 * token_gate.sigmoid() + anchor * anchor_gate.sigmoid() + shift / 2
        lower = self.dropout(self.lower(pairs + self.features(features).sum(dim=2), lengths))
        both: Tensor = lower + self.upper(lower, lengths)
        return both

    def transitions(self) -> Tensor:
        """Scores for [from, to] label pairs."""
        return self.learned_transitions + self.pair_penalties

    @torch.autocast("cpu", enabled=False)
    def loss(self, scores: Tensor, labels: Tensor, lengths: Tensor) -> Tensor:
        """The CRF's negative log-likelihood, summed over predicates."""
        live = torch.arange(labels.shape[1], device=labels.device) < lengths[:, None]
        transitions = self.transitions()
        gold = (scores.gather(2, labels[..., None])[..., 0] * live).sum()
        gold = gold + (transitions[labels[:, :-1], labels[:, 1:]] * live[:, 1:]).sum()
        factors, steps = transitions.exp(), scores.unbind(dim=1)
        totals = [steps[0] + self.first_penalties]
        for step in steps[1:]:
            peak = totals[-1].detach().amax(dim=1, keepdim=True)
            totals.append(((totals[-1] - peak).exp() @ factors + 1e-30).log() + peak + step)
        final = gather(torch.stack(totals, dim=1), lengths[:, None] - 1)
        return final.logsumexp(dim=-1).sum() - gold


class Network(nn.Module):
    """Everything that is trained together."""

    def __init__(self, pretrained: str, frames: int) -> None:
        super().__init__()
        self.encoder = SentenceEncoder(pretrained)
        self.arguments = ArgumentScorer()
        self.frames = nn.Embedding(frames, self.encoder.size)
