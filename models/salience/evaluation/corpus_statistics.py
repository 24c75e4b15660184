"""What the paper measures on the data alone: Table 1, and the case study of section 5."""

import statistics
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from schemas import SPLITS, Dataset
from schemas.feature_means import SCALAR_FEATURES, FeatureMeans

COUNTS = ("documents", "with no summary", "with no salient event", "after filtering")


def dataset_statistics(dataset: Dataset) -> dict[str, Any]:
    """Documents by split, and the features' means over the documents that filtering keeps."""
    counts, features = {}, FeatureMeans()
    for split in SPLITS:
        total = summarised = kept = 0
        for rows in dataset.batches(split, ["events", "summary"]):
            events = rows["events"]
            salient = pc.list_flatten(events).field("salient")
            owners = pc.unique(pc.list_parent_indices(events).filter(salient))
            total, kept = total + len(rows), kept + len(owners)
            summarised += int(np.count_nonzero(pc.list_value_length(rows["summary"])))
            features.add(pa.record_batch({"events": events.take(owners)}))
        values = (total, total - summarised, summarised - kept, kept)
        counts[split] = dict(zip(COUNTS, values, strict=True))
    return {
        "counts": counts,
        "feature_means": {
            name: {"non_salient": features.mean(name, False), "salient": features.mean(name, True)}
            for name in SCALAR_FEATURES
        },
    }


def case_study(dataset: Dataset, split: str) -> dict[str, float | None]:
    """How the two sentence oracles overlap, in percent, where both chose something.

    `E_cov` is the mean share of ROUGE's sentences that the events' oracle has too, and `R_cov`
    the reverse. `non_salient` is a share of all the events in ROUGE's sentences.
    """
    e_cov, r_cov, events, non_salient = [], [], 0, 0
    for rows in dataset.batches(split, ["events", "oracle_sentences", "event_oracle_sentences"]):
        for row in rows.to_pylist():
            by_rouge, by_events = set(row["oracle_sentences"]), set(row["event_oracle_sentences"])
            if by_rouge and by_events:
                e_cov.append(100 * len(by_rouge & by_events) / len(by_rouge))
                r_cov.append(100 * len(by_rouge & by_events) / len(by_events))
                labels = [e["salient"] for e in row["events"] if e["sentence"] in by_rouge]
                events, non_salient = events + len(labels), non_salient + labels.count(False)
    return {
        "E_cov": statistics.fmean(e_cov) if e_cov else None,
        "R_cov": statistics.fmean(r_cov) if r_cov else None,
        "non_salient": 100 * non_salient / events if events else None,
    }
