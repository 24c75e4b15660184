"""Trains the EDU head on the frozen, exported encoder, to give the teacher's logits.

GUM is small, and joint training learns it by heart. A larger model generalises better from it,
and passes that on through sentences of other corpora.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tagger_training.examples import in_calls, shuffled_batches
from tagger_training.export import export_graph
from tagger_training.network import BiLstm, Dropout, feature_table
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.features import TOKEN_ROWS
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.tagger import Tagger

_SIZE, _LSTM_SIZE, _DROPOUT = 96, 128, 0.15
_EPOCHS, _MIN_STEPS, _RATE, _BATCH_TOKENS = 5, 100, 2e-3, 800
_TEMPERATURE = 2  # Softens the teacher's logits, whose doubts are most of the lesson.


class Lesson(NamedTuple):
    """A window as the head reads it, with the teacher's logits."""

    vectors: Tensor
    states: Tensor
    features: Tensor
    logits: Tensor


class EduHead(nn.Module):
    """Two BiLSTMs over the encoder's outputs and the parse."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.project, self.features = nn.Linear(inputs, _SIZE), feature_table(TOKEN_ROWS, _SIZE)
        self.lower, self.upper = BiLstm(_SIZE, _LSTM_SIZE), BiLstm(_LSTM_SIZE, _LSTM_SIZE)
        self.output = nn.Sequential(nn.Linear(_SIZE + _LSTM_SIZE, 64), nn.ReLU(), nn.Linear(64, 1))
        self.dropout = Dropout(_DROPOUT)

    def forward(self, vectors: Tensor, states: Tensor, features: Tensor, lengths: Tensor) -> Tensor:
        """Logits that a token begins an EDU, [windows, tokens]."""
        tokens = self.dropout(self.project(torch.cat([vectors, states], dim=-1))) / 2
        tokens = tokens + self.features(features).sum(dim=2) / 2
        lower = self.dropout(self.lower(tokens, lengths))
        both = torch.cat([lower + self.upper(lower, lengths), tokens], dim=-1)
        logits: Tensor = self.output(both)[..., 0] * _TEMPERATURE
        return logits


def encode_lessons(
    sentences: Sequence[Sentence], logits: Sequence[Floats], tagger: Tagger
) -> list[Lesson]:
    """Runs the encoder over the sentences, keeping its outputs in half precision."""
    lessons = []
    for part, taught in zip(in_calls(sentences), in_calls(logits), strict=True):
        for read in tagger.read(part):
            for row, (number, window) in enumerate(zip(read.numbers, read.windows, strict=True)):
                size = len(window.sentence)
                parts = (
                    read.vectors[row, :size].astype(np.float16),
                    read.states[row, :size].astype(np.float16),
                    read.inputs["features"][row, :size],
                    taught[number][window.offset :][:size],
                )
                lessons.append(Lesson(*map(torch.tensor, parts)))
    return lessons


def _inputs(lessons: Sequence[Lesson]) -> tuple[dict[str, Tensor], Tensor]:
    vectors, states, features, logits = (
        pad_sequence(list(parts), batch_first=True) for parts in zip(*lessons, strict=True)
    )
    lengths = torch.tensor([len(lesson.logits) for lesson in lessons])
    outputs = {"vectors": vectors.float(), "states": states.float()}
    return outputs | {"features": features, "lengths": lengths}, logits


def train_edu_head(lessons: Sequence[Lesson], folder: Path, seed: int) -> None:
    """Writes the head into the tagger's folder."""
    torch.manual_seed(seed)
    rng, sizes = random.Random(seed), [len(lesson.logits) for lesson in lessons]
    plan = [b for _ in range(_EPOCHS) for b in shuffled_batches(sizes, _BATCH_TOKENS, rng)]
    plan *= -(-_MIN_STEPS // len(plan))
    head = EduHead(lessons[0].vectors.shape[1] + lessons[0].states.shape[1])
    optimiser = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(plan))
    for batch in plan:
        inputs, wanted = _inputs([lessons[index] for index in batch])
        places = torch.arange(wanted.shape[1])
        asked = (places > 0) & (places < inputs["lengths"][:, None])  # The first always begins one.
        loss = nn.functional.binary_cross_entropy_with_logits(
            head(**inputs)[asked] / _TEMPERATURE,
            (wanted[asked] / _TEMPERATURE).sigmoid(),
            reduction="sum",
        )
        optimiser.zero_grad()
        loss.div(_BATCH_TOKENS).backward()
        optimiser.step()
        schedule.step()
    export_graph(head.eval(), _inputs(lessons[:2])[0], ["logits"], folder / files.FORMAT_1_EDUS)
