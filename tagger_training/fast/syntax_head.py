"""Trains the head that gives sentence starts, tags, entities and a parse."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tagger_training.examples import UNKNOWN, in_calls, shuffled_batches
from tagger_training.export import export_graph
from tagger_training.fast.syntax_teacher import Passage
from tagger_training.fitting import fit, tensors
from tagger_training.network import BiLstm, Dropout, feature_table, gather
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.encoder import Encoder
from transforms.annotation.tagger.features import TOKEN_ROWS, Ids, spelling_features
from transforms.annotation.tagger.inputs import SYNTAX_SIZE as SIZE
from transforms.annotation.tagger.inputs import pad
from transforms.annotation.tagger.settings import TaggerSettings

_ARC_SIZE, _LABEL_SIZE, _REACH = 128, 96, 24
_EPOCHS, _RATE, _BATCH_TOKENS = 3, 3e-3, 900
_UNCASED_SHARE = 0.04  # Of runs, which are shown in lower case.
_OUTPUTS = ["states", "tags", "entities", "begins", "arcs", "deps"]


class SyntaxLesson(NamedTuple):
    """A run of tokens. `answers` holds each one's tag, entity, start of sentence, head and dep."""

    vectors: np.ndarray
    features: Ids
    answers: Ids


class SyntaxHead(nn.Module):
    """Two BiLSTMs, under an arc scorer after Dozat and Manning (2017)."""

    def __init__(self, inputs: int, names: TaggerSettings) -> None:
        super().__init__()
        self.project, self.features = nn.Linear(inputs, SIZE), feature_table(TOKEN_ROWS, SIZE)
        self.norm = nn.LayerNorm(SIZE)
        self.lower, self.upper = BiLstm(SIZE, SIZE), BiLstm(SIZE, SIZE)
        self.mix = nn.Sequential(nn.Linear(SIZE, SIZE), nn.ReLU())
        self._sizes = [len(names.tags), len(names.entities), 1, 1]
        self._sizes += [_ARC_SIZE, _ARC_SIZE, _LABEL_SIZE, _LABEL_SIZE]
        self.outputs = nn.Linear(2 * SIZE, sum(self._sizes))
        self.distances = feature_table(2 * _REACH + 1, 1)
        self.deps = nn.Linear(_LABEL_SIZE, len(names.deps))
        self.dropout = Dropout(0.1)

    def score(
        self, vectors: Tensor, features: Tensor, lengths: Tensor, heads: Tensor | None = None
    ) -> list[Tensor]:
        """`_OUTPUTS` as logits. Labels are those of arcs to `heads`, or else to the best heads."""
        tokens = self.norm(self.project(vectors) + 2 * self.features(features).sum(dim=2)) / 2
        tokens = self.dropout(tokens)
        states = tokens + self.lower(tokens, lengths)
        states = self.dropout(states / 2 + self.upper(states, lengths))
        outputs = self.outputs(torch.cat([states, self.mix(states)], dim=-1))
        tags, entities, begins, root, seeks, offers, below, above = outputs.split(self._sizes, -1)
        places = torch.arange(vectors.shape[1])
        apart = places[None] - places[:, None]
        arcs = seeks @ offers.transpose(1, 2) / 4  # [runs, token, head]
        arcs = arcs + 4 * self.distances(apart.clamp(-_REACH, _REACH) + _REACH)[..., 0]
        arcs = torch.where(apart == 0, 4 * root, arcs)
        arcs = arcs - 1e4 * (places >= lengths[:, None])[:, None]
        heads = (arcs - 1e4 * (apart == 0)).argmax(dim=-1) if heads is None else heads
        deps = self.deps((below + gather(above, heads)).relu())
        return [states, tags, entities, begins[..., 0], arcs, deps]

    def forward(self, vectors: Tensor, features: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """`_OUTPUTS`, with the tags and labels chosen."""
        states, tags, entities, begins, arcs, deps = self.score(vectors, features, lengths)
        return states, tags.argmax(dim=-1), entities, begins, arcs, deps.argmax(dim=-1)


def name_outputs(runs: Sequence[Passage], settings: TaggerSettings) -> TaggerSettings:
    """The settings, with the tags and labels that the teacher used."""
    sentences = list(itertools.chain.from_iterable(runs))
    labels = sorted({entity.label for sentence in sentences for entity in sentence.entities})
    return replace(
        settings,
        tags=tuple(sorted({tag for sentence in sentences for tag in sentence.tags})),
        deps=tuple(sorted({dep for sentence in sentences for dep in sentence.deps} - {"ROOT"})),
        entities=("O", *(f"{edge}-{label}" for label in labels for edge in "BI")),
    )


def _answers(run: Passage, names: TaggerSettings) -> Ids:
    parts, offset = [], 0
    for sentence in run:
        answers = np.zeros((len(sentence), 5), dtype=np.int64)
        answers[:, 0] = list(map(names.tags.index, sentence.tags))
        for entity in sentence.entities:
            answers[entity.start : entity.end, 1] = names.entities.index(f"I-{entity.label}")
            answers[entity.start, 1] = names.entities.index(f"B-{entity.label}")
        answers[0, 2] = 1 if offset else UNKNOWN
        answers[:, 3] = np.add(sentence.heads, offset)
        answers[:, 4] = [UNKNOWN if d == "ROOT" else names.deps.index(d) for d in sentence.deps]
        parts.append(answers)
        offset += len(sentence)
    return np.concatenate(parts)


def encode_runs(
    runs: Sequence[Passage], names: TaggerSettings, encoder: Encoder, seed: int
) -> list[SyntaxLesson]:
    """Runs the encoder, keeping its vectors in half precision."""
    rng, lessons = random.Random(seed), []
    for part in in_calls(runs):
        texts = [[word for sentence in run for word in sentence.words] for run in part]
        for run, words, vectors in zip(part, texts, encoder.read(texts), strict=True):
            shown = [word.lower() for word in words] if rng.random() < _UNCASED_SHARE else words
            features = spelling_features(shown, [at for sentence in run for at in sentence.starts])
            lessons.append(SyntaxLesson(vectors.astype(np.float16), features, _answers(run, names)))
    return lessons


def _inputs(lessons: Sequence[SyntaxLesson]) -> dict[str, Tensor]:
    vectors, features, _ = zip(*lessons, strict=True)
    lengths = np.array(list(map(len, vectors)))
    return tensors({"vectors": pad(vectors), "features": pad(features), "lengths": lengths})


def train_syntax_head(
    lessons: Sequence[SyntaxLesson], names: TaggerSettings, folder: Path, seed: int
) -> SyntaxHead:
    """Writes the head into the tagger's folder."""
    torch.manual_seed(seed)
    head = SyntaxHead(lessons[0].vectors.shape[1], names)

    def losses(batch: Sequence[int]) -> dict[str, Tensor]:
        chosen = [lessons[index] for index in batch]
        answers = torch.from_numpy(pad([lesson.answers for lesson in chosen], UNKNOWN))
        _, *logits = head.score(**_inputs(chosen), heads=answers[..., 3].clamp(min=0))
        logits[2] = torch.stack([torch.zeros_like(logits[2]), logits[2]], dim=-1)
        return {
            name: nn.functional.cross_entropy(
                own.flatten(0, 1), wanted.flatten(), ignore_index=UNKNOWN, reduction="sum"
            )
            * (4 if name == "begins" else 1)
            / _BATCH_TOKENS
            for name, own, wanted in zip(_OUTPUTS[1:], logits, answers.unbind(-1), strict=True)
        }

    rng, sizes = random.Random(seed), [len(lesson.answers) for lesson in lessons]
    plan = [b for _ in range(_EPOCHS) for b in shuffled_batches(sizes, _BATCH_TOKENS, rng)]
    fit(head, plan, losses, _RATE)
    export_graph(head, _inputs(lessons[:2]), _OUTPUTS, folder / files.SYNTAX)
    return head
