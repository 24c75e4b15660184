"""Trains the frame head on the frozen encoder, from labelled news and FrameNet together."""

import gzip
import json
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tagger_training.calibration import fit_temperature
from tagger_training.export import export_graph
from tagger_training.fast.frame_lessons import (
    FrameLesson,
    Target,
    count_news,
    framenet_lessons,
    news_lessons,
)
from tagger_training.fitting import fit, tensors
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.frames import UNIT_FEATURES, UNITS, frame_inputs, frame_numbers
from transforms.annotation.tagger.lexicon import Lexicon

_SIZE, _DROPOUT = 384, 0.3
_EPOCHS, _RATE, _DECAY, _BATCH = 6, 2e-3, 0.1, 256
_CONTEXT_WEIGHT = 0.5  # Of the loss on the context's score alone, which rare words depend on.


class FrameHead(nn.Module):
    """A score for every frame from the context, plus one for each that the lexicon offers."""

    centre: Tensor
    scale: Tensor

    def __init__(self, contexts: Tensor, frames: int) -> None:
        super().__init__()
        self.register_buffer("centre", contexts.mean(dim=0))
        self.register_buffer("scale", 0.5 / (contexts.std(dim=0) + 0.1))
        self.linear = nn.Linear(contexts.shape[1], _SIZE)
        self.bent = nn.Sequential(nn.GELU(), nn.Linear(_SIZE, _SIZE))
        self.frames = nn.Linear(_SIZE, frames)
        self.senses = nn.Sequential(
            nn.Linear(UNITS * UNIT_FEATURES + 1, 64), nn.ReLU(), nn.Linear(64, 1)
        )
        self.dropout = nn.Dropout(_DROPOUT)

    def score(self, contexts: Tensor, frames: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """[events, frames] logits: from the context alone, and with the lexicon."""
        hidden = self.linear(self.dropout((contexts - self.centre) * self.scale))
        alone = self.frames(self.dropout(hidden + self.bent(hidden)))
        is_none = (torch.arange(frames.shape[1]) == 0).float().expand(frames.shape)
        bonus = 4 * self.senses(torch.cat([features, is_none[..., None]], dim=-1))[..., 0]
        return alone, (alone * 0.7).scatter_add(1, frames.clamp(min=0), bonus * (frames >= 0))

    def forward(self, contexts: Tensor, frames: Tensor, features: Tensor) -> Tensor:
        return self.score(contexts, frames, features)[1]


def lesson_inputs(lessons: Sequence[FrameLesson]) -> dict[str, Tensor]:
    """The head's arguments."""
    return tensors(frame_inputs([e.context for e in lessons], [e.senses for e in lessons]))


def _losses(head: FrameHead, lessons: Sequence[FrameLesson]) -> dict[str, Tensor]:
    alone, both = head.score(**lesson_inputs(lessons))
    wrong, barred = np.full((2, *alone.shape), -1e4, dtype=np.float32)
    for row, lesson in enumerate(lessons):
        wrong[row, lesson.answers] = 0
        barred[row, lesson.options or slice(None)] = 0

    def loss(logits: Tensor) -> Tensor:
        """Either answer will do."""
        return (logits.logsumexp(1) - (logits + torch.from_numpy(wrong)).logsumexp(1)).mean()

    # The senses of FrameNet's examples are not in their natural shares, so these teach no prior.
    exemplars = torch.tensor([lesson.is_exemplar for lesson in lessons])[:, None]
    chosen = torch.where(exemplars, alone, both) + torch.from_numpy(barred)
    return {"frames": loss(chosen), "context": _CONTEXT_WEIGHT * loss(alone)}


def fit_frame_head(
    news: Sequence[FrameLesson], framenet: Sequence[FrameLesson], frames: int, seed: int
) -> FrameHead:
    """An epoch sees all the news and running text, and a third of the examples."""
    torch.manual_seed(seed)
    rng, plan = random.Random(seed), []
    head = FrameHead(torch.tensor(np.stack([lesson.context for lesson in news])).float(), frames)
    for number in range(_EPOCHS):
        epoch = [
            *news,
            *(e for i, e in enumerate(framenet) if not e.is_exemplar or i % 3 == number % 3),
        ]
        rng.shuffle(epoch)
        plan += [epoch[first : first + _BATCH] for first in range(0, len(epoch), _BATCH)]
    fit(head, plan, lambda batch: _losses(head, batch), _RATE, _DECAY)
    return head


def train_frame_head(
    news: Sequence[Target],
    framenet: Sequence[Target],
    dev: Sequence[Target],
    lexicon: Lexicon,
    folder: Path,
    seed: int,
) -> float:
    """Writes the head, and the lexicon with the news' counts. Returns its temperature on `dev`."""
    lexicon = count_news(lexicon, news)
    numbers = frame_numbers(lexicon)
    lessons = news_lessons(news, lexicon, numbers)
    head = fit_frame_head(lessons, framenet_lessons(framenet, lexicon, numbers), len(numbers), seed)
    export_graph(head, lesson_inputs(lessons[:2]), ["scores"], folder / files.FRAMES)
    content = json.dumps(lexicon, separators=(",", ":")).encode()
    (folder / files.LEXICON).write_bytes(gzip.compress(content, mtime=0))
    if not (held_out := news_lessons(dev, lexicon, numbers, counted=False)):
        return 1
    with torch.no_grad():
        scores = head(**lesson_inputs(held_out)).numpy()
    chosen = zip(scores.argmax(axis=1), held_out, strict=True)
    return fit_temperature(scores, [frame in lesson.answers for frame, lesson in chosen])
