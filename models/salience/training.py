"""The detectors' losses, and their training."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.examples import Example
from models.pretrained import locate
from models.run_folder import RunFolder
from models.salience.metrics import means, measure
from models.salience.settings import Settings
from models.salience.systems import BATCH, KIND, Detector, build, examples_for, score
from models.settings import flatten
from models.shards import Shards
from models.training import fit, mean_loss


def train_detector(
    settings: Settings, shards: Shards, folder: Path, cache: Path, device: str, overwrite: bool
) -> None:
    """Leaves the best detector in `folder`."""
    settings = dataclasses.replace(settings, encoder=locate(settings.encoder))
    run = RunFolder(folder, KIND, flatten(settings), {"shards": shards.digest()})
    with run.claimed(overwrite):
        if run.state.finished:
            return
        model = build(settings, shards, device)
        validation = examples_for(model, shards, "validation", cache)
        examples = examples_for(model, shards, "train", cache)

        def losses(batch: list[Example]) -> dict[str, Tensor]:
            return {"loss": batch_loss(model, batch)}

        def validate() -> dict[str, float]:
            found = means(measure(score(model, validation.batches(BATCH)), "lemma")["unique"])
            scores = {name: found[name] for name in ("NR@5", "P@1")}
            if settings.criterion != "loss":
                return scores
            torch.manual_seed(settings.seed)  # The same sample of negatives each time.
            return mean_loss(losses, validation, BATCH) | scores

        fit(model, losses, validate, examples, settings.schedule, settings.seed, run)


def batch_loss(model: Detector, examples: Sequence[Example]) -> Tensor:
    """Binary cross-entropy, or KCE's pairwise hinge, averaged within and then over documents.

    A unit is a mention, or else a lemma with the logit of its top mention. The label belongs to
    the lemma, and that is the logit which the unique metrics see.
    """
    device = next(model.parameters()).device
    units = [_units(example, model.settings) for example in examples]
    flat = np.concatenate(units)
    asked = torch.as_tensor(np.flatnonzero(flat >= 0), device=device)
    counts = [int((own >= 0).sum()) for own in units]
    losses = []
    for example, own, logits in zip(
        examples, units, model(examples, asked).split(counts), strict=True
    ):
        firsts, members = np.unique(own[own >= 0], return_inverse=True)
        tops = logits.new_zeros(len(firsts)).scatter_reduce(
            0, torch.as_tensor(members, device=device), logits, "amax", include_self=False
        )
        labels = torch.as_tensor(example["salient"][firsts], device=device)
        if model.settings.head == "kce":
            margins = (1 - tops[labels, None] + tops[~labels]).relu()
            losses.append(margins.sum() / max(margins.numel(), 1))
        else:
            losses.append(functional.binary_cross_entropy_with_logits(tops, labels.float()))
    return torch.stack(losses).mean()


def _units(example: Example, settings: Settings) -> NDArray[np.int64]:
    """Each mention's unit, as the position of its first mention, or -1 if it is not sampled."""
    units = example["lemma"] if settings.loss_unit == "lemma" else np.arange(example["size"])
    if not settings.balance:
        return units
    firsts = np.unique(units)
    negatives = firsts[~example["salient"][firsts]]
    dropped = negatives[torch.randperm(len(negatives)).numpy()][len(firsts) - len(negatives) :]
    return np.where(np.isin(units, dropped), -1, units)
