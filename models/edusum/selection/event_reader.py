"""What the event-aware pointer adds. It is in neither paper."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from models.common.event_features import feature_width, scaled_features
from models.common.examples import Example
from models.edusum.inputs import ARGUMENT_WIDTH
from models.edusum.settings import PointerSettings
from models.edusum.vocabulary import Vocabulary

_FRAME_SIZE = 16


class EventReader(nn.Module):
    """Encodes events from their triggers, frames, arguments and features, never from labels."""

    def __init__(self, settings: PointerSettings, vocabulary: Vocabulary, word_size: int) -> None:
        super().__init__()
        self._vocabulary, self._features = vocabulary, settings.features
        size = settings.hidden_size
        self.size = size + 1
        self.frames = nn.Embedding(len(vocabulary.stored["frames"]) + 1, _FRAME_SIZE)
        nn.init.normal_(self.frames.weight, std=0.1)
        self.lemmas = nn.Linear(word_size, _FRAME_SIZE, bias=False)
        nn.init.normal_(self.lemmas.weight, std=0.02)
        width = 2 * _FRAME_SIZE + ARGUMENT_WIDTH + feature_width(self._features, "expanded")
        self.mix = nn.Sequential(nn.Linear(width, size), nn.ReLU())
        self.classifier = nn.Sequential(nn.Linear(3 * size, size), nn.ReLU(), nn.Linear(size, 1))

    def forward(
        self, examples: Sequence[Example], counts: Sequence[int], triggers: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The events in each document's first `counts` EDUs, and their EDUs' batch-wide numbers."""
        frames: list[int] = []
        scalars, owners, offset = [], [], 0
        for example, count in zip(examples, counts, strict=True):
            seen = events_within(example, count)
            names = example["event_frames"][:seen] if "frame" in self._features else [None] * seen
            frames += map(self._vocabulary.frame_id, names)
            scaled = scaled_features(example["event_features"], self._features, "expanded")
            scalars.append(np.hstack([scaled, example["event_arguments"]])[:seen])
            owners.append(example["event_edu"][:seen] + offset)
            offset += count
        device = self.frames.weight.device
        parts = [
            self.lemmas(triggers),
            self.frames(torch.tensor(frames, dtype=torch.long, device=device)),
            torch.as_tensor(np.concatenate(scalars), device=device),
        ]
        return self.mix(torch.cat(parts, 1)), torch.as_tensor(np.concatenate(owners), device=device)

    def pool(self, events: Tensor, owners: Tensor, edus: int) -> Tensor:
        """[EDUs, size]: the maximum over each EDU's events, and how many it has."""
        tops = events.new_zeros(edus, events.shape[1]).scatter_reduce(
            0, owners[:, None].expand_as(events), events, "amax"
        )
        return torch.cat([tops, owners.bincount(minlength=edus).log1p()[:, None]], 1)

    def salience(self, events: Tensor, contexts: Tensor) -> Tensor:
        """The auxiliary task's logits. It reads the BiLSTM's states, and so shapes them."""
        logits: Tensor = self.classifier(torch.cat([events, contexts], 1))
        return logits[:, 0]


def events_within(example: Example, edus: int) -> int:
    """How many events lie in a document's first EDUs."""
    return int(np.searchsorted(example["event_edu"], edus))


def salience_loss(logits: Tensor, examples: Sequence[Example], edus: int) -> Tensor:
    """Mean binary cross-entropy, or 0 if there are no events."""
    labels = np.concatenate([e["salient"][: events_within(e, edus)] for e in examples])
    targets = torch.as_tensor(labels, device=logits.device)
    total = nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
    return total / max(len(labels), 1)
