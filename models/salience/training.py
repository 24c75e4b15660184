"""The detectors' losses, and their training."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from models.common.examples import Example, Examples
from models.common.pretrained import locate
from models.common.run_folder import RunFolder, best_checkpoint
from models.common.settings import flatten
from models.common.shards import Shards
from models.common.training import fit, mean_loss
from models.salience.cee.network import Cee
from models.salience.cee.word_graph import WordGraph
from models.salience.detector import Detector
from models.salience.evaluation.metrics import means, measure
from models.salience.settings import WORD_GRAPH, CeeSettings, SalienceSettings
from models.salience.systems import (
    BATCH,
    KIND,
    Encoders,
    Network,
    build,
    check_shards,
    examples_for,
    score,
)

GRAPH_KIND = "salience word graph"


def train_detector(
    settings: SalienceSettings,
    shards: Shards,
    encoder: Encoders,
    folder: Path,
    cache: Path,
    device: str,
    overwrite: bool,
) -> None:
    """Leaves the best detector in `folder`."""
    settings = dataclasses.replace(settings, encoder=locate(settings.encoder))
    run = RunFolder(folder, KIND, flatten(settings), {"shards": shards.digest()})
    with run.claimed(overwrite):
        if run.state.finished:
            return
        check_shards(settings, shards)
        model = build(settings, encoder, device)
        run.data = {"encoder": model.cache_key()}
        validation = examples_for(model, shards, "validation", cache)
        examples = examples_for(model, shards, "train", cache)
        if isinstance(model, Cee) and model.graph:
            _pretrain(model.graph, model.settings, examples, validation, run, overwrite)

        def losses(batch: list[Example]) -> dict[str, Tensor]:
            return batch_losses(model, batch)

        def validate() -> dict[str, float]:
            found = means(measure(score(model, validation.batches(BATCH)), "lemma")["unique"])
            scores = {name: found[name] for name in ("NR@5", "P@1")}
            if settings.criterion != "loss":
                return scores
            torch.manual_seed(settings.seed)  # The same sample of negatives each time.
            return mean_loss(losses, validation, BATCH) | scores

        fit(model, losses, validate, examples, settings.schedule, settings.seed, run)


def _pretrain(
    graph: WordGraph,
    settings: CeeSettings,
    examples: Examples,
    validation: Examples,
    detector: RunFolder,
    overwrite: bool,
) -> None:
    """Trains the word graph in a folder inside the detector's, and gives it its best weights."""
    schedule = settings.graph.schedule
    if settings.schedule.max_steps and not schedule.max_steps:  # A trial run is short throughout.
        schedule = dataclasses.replace(schedule, max_steps=settings.schedule.max_steps)
    run = detector.inner(WORD_GRAPH, GRAPH_KIND)
    with run.claimed(overwrite):
        if not run.state.finished:
            validate = functools.partial(mean_loss, graph.losses, validation, BATCH)
            fit(graph, graph.losses, validate, examples, schedule, settings.seed, run)
    best_checkpoint(run.path, GRAPH_KIND).restore(graph)


def batch_losses(model: Network, examples: Sequence[Example]) -> dict[str, Tensor]:
    """Binary cross-entropy, or KCE's pairwise hinge, averaged within and then over documents."""
    if isinstance(model, Detector):
        return model.losses(examples)
    device = next(model.parameters()).device
    balance = isinstance(model.settings, CeeSettings) and model.settings.balance
    sampled = [_sample(example["salient"], balance) for example in examples]
    asked = torch.as_tensor(np.flatnonzero(np.concatenate(sampled)), device=device)
    each = model(examples, asked).split([int(own.sum()) for own in sampled])
    losses = []
    for example, own, logits in zip(examples, sampled, each, strict=True):
        labels = torch.as_tensor(example["salient"][own], device=device)
        if model.settings.head == "kce":
            margins = (1 - logits[labels, None] + logits[~labels]).relu()
            losses.append(margins.sum() / max(margins.numel(), 1))
        else:
            losses.append(functional.binary_cross_entropy_with_logits(logits, labels.float()))
    return {"loss": torch.stack(losses).mean()}


def _sample(salient: NDArray[np.bool_], balance: bool) -> NDArray[np.bool_]:
    """Which events count: all, or as in the authors' code, no more negatives than positives."""
    sampled = np.ones_like(salient)
    if balance:
        negatives = np.flatnonzero(~salient)
        sampled[negatives[torch.randperm(len(negatives)).numpy()][salient.sum() :]] = False
    return sampled
