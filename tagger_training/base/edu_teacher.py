"""A segmenter too slow to ship, which labels plain sentences for the EDU head to learn from."""

import logging
import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from tagger_training import gold
from tagger_training.examples import UNKNOWN, shuffled_batches
from tagger_training.network import BiLstm, feature_table, gather, load_pretrained
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.features import TOKEN_ROWS, Ids, token_features
from transforms.annotation.tagger.inputs import batches, pad
from transforms.annotation.tagger.roles import Floats

_LAYERS, _FROZEN_SHARE = 9, 1 / 3  # Syntax is in the middle layers.
_SIZE = 192
_BATCH_TOKENS = 320
_ENCODER_RATE, _HEAD_RATE = 8e-5, 1.5e-3

logger = logging.getLogger(__name__)


class Teacher(nn.Module):
    """A pretrained encoder and the parse, under a BiLSTM."""

    def __init__(self, pretrained: str) -> None:
        super().__init__()
        self.tokenizer, self.bert = load_pretrained(pretrained)
        layers = self.bert.encoder.layer = self.bert.encoder.layer[:_LAYERS]
        for part in (self.bert.embeddings, *layers[: int(len(layers) * _FROZEN_SHARE)]):
            part.requires_grad_(False)
        self.project = nn.Linear(self.bert.config.hidden_size, _SIZE)
        self.features = feature_table(TOKEN_ROWS, _SIZE)
        self.context = BiLstm(_SIZE, _SIZE)
        self.output = nn.Linear(_SIZE, 1)

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        """Logits that a token begins an EDU, [sentences, tokens]."""
        texts = [gold.spaced_text(sentence.words, sentence.starts) for sentence in sentences]
        inputs = self.tokenizer(
            texts, padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt"
        )
        ends = np.maximum.accumulate(inputs.pop("offset_mapping")[..., 1].numpy(), axis=1)
        firsts = [
            np.searchsorted(own, np.array(sentence.starts) - sentence.starts[0], "right")
            for own, sentence in zip(ends, sentences, strict=True)
        ]
        features = pad(list(map(token_features, sentences)))
        pieces, rows, lengths = (
            torch.as_tensor(values, device=self.bert.device)
            for values in (pad(firsts).clip(max=ends.shape[1] - 1), features, [*map(len, firsts)])
        )
        vectors = gather(self.bert(**inputs.to(self.bert.device)).last_hidden_state, pieces)
        states = self.project(vectors) + self.features(rows).sum(dim=2)
        logits: Tensor = self.output(states + self.context(states, lengths))
        return logits[..., 0]

    @torch.no_grad()
    def label(self, sentences: Sequence[Sentence]) -> list[Floats]:
        """Each sentence's logits."""
        self.eval()
        sizes = list(map(len, sentences))
        found: dict[int, Floats] = {}
        for batch in batches(np.argsort(sizes, kind="stable").tolist(), sizes, _BATCH_TOKENS):
            logits = self([sentences[index] for index in batch]).cpu().numpy()
            found |= {index: row[: sizes[index]] for index, row in zip(batch, logits, strict=True)}
        return [found[index] for index in range(len(sentences))]


def train_teacher(
    teacher: Teacher, sentences: Sequence[Sentence], labels: Sequence[Ids], epochs: int, seed: int
) -> None:
    """Fine-tunes on gold labels of 0, 1 and `UNKNOWN`."""
    rng, sizes = random.Random(seed), list(map(len, sentences))
    plan = [batch for _ in range(epochs) for batch in shuffled_batches(sizes, _BATCH_TOKENS, rng)]
    head = [p for name, p in teacher.named_parameters() if not name.startswith("bert.")]
    groups = [
        {"params": [p for p in teacher.bert.parameters() if p.requires_grad], "lr": _ENCODER_RATE},
        {"params": head, "lr": _HEAD_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) * 15 / len(plan), 1 - step / len(plan))
    )
    teacher.train()
    for step, batch in enumerate(plan, 1):
        logits = teacher([sentences[index] for index in batch])
        targets = logits.new_tensor(pad([labels[index] for index in batch], UNKNOWN))
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, targets.clamp(min=0), (targets != UNKNOWN).float(), reduction="sum"
        )
        optimiser.zero_grad()
        loss.div(_BATCH_TOKENS).backward()
        nn.utils.clip_grad_norm_(teacher.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        if step % 100 == 0:
            logger.info("Teacher: step %d of %d, loss %.1f", step, len(plan), loss.item())
