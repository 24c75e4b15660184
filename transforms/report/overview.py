"""The corpus at a glance, counted from Arrow batches as they stream past."""

from collections import Counter, defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from schemas.feature_means import SCALAR_FEATURES, FeatureMeans
from schemas.manifest import Manifest
from transforms.report.charts import bars, histogram, mean, ticks

_COMMONEST = 10
_PLOTS = {
    "tokens": ("Tokens per article", ""),
    "events": ("Events per article", ""),
    "summary": ("Tokens per summary", ""),
    "parents": ("Parent score per event", ""),
    "groups": ("EDUs per oracle group", ""),
    "recall": ("ROUGE-L recall per oracle group", "%"),
}
_CONFIDENCES = {  # Plotted where the shards have them.
    "confidence": ("Confidence in events", "%"),
    "frame_confidence": ("Confidence in frames", "%"),
    "link_confidence": ("Confidence in parent links", "%"),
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
            "recall": _percent(groups.field("recall")),
            "confidence": _percent(events.field("confidence")),
            "frame_confidence": _percent(events.field("frame_confidence")),
            "link_confidence": _percent(pc.list_flatten(events.field("child_confidences"))),
            "roles": pc.list_flatten(events.field("arguments")).field("role"),
            "negated": events.field("negated"),
            "modals": events.field("modal"),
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
        plots = _PLOTS | {name: plot for name, plot in _CONFIDENCES.items() if counts[name]}
        moods = [
            ("negated", counts["negated"][True]),
            *counts["modals"].most_common(_COMMONEST - 1),
        ]
        return {
            "totals": {
                **_total("document", sum(manifest.rows.values())),
                **_total("word", manifest.words),
                **_total("event", manifest.events),
                "of labelled events are salient": f"{salient[True] / salient.total():.1%}"
                if salient
                else "n/a",
                **_total("reject", sum(manifest.rejects.values())),
            },
            "splits": bars(manifest.rows),
            "rejects": bars(manifest.rejects),
            "stages": bars(stages, "{:,.1f}"),
            "frames": bars(dict(counts["frames"].most_common(_COMMONEST))),
            "roles": bars(dict(counts["roles"].most_common(_COMMONEST))),
            "moods": bars(dict(moods)),
            "plots": [
                (title, mean(counts[name]), unit, columns, ticks(columns))
                for name, (title, unit) in plots.items()
                for columns in [histogram(counts[name], unit)]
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


def _percent(shares: pa.Array) -> pa.Array:
    return pc.round(pc.multiply(shares, 100)).cast(pa.int32())


def _total(noun: str, count: int) -> dict[str, str]:
    return {noun + "s" * (count != 1): f"{count:,}"}
