"""The five scalar global features of Jindal et al. (2020), section 3.2, as model inputs."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from schemas import Document, Manifest, NewsmillError
from schemas.feature_means import SCALAR_FEATURES

FEATURES = ("frame", *SCALAR_FEATURES)
_RAW_WIDTH = len(SCALAR_FEATURES) + 2
_LOCATIONS = 11  # Shards cap a location at 10.
_HALF_WEIGHT_TOKENS = 100
_GAIN = 3  # A few scalars compete with hundreds of encoder outputs for the first layer.


def earliness(places: NDArray[np.int64]) -> NDArray[np.float64]:
    """A weight for each token position, which falls from 1."""
    return 1 / (1 + places / _HALF_WEIGHT_TOKENS)


def raw_features(document: Document) -> NDArray[np.float32]:
    """[events, 7]: `SCALAR_FEATURES`, and then two more views of location.

    The paper's is "the first location" of an event, while shards store each mention's own. So
    these are the first token with the event's lemma, and a count of such tokens that weighs
    early ones more.
    """
    places = defaultdict(list)
    for place, lemma in enumerate(document.lemmas):
        places[lemma.lower()].append(place)
    rows = []
    for event in document.events:
        own = places[event.lemma] or [event.trigger.start]
        weighted = earliness(np.array(own)).sum()
        rows.append([*(getattr(event, name) or 0 for name in SCALAR_FEATURES), own[0], weighted])
    return np.array(rows, np.float32).reshape(-1, _RAW_WIDTH)


def scaled_features(
    raw: NDArray[np.float32], features: Sequence[str], scaling: str
) -> NDArray[np.float32]:
    """The chosen features of one document's events, as [events, width].

    `authors` follows the paper's code: one number each, with two counts divided by the number of
    events. `expanded` gives each in several forms.
    """
    columns: list[NDArray[np.floating]] = [raw[:, :0]]
    for name, values in zip(SCALAR_FEATURES, raw.T, strict=False):
        if name not in features:
            continue
        if scaling == "authors" or name == "named_argument":
            relative = name in ("trigger_frequency", "parent_score")
            columns.append(values / len(raw) if relative else values)
        elif name == "sentence_location":
            first, weighted = raw.T[-2:]
            columns += [np.eye(_LOCATIONS)[values.astype(int)], 1 - values / 5]
            columns.append(np.log1p(first / 10) - 3)
            if "trigger_frequency" in features:
                columns += _count_forms(weighted)
        else:
            columns += _count_forms(values)
    return (np.column_stack(columns) * (1 if scaling == "authors" else _GAIN)).astype(np.float32)


def _count_forms(values: NDArray[np.float32]) -> list[NDArray[np.floating]]:
    """A count's logarithm, its share of the document's largest, and its rank there."""
    above = len(values) - np.searchsorted(np.sort(values), values, "right")
    return [np.log1p(values) - 1, values / values.max(initial=1) - 0.3, above / len(values) - 0.3]


def feature_width(features: Sequence[str], scaling: str) -> int:
    """The number of columns that `scaled_features` gives."""
    return int(scaled_features(np.zeros((1, _RAW_WIDTH), np.float32), features, scaling).shape[1])


def check_features(features: Sequence[str], manifest: Manifest, path: str) -> None:
    """Refuses to let a model read zeros where it expects parent scores."""
    if "parent_score" in features and "parents" in manifest.settings.get("skip", []):
        others = " ".join(name for name in features if name != "parent_score")
        raise NewsmillError(
            f"{path} was made with --skip parents, but the model uses parent scores. Train one "
            f"with --features {others}"
        )
