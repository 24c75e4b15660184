"""The trained detectors and the two untrained baselines, as sources of scores."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from models.common.event_features import FEATURES, check_features
from models.common.examples import Example, Examples
from models.common.run_folder import best_checkpoint
from models.common.settings import updated
from models.common.shards import Shards
from models.salience.cee import Cee
from models.salience.kce import Kce
from models.salience.mentions import labelled
from models.salience.settings import WORD_GRAPH, CeeSettings
from schemas import NewsmillError

KIND = "salience"
BATCH = 16
Detector = Cee | Kce
Scored = Iterator[tuple[Example, NDArray[Any]]]


def build(settings: CeeSettings, shards: Shards, device: str) -> Detector:
    """An untrained detector, once it is known that the shards have its features."""
    if settings.head != "kce":
        check_features(settings.features, shards.manifest, shards.path)
    torch.manual_seed(settings.seed)
    model = Kce(settings) if settings.head == "kce" else Cee(settings)
    return model.to(device).eval()


def load(run: Path, shards: Shards, device: str) -> Detector:
    """A run's best detector."""
    checkpoint = best_checkpoint(run, KIND)
    model = build(updated(CeeSettings(), checkpoint.settings), shards, device)
    if checkpoint.data["encoder"] != model.cache_key():
        raise NewsmillError(f"{model.settings.encoder} has changed since {run} was trained on it.")
    checkpoint.restore(model)
    return model


def system_name(settings: CeeSettings) -> str:
    """As the paper's tables have it."""
    if settings.head == "kce":
        return "KCE"
    missing = [f"-{feature}" for feature in FEATURES if feature not in settings.features]
    without = "-GF" if len(missing) == len(FEATURES) else ", ".join(missing)
    name = f"CEE-{settings.head.upper()}" + (f"({without})" if missing else "")
    return name + "+WG" * (WORD_GRAPH in settings.features)


def examples_for(model: Detector, shards: Shards, split: str, cache: Path) -> Examples:
    """The documents of a split that have a salient event."""
    return Examples(shards, split, labelled(model.cache_key(), model.example), cache)


def score(model: Detector, batches: Iterable[Sequence[Example]]) -> Scored:
    """Each example with its events' logits."""
    device = next(model.parameters()).device
    for batch in filter(None, batches):
        ends = np.cumsum([example["size"] for example in batch])
        with torch.no_grad():
            logits = model(batch, torch.arange(int(ends[-1]), device=device))
        yield from zip(batch, np.split(logits.cpu().numpy(), ends[:-1]), strict=True)


def baselines(examples: Examples) -> dict[str, Scored]:
    """Section 4.4: the first events, and those whose lemma the document uses most."""
    return {
        "LOCATION": ((example, -np.arange(example["size"])) for example in examples),
        "FREQUENCY": ((example, example["features"][:, 1]) for example in examples),
    }
