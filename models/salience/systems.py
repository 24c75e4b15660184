"""The trained detectors and the two untrained baselines, as sources of scores."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from models.common.command import bundled_folder
from models.common.event_features import FEATURES, check_features
from models.common.examples import Example, Examples
from models.common.run_folder import best_checkpoint
from models.common.settings import updated
from models.common.shards import Shards
from models.common.summary_encoder import SummaryEncoder
from models.salience.cee.network import Cee
from models.salience.detector import Detector
from models.salience.kce import Kce
from models.salience.mentions import labelled
from models.salience.settings import WORD_GRAPH, CeeSettings, SalienceSettings
from schemas import NewsmillError

KIND = "salience"
BATCH = 16
Network = Detector | Cee | Kce
Scored = Iterator[tuple[Example, NDArray[Any]]]
Encoders = Callable[[str], SummaryEncoder]  # Gives the encoder of a name.


def encoders(device: str, cache: Path, read_only: bool = False) -> Encoders:
    """Loads an encoder when it is first needed, and only then."""
    return functools.cache(lambda name: SummaryEncoder(name, device, cache, read_only))


def build(settings: SalienceSettings, encoder: Encoders, device: str) -> Network:
    """An untrained network."""
    torch.manual_seed(settings.seed)
    model: Network
    if settings.head == "kce":
        model = Kce(settings)
    elif isinstance(settings, CeeSettings):
        model = Cee(settings)
    else:
        if not settings.hidden_size:
            raise NewsmillError("--hidden_size 0 is for --preset cpu or paper.")
        frozen = encoder(settings.encoder)
        torch.manual_seed(settings.seed)  # Loading an encoder may have drawn numbers.
        model = Detector(settings, frozen)
    return model.to(device).eval()


def check_shards(settings: SalienceSettings, shards: Shards) -> None:
    """Refuses shards that lack one of the system's features."""
    if settings.head != "kce":
        check_features(settings.features, shards.manifest, shards.path)


def load(run: Path, encoder: Encoders, device: str) -> Network:
    """A run's best network."""
    checkpoint = best_checkpoint(run, KIND)
    preset = CeeSettings() if "fine_tune" in checkpoint.settings else SalienceSettings()
    model = build(updated(preset, checkpoint.settings), encoder, device)
    if checkpoint.data["encoder"] != model.cache_key():
        raise NewsmillError(f"{model.settings.encoder} has changed since {run} was trained on it.")
    checkpoint.restore(model)
    return model


def load_bundled(encoder: SummaryEncoder) -> Network:
    """The shipped detector, on an encoder that a summariser may share."""
    return load(bundled_folder(KIND), lambda _: encoder, encoder.device)


def system_name(settings: SalienceSettings) -> str:
    """As the paper's tables have it."""
    if settings.head == "kce":
        return "KCE"
    missing = [f"-{feature}" for feature in FEATURES if feature not in settings.features]
    without = "-GF" if len(missing) == len(FEATURES) else ", ".join(missing)
    name = f"CEE-{settings.head.upper()}" + (f"({without})" if missing else "")
    return name + "+WG" * (WORD_GRAPH in settings.features)


def examples_for(model: Network, shards: Shards, split: str, cache: Path) -> Examples:
    """The documents of a split that have a salient event."""
    examples = Examples(shards, split, labelled(model.cache_key(), model.example), cache)
    if isinstance(model, Detector):
        model.encoder.fill(examples, split)
    return examples


def score(model: Network, batches: Iterable[Sequence[Example]]) -> Scored:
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
