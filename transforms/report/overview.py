"""The corpus at a glance, counted from Arrow batches as they stream past."""

from collections import Counter, defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from schemas.feature_means import SCALAR_FEATURES, FeatureMeans
from schemas.manifest import Manifest
from transforms.report.charts import bars, histogram, mean

_FRAMES = 10
_PLOTS = {
    "tokens": ("Tokens an article", ""),
    "events": ("Events an article", ""),
    "summary": ("Tokens a summary", ""),
    "parents": ("Parent score of an event", ""),
    "groups": ("EDUs an oracle group", ""),
    "recall": ("A group's ROUGE-L recall", "%"),
}


class Overview:
    """Holds only counts, so its memory does not grow with the corpus."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[Any]] = defaultdict(Counter)
        self._features = FeatureMeans()

    def add(self, rows: pa.RecordBatch) -> None:
        """Counts some rows."""
        events, groups = pc.list_flatten(rows["events"]), pc.list_flatten(rows["oracle_groups"])
        lengths = pc.list_value_length(pc.list_flatten(rows["summary"]).field("tokens"))
        sentences = pa.table({"row": pc.list_parent_indices(rows["summary"]), "n": lengths})
        for name, values in {
            "tokens": pc.list_value_length(rows["tokens"]),
            "events": pc.list_value_length(rows["events"]),
            "summary": sentences.group_by("row").aggregate([("n", "sum")])["n_sum"],
            "parents": events.field("parent_score"),
            "groups": pc.list_value_length(groups.field("edus")),
            "recall": pc.round(pc.multiply(groups.field("recall"), 100)).cast(pa.int32()),
            "frames": events.field("frame"),
            "salient": events.field("salient"),
        }.items():
            found, counts = pc.value_counts(values.drop_null()).flatten()
            self._counts[name].update(dict(zip(found.to_pylist(), counts.to_pylist(), strict=True)))
        self._features.add(rows)

    def view(self, manifest: Manifest) -> dict[str, Any]:
        """What the template shows."""
        counts, salient = self._counts, self._counts["salient"]
        stages = dict(Counter(manifest.seconds).most_common())
        return {
            "totals": {
                "documents": f"{sum(manifest.rows.values()):,}",
                "words": f"{manifest.words:,}",
                "events": f"{manifest.events:,}",
                "of labelled events are salient": f"{salient[True] / salient.total():.1%}"
                if salient
                else "n/a",
                "rejects": f"{sum(manifest.rejects.values()):,}",
            },
            "splits": bars(manifest.rows),
            "rejects": bars(manifest.rejects),
            "stages": bars(stages, "{:,.1f}"),
            "frames": bars(dict(counts["frames"].most_common(_FRAMES))),
            "plots": [
                (title, mean(counts[name]), unit, histogram(counts[name], unit))
                for name, (title, unit) in _PLOTS.items()
            ],
            "features": {
                name: bars(found, "{:.2f}")
                for name in SCALAR_FEATURES
                if (found := self._means(name))
            },
        }

    def _means(self, feature: str) -> dict[str, float]:
        means = {
            "salient": self._features.mean(feature, True),
            "other": self._features.mean(feature, False),
        }
        return {label: value for label, value in means.items() if value is not None}
