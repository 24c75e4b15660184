"""Scores systems and baselines, corpus by corpus."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from models.common.examples import Example, Examples
from models.common.markdown import table
from models.common.progress import Progress
from models.common.significance import Scores, bootstrap_interval, permutation_test
from models.edusum.evaluation.rouge import METRICS, score_summary, stems
from models.edusum.inputs import worthwhile
from models.edusum.sentences import joined
from models.edusum.summariser import Summary

LEAD, SHORT_LEAD, ORACLE = "Lead-3", "Lead within the budget", "Oracle"
Summarise = Callable[[Sequence[Example]], list[Summary]]

_BATCH = 48


def lead(sentences: float = math.inf, tokens: float = math.inf) -> Summarise:
    """The opening, word for word: so many sentences, or EDUs until they hold so many tokens."""

    def summarise(example: Example) -> Summary:
        edus, numbers = example["edus"], example["sentence"]
        before = np.cumsum([0, *map(len, edus[:-1])])
        kept = np.flatnonzero((numbers < sentences) & (before < tokens)).tolist()
        groups = [list(group) for _, group in itertools.groupby(kept, numbers.__getitem__)]
        return Summary(["".join(t for edu in group for t in edus[edu]) for group in groups], groups)

    return lambda examples: list(map(summarise, examples))


def oracle(min_gain: int) -> Summarise:
    """The ceiling: the stored groups, less the picks that pretraining drops."""

    def summarise(example: Example) -> Summary:
        kept = (sorted(edus[i] for i in worthwhile(g, min_gain)) for edus, g in example["oracle"])
        groups = list(filter(None, kept))
        return Summary([joined([example["edus"][edu] for edu in g]) for g in groups], groups)

    return lambda examples: list(map(summarise, examples))


def measure(label: str, summarise: Summarise, examples: Examples) -> Scores:
    """[documents, 4]: the `METRICS`, and the summary's length in words."""
    rows = []
    with Progress(label, len(examples)) as progress:
        for batch in examples.batches(_BATCH):
            for example, (sentences, _) in zip(batch, summarise(batch), strict=True):
                words = sum(len(stems(sentence)) for sentence in sentences)
                rows.append([*score_summary(sentences, example["summary"]), words])
            progress.advance(len(batch))
    return np.array(rows)


def by_corpus(
    scores: Mapping[str, Scores], rivals: Mapping[str, Sequence[str]], examples: Examples
) -> dict[str, Any]:
    """Means with intervals, and leads over rivals. Several corpora are also pooled, as `all`."""
    corpora = np.array([example["corpus"] for example in examples])
    subsets = {name: corpora == name for name in sorted(set(corpora.tolist()))}
    if len(subsets) > 1:
        subsets["all" if "all" not in subsets else "all corpora"] = np.full(len(corpora), True)
    return {
        corpus: {
            "documents": int(rows.sum()),
            "systems": {
                name: _describe(own[rows], {r: scores[r][rows] for r in rivals.get(name, [])})
                for name, own in scores.items()
            },
        }
        for corpus, rows in subsets.items()
    }


def _describe(scores: Scores, rivals: Mapping[str, Scores]) -> dict[str, Any]:
    def named(values: Any) -> dict[str, Any]:
        return dict(zip(METRICS, values[: len(METRICS)].tolist(), strict=True))

    return named(scores.mean(0)) | {
        "words": float(scores[:, -1].mean()),
        "interval": named(bootstrap_interval(scores).T),
        "against": {
            name: {
                "lead": named((scores - theirs).mean(0)),
                "p": named(permutation_test(scores, theirs)),
            }
            for name, theirs in rivals.items()
        },
    }


def score_table(title: str, systems: Mapping[str, Any]) -> str:
    """Means, each with its 95% interval."""

    def cell(row: Mapping[str, Any], metric: str) -> str:
        low, high = row["interval"][metric]
        return f"{row[metric]:.2f} ({low:.1f}-{high:.1f})"

    rows = ([n, *(cell(r, m) for m in METRICS), f"{r['words']:.0f}"] for n, r in systems.items())
    return table(title, ["System", "ROUGE-1", "ROUGE-2", "ROUGE-Lsum", "Words"], rows)


def lead_table(title: str, systems: Mapping[str, Any]) -> str:
    """Paired differences, starred where p < 0.05."""
    rows = (
        [
            f"{name}, over {rival}",
            *(f"{found['lead'][m]:+.2f}{'*' * (found['p'][m] < 0.05)}" for m in METRICS),
        ]
        for name, row in systems.items()
        for rival, found in row["against"].items()
    )
    return table(title, ["Lead", "ROUGE-1", "ROUGE-2", "ROUGE-Lsum"], rows)
