"""Refits the frame classifier on the frozen, exported encoder, with all the lexicon's examples."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, nn

from tagger_training import gold
from tagger_training.examples import SENTENCES_A_CALL
from tagger_training.framenet import FrameChoice, exemplar_choices, frame_names, fulltext_choices
from transforms.annotation.parsing import Parser
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.frames import sense_rows
from transforms.annotation.tagger.inputs import pad
from transforms.annotation.tagger.lexicon import Lexicon, log_prior
from transforms.annotation.tagger.tagger import Tagger

EPOCHS, RATE, DROPOUT = 4, 5e-3, 0.4
_BATCH = 256


class Targets(NamedTuple):
    """Ambiguous targets, padded to the most senses that any has."""

    vectors: Tensor  # [targets, size]
    senses: Tensor  # [targets, senses]: rows of the head.
    priors: Tensor  # [targets, senses]
    answers: Tensor  # [targets]


def encode_targets(
    examples: Sequence[tuple[Sentence, list[FrameChoice]]], lexicon: Lexicon, tagger: Tagger
) -> Targets:
    """Runs the encoder over the examples' sentences."""
    rows, vectors = sense_rows(lexicon), []
    for first in range(0, len(examples), SENTENCES_A_CALL):
        sentences, choices = zip(*examples[first : first + SENTENCES_A_CALL], strict=True)
        triggers = [{choice.token for choice in group} for group in choices]
        taggings = tagger.tag(sentences, triggers=triggers, find_arguments=False)
        for group, tagging in zip(choices, taggings, strict=True):
            by_token = {predicate.token: predicate.vector for predicate in tagging.predicates}
            vectors += [by_token[choice.token] for choice in group]
    flat = [choice for _, group in examples for choice in group]
    senses = pad([np.arange(rows[choice.unit].start, rows[choice.unit].stop) for choice in flat])
    priors = np.full(senses.shape, -1e4, dtype=np.float32)
    for prior, choice in zip(priors, flat, strict=True):
        prior[: len(choice.prior)] = choice.prior
    answers = np.array([choice.answer for choice in flat])
    return Targets(*map(torch.from_numpy, (np.array(vectors), senses, priors, answers)))


def read_targets(folder: Path, lexicon: Lexicon, parser: Parser, tagger: Tagger) -> list[Targets]:
    """The training targets and the dev targets."""
    train, dev = (gold.gold_records(folder, "frames", split) for split in ("train", "dev"))
    examples = [
        *fulltext_choices([record for record in train if "doc" in record], lexicon, parser),
        *exemplar_choices([record for record in train if "doc" not in record], lexicon),
    ]
    held_out = [
        (sentence, [choice._replace(prior=log_prior(lexicon[choice.unit])) for choice in choices])
        for sentence, choices in fulltext_choices(dev, lexicon, parser)
    ]
    return [encode_targets(part, lexicon, tagger) for part in (examples, held_out)]


def fit(train: Targets, lexicon: Lexicon, frame_vectors: Tensor) -> Tensor:
    """A weight vector for each sense: its frame's, from joint training, plus its own share."""
    torch.manual_seed(0)
    index = {name: number for number, name in enumerate(frame_names(lexicon))}
    frames = torch.tensor([index[s.frame] for unit in sense_rows(lexicon) for s in lexicon[unit]])
    shared = nn.Parameter(frame_vectors.clone())
    own = nn.Parameter(torch.zeros(len(frames), shared.shape[1]))
    optimiser = torch.optim.Adam([shared, own], lr=RATE, fused=True)
    steps = EPOCHS * -(-len(train.answers) // _BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(train.answers)).split(_BATCH):
            weights = nn.functional.embedding(train.senses[batch], shared[frames] + own)
            vectors = nn.functional.dropout(train.vectors[batch], DROPOUT)
            scores = (weights @ vectors[:, :, None])[..., 0] + train.priors[batch]
            optimiser.zero_grad()
            nn.functional.cross_entropy(scores, train.answers[batch]).backward()
            optimiser.step()
            schedule.step()
    return (shared[frames] + own).detach()


def accuracy(targets: Targets, weights: Tensor, prior_weight: float) -> float:
    """The share of targets whose sense scores highest."""
    scores = (weights[targets.senses] @ targets.vectors[:, :, None])[..., 0]
    chosen = (scores + prior_weight * targets.priors).argmax(dim=1)
    return float((chosen == targets.answers).float().mean())


def write_frame_head(folder: Path, lexicon: Lexicon, weights: Tensor, prior_weight: float) -> None:
    """Writes the lexicon, and the head in int8 with each sense's prior as its bias."""
    scales = weights.abs().amax(dim=1).clamp(min=1e-6) / 127
    priors = np.concatenate([log_prior(lexicon[unit]) for unit in sense_rows(lexicon)])
    head = {
        "weights": (weights / scales[:, None]).round().to(torch.int8).numpy(),
        "scales": scales.numpy(),
        "biases": (prior_weight * priors).astype(np.float32),
    }
    (folder / files.FRAMES).write_bytes(safetensors.numpy.save(head))
    (folder / files.LEXICON).write_bytes(gzip.compress(json.dumps(lexicon).encode(), mtime=0))


def train_frame_head(
    gold_folder: Path, folder: Path, lexicon: Lexicon, frame_vectors: Tensor
) -> None:
    """Writes the head into the tagger's folder, trusting the prior as far as is best on dev."""
    train, dev = read_targets(gold_folder, lexicon, Parser(), Tagger(str(folder)))
    weights = fit(train, lexicon, frame_vectors)
    prior_weight = max((1, 1.25, 1.5, 2), key=lambda w: accuracy(dev, weights, w))
    write_frame_head(folder, lexicon, weights, prior_weight)
