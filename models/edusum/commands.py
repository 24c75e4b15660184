"""EDUSum's commands."""

import math
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from models.common.examples import Examples
from models.common.files import write_json, write_json_lines, write_text
from models.common.shards import Shards
from models.edusum.evaluation import scores as evaluation
from models.edusum.evaluation.scores import LEAD, ORACLE, SHORT_LEAD, lead_table, score_table
from models.edusum.inputs import DOCUMENTS, article_example
from models.edusum.settings import GROUPINGS, STAGES
from models.edusum.stages import Stages
from models.edusum.summariser import Summariser
from models.edusum.systems import (
    System,
    best_system,
    check_shards,
    load,
    trained_systems,
)
from schemas import Document

_TABLE_1 = [
    System(rl, fusion, events)
    for events in (False, True)
    for rl in (False, True)
    for fusion in (False, True)
]
_TABLE_2 = [System(grouping=grouping) for grouping in (*GROUPINGS[1:], "learned")]


def _stages(flags: Namespace) -> Stages:
    return Stages(Shards(flags.shards), flags.run, flags.cache, flags.device, flags.overwrite)


def train(flags: Namespace) -> None:
    """Trains one system, stage by stage."""
    stages = _stages(flags)
    needed = [stage for stage in STAGES if stage != "fuse" or flags.settings.rl.fusion]
    for stage in [flags.stage] if flags.stage else needed:
        getattr(stages, stage)(flags.settings)


def evaluate(flags: Namespace) -> None:
    """Scores the run's systems between Lead-3 and the oracle."""
    found = _results(flags, Shards(flags.shards), trained_systems(flags.run, flags.system))
    write_json(flags.run / "metrics.json", found)
    tables = [
        text
        for where, systems in _corpora(found)
        for text in (score_table(where, systems), lead_table(f"{where}: * is p < 0.05", systems))
    ]
    print(f"F1, with 95% intervals. Left out for lack of a summary: {found['left_out']:,}.\n")
    print("\n\n".join(tables))


def tables(flags: Namespace) -> None:
    """Trains every system of the paper's Tables 1 and 2, and the event-aware ones."""
    stages, systems = _stages(flags), list(dict.fromkeys(_TABLE_1 + _TABLE_2))
    stages.shards.of(flags.split)
    check_shards(System(events=True).applied(flags.settings), stages.shards)
    stages.fuse(flags.settings)
    for system in systems:
        if system.rl:
            stages.rl(system.applied(flags.settings))
        elif not system.fusion:
            stages.select(system.applied(flags.settings))
    found, texts = _results(flags, stages.shards, systems), []
    for where, rows in _corpora(found):
        variants = {system.label for system in _TABLE_2 if system not in _TABLE_1}
        first = {name: row for name, row in rows.items() if name not in variants}
        texts += [
            score_table(f"Table 1. Systems ({where})", first),
            score_table(f"Table 2. Grouping ({where})", {s.label: rows[s.label] for s in _TABLE_2}),
            lead_table(f"Differences ({where}; * is p < 0.05)", first),
        ]
    write_json(flags.run / "tables.json", found)
    write_text(flags.run / "tables.md", text := "\n\n".join(texts))
    print(text)


def _results(flags: Namespace, shards: Shards, systems: Sequence[System]) -> dict[str, Any]:
    summarisers = {
        s.label: load(s, flags.run, shards, flags.device, flags.beam, flags.budget) for s in systems
    }
    first = summarisers[systems[0].label]
    examples = Examples(shards, flags.split, DOCUMENTS, flags.cache)
    rows: dict[str, evaluation.Summarise] = {LEAD: evaluation.lead(sentences=3)}
    if first.budget < math.inf:
        rows[SHORT_LEAD] = evaluation.lead(tokens=first.budget)
    rows |= summarisers
    rows[ORACLE] = evaluation.oracle(first.selector.settings.common.min_gain)
    scores = {label: evaluation.measure(label, row, examples) for label, row in rows.items()}
    rivals = {}
    for system in systems:  # Each is compared with itself before RL, and without events.
        simpler = (replace(system, rl=False), replace(system, events=False))
        rivals[system.label] = [name for name in (LEAD, SHORT_LEAD) if name in rows]
        rivals[system.label] += [s.label for s in simpler if s != system and s in systems]
    return {
        **{name: getattr(flags, name) for name in ("shards", "split", "beam", "budget")},
        "left_out": examples.documents - len(examples),
        "corpora": evaluation.by_corpus(scores, rivals, examples),
    }


def _corpora(found: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, corpus in found["corpora"].items():
        yield f"{name}, {corpus['documents']:,} {found['split']} documents", corpus["systems"]


def predict(flags: Namespace) -> None:
    """Writes each document's summary."""
    shards = Shards(flags.shards)
    system = (
        trained_systems(flags.run, [flags.system])[0] if flags.system else best_system(flags.run)
    )
    summariser = load(system, flags.run, shards, flags.device, flags.beam, flags.budget)
    chunks = shards.chunks(flags.split, flags.limit, 32)
    records = (record for chunk in chunks for record in _records(summariser, system, chunk))
    count = write_json_lines(flags.output, records)
    print(f"Wrote {count:,} summaries by {system.name} to {flags.output}")


def _records(
    summariser: Summariser, system: System, documents: Sequence[Document]
) -> Iterator[dict[str, Any]]:
    summaries = summariser(list(map(article_example, documents)))
    for document, summary in zip(documents, summaries, strict=True):
        # The selector's order often puts "she" before her name. The article's seldom does.
        ordered = sorted(zip(summary.groups, summary.sentences, strict=True))
        sentences = [
            {
                "text": text,
                "edus": group,
                "sources": [document.span_text(document.edus[edu]) for edu in group],
            }
            for group, text in ordered
        ]
        yield {
            "doc_id": document.doc_id,
            "split": document.split,
            "system": system.name,
            "summary": " ".join(text for _, text in ordered if text),
            "sentences": sentences,
        }
