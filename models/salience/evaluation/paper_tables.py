"""The systems that the paper compares, and its Tables 1 to 4."""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import Any

from models.common.markdown import table
from models.common.settings import Schedule, updated
from models.common.significance import Scores
from models.salience.evaluation.comparison import NORMALISED, ORIGINAL, compare, comparison_table
from models.salience.evaluation.corpus_statistics import COUNTS
from models.salience.settings import WORD_GRAPH, CeeSettings, SalienceSettings
from schemas import SPLITS

_ABLATION = {
    "+(FN)": ["frame"],
    "+(SL,TF)": ["sentence_location", "trigger_frequency"],
    "+(PS)": ["parent_score"],
    "+(AF,NA)": ["argument_frequency", "named_argument"],
    "+(WG)": [WORD_GRAPH],
}
_KCE_PAPER_SCHEDULE = Schedule(batch_size=128, learning_rate=1e-3, decay="plateau", epochs=20)


def systems(settings: SalienceSettings) -> dict[str, SalienceSettings]:
    """Every trained system by its row's name. The ablation adds only `settings.features`."""
    papers = [feature for feature in settings.features if feature != WORD_GRAPH]
    found = {"KCE": updated(settings, {"head": "kce", "features": papers})}
    if (
        isinstance(settings, CeeSettings) and settings.fine_tune
    ):  # The encoder's rate is far too low for KCE.
        schedule = updated(_KCE_PAPER_SCHEDULE, {"max_steps": settings.schedule.max_steps})
        found["KCE"] = dataclasses.replace(found["KCE"], schedule=schedule)
    for head in ("base", "dmn", "iea"):
        found[f"CEE-{head.upper()}(-GF)"] = updated(settings, {"head": head, "features": []})
    features: list[str] = []
    for name, added in _ABLATION.items():
        if wanted := [feature for feature in added if feature in settings.features]:
            features += wanted
            found[name] = updated(settings, {"head": "iea", "features": features})
    found["CEE-IEA"] = updated(settings, {"head": "iea", "features": papers})
    return found | ({"CEE-IEA+WG": found["+(WG)"]} if "+(WG)" in found else {})


def folder_name(settings: SalienceSettings) -> str:
    """Equal systems share a folder, and so are trained once."""
    if settings.head == "kce":
        return "kce"
    initials = ("".join(word[0] for word in name.split("_")) for name in settings.features)
    return "-".join([settings.head, *initials])


def results(scores: Mapping[str, Mapping[str, Scores]]) -> dict[str, Any]:
    """Tables 2 to 4, from each system's `unique` and `plain` scores."""
    main = {name: s["unique"] for name, s in scores.items() if name not in _ABLATION}
    rivals = {name: "KCE" for name in ("CEE-IEA", "CEE-IEA+WG") if name in scores}
    original = {name: scores[name]["plain"] for name in ("LOCATION", "FREQUENCY", "KCE", *rivals)}
    steps = ["CEE-IEA(-GF)", *(name for name in scores if name in _ABLATION)]
    return {
        "systems": compare(main, rivals),
        "original_metrics": compare(original, rivals),
        "ablation": compare(
            {name: scores[name]["unique"] for name in steps},
            {later: earlier for earlier, later in itertools.pairwise(steps)},
        ),
    }


def render(found: Mapping[str, Any]) -> str:
    """All the tables, as Markdown."""
    counts, study = found["counts"], found["case_study"]
    where = f"{found['documents']:,} {found['split']} documents"
    unique = f"{where}, unique by {found['unique_by']}"
    star = "* is p < 0.05"
    tables = [
        table(
            "Table 1a. Documents",
            ["", *SPLITS],
            ([name, *(f"{counts[split][name]:,}" for split in SPLITS)] for name in COUNTS),
        ),
        table(
            "Table 1b. Mean features",
            ["", "non-salient", "salient"],
            ([n, *(_figure(v, 3) for v in m.values())] for n, m in found["feature_means"].items()),
        ),
        comparison_table(
            f"Table 2. Systems ({unique}; margins are over KCE, {star})",
            found["systems"],
            NORMALISED,
        ),
        comparison_table(
            f"Table 3. The original metrics ({where}; margins are over KCE, {star})",
            found["original_metrics"],
            ORIGINAL,
        ),
        comparison_table(
            f"Table 4. Features ({unique}; margins are over the row above, {star})",
            found["ablation"],
            NORMALISED,
        ),
        table(
            "Section 5. The sentence oracles, in percent",
            ["", found["split"]],
            [
                ["E_cov", _figure(study["E_cov"], 1)],
                ["R_cov", _figure(study["R_cov"], 1)],
                ["non-salient events in ROUGE's sentences", _figure(study["non_salient"], 1)],
            ],
        ),
    ]
    return "\n\n".join(tables)


def _figure(value: float | None, places: int) -> str:
    return "n/a" if value is None else f"{value:.{places}f}"
