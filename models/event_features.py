"""The five scalar global features of Jindal et al. (2020), section 3.2, as model inputs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from schemas import Document, Manifest, NewsmillError
from schemas.feature_means import SCALAR_FEATURES

FEATURES = ("frame", *SCALAR_FEATURES)
_LOCATIONS = 11  # Shards cap a location at 10.


def raw_features(document: Document) -> NDArray[np.float32]:
    """[events, 5], in the order of `SCALAR_FEATURES`."""
    rows = [[getattr(event, name) or 0 for name in SCALAR_FEATURES] for event in document.events]
    return np.array(rows, np.float32).reshape(-1, len(SCALAR_FEATURES))


def scaled_features(
    raw: NDArray[np.float32], features: Sequence[str], scaling: str
) -> NDArray[np.float32]:
    """The chosen features of one document's events, as [events, width].

    `authors` follows the paper's code: one number each, with two counts divided by the number of
    events. `expanded` gives a location as one-hot, and a count as its logarithm, its share of
    the document's largest, and the share of events that have more.
    """
    columns: list[NDArray[np.floating]] = [raw[:, :0]]
    for name, values in zip(SCALAR_FEATURES, raw.T, strict=True):
        if name not in features:
            continue
        if scaling == "authors" or name == "named_argument":
            relative = name in ("trigger_frequency", "parent_score")
            columns.append(values / len(raw) if relative else values)
        elif name == "sentence_location":
            columns += [np.eye(_LOCATIONS)[values.astype(int)], 1 - values / 5]
        else:
            above = len(raw) - np.searchsorted(np.sort(values), values, "right")
            columns += [np.log1p(values), values / values.max(initial=1), above / max(len(raw), 1)]
    return np.column_stack(columns).astype(np.float32)


def feature_width(features: Sequence[str], scaling: str) -> int:
    """The number of columns that `scaled_features` gives."""
    blank = np.zeros((1, len(SCALAR_FEATURES)), np.float32)
    return int(scaled_features(blank, features, scaling).shape[1])


def has_parent_scores(manifest: Manifest) -> bool:
    """Whether a dataset was made without `--skip parents`."""
    return "parents" not in manifest.settings.get("skip", [])


def check_features(features: Sequence[str], manifest: Manifest, path: str) -> None:
    """Refuses to let a model read zeros where it expects parent scores."""
    if "parent_score" in features and not has_parent_scores(manifest):
        others = " ".join(name for name in features if name != "parent_score")
        raise NewsmillError(
            f"{path} was made with --skip parents, but the model uses parent scores. Train one "
            f"with --features {others}"
        )
