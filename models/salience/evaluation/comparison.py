"""Systems' scores side by side, with significance."""

from collections.abc import Mapping, Sequence
from typing import Any

from models.common.markdown import table
from models.common.significance import Scores, permutation_test
from models.salience.evaluation.metrics import METRICS, means

NORMALISED = ("P@1", "P@5", "P@10", "NR@1", "NR@5", "NR@10")
ORIGINAL = ("P@1", "P@5", "P@10", "R@1", "R@5", "R@10")


def compare(scores: Mapping[str, Scores], rivals: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Each system's means, and if it has a rival, the p-values of its margin over that."""
    rows: dict[str, dict[str, Any]] = {name: means(values) for name, values in scores.items()}
    for name, rival in rivals.items():
        values = permutation_test(scores[name], scores[rival]).tolist()
        rows[name] |= {"against": rival, "p": dict(zip(METRICS, values, strict=True))}
    return rows


def comparison_table(title: str, rows: Mapping[str, Any], metrics: Sequence[str]) -> str:
    """What `compare` found. A row with a rival shows its margin, starred where p < 0.05."""

    def cell(row: Mapping[str, Any], metric: str) -> str:
        if "against" not in row:
            return f"{row[metric]:.2f}"
        margin = row[metric] - rows[row["against"]][metric]
        return f"{row[metric]:.2f} ({margin:+.2f}{'*' * (row['p'][metric] < 0.05)})"

    lines = ([name, *(cell(row, metric) for metric in metrics)] for name, row in rows.items())
    return table(title, ["Method", *metrics], lines)
