"""Scores as tables."""

from collections.abc import Mapping
from typing import Any

from models.common.markdown import table
from models.edusum.evaluation.rouge import METRICS

_NAMES = ["ROUGE-1", "ROUGE-2", "ROUGE-Lsum"]


def score_table(title: str, systems: Mapping[str, Any]) -> str:
    """Means with their 95% intervals, and the share of the salient events that each covers."""

    def cells(row: Mapping[str, Any]) -> list[str]:
        scores = ["{:.2f} ({:.1f}-{:.1f})".format(row[m], *row["interval"][m]) for m in METRICS]
        events = row["salient_events"]
        share = f"{events['covered'] / events['of']:.1%}" if events["of"] else "-"
        return [*scores, f"{row['words']:.0f}", share]

    rows = ([name, *cells(row)] for name, row in systems.items())
    return table(title, ["System", *_NAMES, "Words", "Salient events"], rows)


def gain_table(title: str, systems: Mapping[str, Any]) -> str:
    """Paired differences with their 95% intervals, starred where p < 0.05."""

    def cell(found: Mapping[str, Any], metric: str) -> str:
        star, (low, high) = "*" * (found["p"][metric] < 0.05), found["interval"][metric]
        return f"{found['lead'][metric]:+.2f}{star} ({low:+.1f} to {high:+.1f})"

    rows = (
        [f"{name}, over {rival}", *(cell(found, metric) for metric in METRICS)]
        for name, row in systems.items()
        for rival, found in row["against"].items()
    )
    return table(title, ["Gain", *_NAMES], rows)
