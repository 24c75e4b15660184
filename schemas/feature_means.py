"""The means of the events' scalar features, for salient and other events apart."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

SCALAR_FEATURES = (
    "sentence_location",
    "trigger_frequency",
    "parent_score",
    "argument_frequency",
    "named_argument",
)


class FeatureMeans:
    """Running means, as in Table 1 of Jindal et al. (2020). Unlabelled events are left out."""

    def __init__(self) -> None:
        self._sums: Counter[tuple[str, bool]] = Counter()
        self._counts: Counter[tuple[str, bool]] = Counter()

    def add(self, rows: pa.RecordBatch) -> None:
        """Counts the events of some rows."""
        events = pc.list_flatten(rows["events"])
        for salient in (False, True):
            chosen = pc.equal(events.field("salient"), salient)
            for name in SCALAR_FEATURES:
                values = events.field(name).filter(chosen)
                self._sums[name, salient] += pc.sum(values).as_py() or 0
                self._counts[name, salient] += pc.count(values).as_py()

    def mean(self, feature: str, salient: bool) -> float | None:
        """`None` if no event had a value."""
        count = self._counts[feature, salient]
        return self._sums[feature, salient] / count if count else None
