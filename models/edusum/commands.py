"""The summarisers' commands."""

import logging
import math
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from models.common.files import write_json, write_json_lines, write_metrics, write_text
from models.common.settings import updated
from models.common.shards import Shards
from models.edusum.evaluation import baselines
from models.edusum.evaluation.predictions import Predictions
from models.edusum.evaluation.scores import EQUAL_LEAD, measure, spread, summarised_ids
from models.edusum.evaluation.tables import gain_table, score_table
from models.edusum.inputs import has_parse
from models.edusum.loading import Loader, Summarise
from models.edusum.settings import EVERY_STAGE, GROUPINGS, AnyPreset, Common
from models.edusum.stages import Stages
from models.edusum.summariser import Edusum
from models.edusum.summary import Length, Summary
from models.edusum.systems import (
    SELECTORS,
    System,
    best_system,
    every_system,
    named_system,
    trained_systems,
)
from schemas import Document, NewsmillError
from schemas.terminal import printable

LEAD, SHORT_LEAD, ORACLE = "Lead-3", "Lead within the budget", "Oracle"

_TABLE_2 = [System("selector", True, True, grouping) for grouping in (*GROUPINGS[1:], "learned")]
_NO_PARSE = (
    "{path} lacks the columns tags, deps and heads, as all shards of format 1 do, so the system "
    "{name} cannot summarise it. Annotate the articles again with this release."
)

logger = logging.getLogger(__name__)


def train(flags: Namespace) -> None:
    """Trains the preset's selectors, then fusion, and then the pointer by RL."""
    stages, settings = Stages(_loader(flags), flags.overwrite), _settings(flags)
    if flags.selector and flags.selector not in SELECTORS:
        raise NewsmillError(f"--selector must be one of {', '.join(SELECTORS)}.")
    name = flags.selector or System.of(settings).selector
    stage = flags.stage or ("select" if flags.selector else None)
    if stage in (None, "select"):
        if not flags.selector:
            stages.loader.check_events(settings)
        for system in _with_start(System(name), settings):
            _usable([system], stages.loader.shards)
            stages.select(system, settings)
    if stage == "fuse" or (not stage and settings.rl.fusion):
        stages.fuse(settings)
    if stage in (None, "rl"):
        stages.rl(updated(settings, SELECTORS[name].changes))


def _settings(flags: Namespace) -> AnyPreset:
    """A flag such as `--max_steps` holds for each stage that has no flag of its own."""
    shared = {
        f"{stage}_{name}": getattr(flags, name)
        for stage in ("clause", "select", "fuse", "rl")
        for name in EVERY_STAGE
        if getattr(flags, f"{stage}_{name}") is None
    }
    settings: AnyPreset = updated(flags.settings, shared)
    return settings


def _with_start(system: System, settings: AnyPreset) -> list[System]:
    first = system.kind.starts_from(settings)
    return [System(first), system] if first else [system]


def _loader(flags: Namespace) -> Loader:
    read_only = flags.command == "predict"
    return Loader(Shards(flags.shards), flags.trained, flags.cache, flags.device, read_only)


def _usable(systems: Sequence[System], shards: Shards) -> list[System]:
    """Leaves out, with a warning, the systems that need a parse which the shards lack."""
    unfit = [system for system in systems if system.kind.needs_parse and not has_parse(shards)]
    for system in unfit:
        logger.warning("warning: %s", _NO_PARSE.format(path=shards.path, name=system.name))
    return [system for system in systems if system not in unfit]


def _systems(loader: Loader, names: Sequence[str] | None) -> list[System]:
    """The named systems of the run, or else all that can read the shards."""
    if not (found := trained_systems(loader.run)):
        raise NewsmillError(f"There is no trained selector in {loader.run}. Run `train` first.")
    if names:
        found = list(dict.fromkeys(named_system(loader.run, name) for name in names))
    needy = [system for system in found if system.kind.needs_parse]
    if needy and (names or needy == found) and not has_parse(loader.shards):
        raise NewsmillError(_NO_PARSE.format(path=loader.shards.path, name=needy[0].name))
    return _usable(found, loader.shards)


def _load(flags: Namespace, loader: Loader, system: System) -> Summarise:
    return loader.system(system, _length(flags), flags.beam, flags.budget)


def _length(flags: Namespace) -> Length:
    return Length(*(getattr(flags, name, None) for name in Length._fields))


def evaluate(flags: Namespace) -> None:
    """Scores the run's systems, and any files of summaries, between Lead-3 and the oracle."""
    loader, files = _loader(flags), {path: Predictions(path) for path in flags.predictions or []}
    alone = files and not flags.system and not trained_systems(loader.run)
    found = _results(flags, loader, [] if alone else _systems(loader, flags.system), files)
    if files or flags.limit:
        write_json(flags.run / f"metrics-{'predictions' if files else 'sample'}.json", found)
    else:
        write_metrics(flags.run, found)
    print(f"F1, with 95% intervals. Left out for lack of a summary: {found['left_out']:,}.")
    for path, ids in found["predictions"].items():
        missing, unknown = (_listed(ids[kind]) for kind in ("missing", "unknown"))
        print(printable(f"{path}: missing ids: {missing}; unknown in {flags.split}: {unknown}."))
    if any(ids["missing"] for ids in found["predictions"].values()):
        print("Every row is scored on the documents that all the files have.")
    if alone:
        print("--bundled or --run would add newsmill's own summaries.")
    for where, systems in _corpora(found):
        print(
            f"\n{score_table(where, systems)}\n\n{gain_table(f'{where}: * is p < 0.05', systems)}"
        )


def _listed(ids: Sequence[str]) -> str:
    return f"{len(ids):,} ({', '.join(ids[:3])}{', ...' * (len(ids) > 3)})" if ids else "0"


def tables(flags: Namespace) -> None:
    """Trains every system of the paper's Tables 1 and 2, and ours."""
    stages, settings = Stages(_loader(flags), flags.overwrite), _settings(flags)
    loader, ours = stages.loader, _with_start(System("selector"), settings)[:-1]
    pointers = [s for s in every_system() if s.selector.startswith("selector")]
    systems = [*ours, *(s for s in pointers if s.grouping == "learned"), *_TABLE_2[:-1]]
    loader.shards.of(flags.split)
    loader.check_events(updated(settings, {"events": True}))
    stages.fuse(settings)
    for system in systems:
        if system.rl:
            stages.rl(system.applied(settings))
        elif not system.fusion:
            stages.select(system, settings)
    found, texts = _results(flags, loader, _usable(systems, loader.shards), {}), []
    for where, rows in _corpora(found):
        variants = {system.label for system in _TABLE_2[:-1]}
        first = {name: row for name, row in rows.items() if name not in variants}
        texts += [
            score_table(f"Table 1. Systems ({where})", first),
            score_table(f"Table 2. Grouping ({where})", {s.label: rows[s.label] for s in _TABLE_2}),
            gain_table(f"Differences ({where}; * is p < 0.05)", first),
        ]
    write_json(flags.run / "tables.json", found)
    write_text(flags.run / "tables.md", text := "\n\n".join(texts))
    print(text)


def _results(
    flags: Namespace, loader: Loader, systems: Sequence[System], files: Mapping[str, Predictions]
) -> dict[str, Any]:
    shards, ids = loader.shards, summarised_ids(loader.shards, flags.split)
    known = {i for rows in shards.batches(flags.split, ["doc_id"]) for i in rows[0].to_pylist()}
    shared = [i for i in ids if all(i in file.summaries for file in files.values())]
    if not shared:
        raise NewsmillError(
            f"No {flags.split} document of {shards.path} has a summary in {' and '.join(files)}. "
            f"Its ids are like {ids[0]}. Is --split right?"
        )
    loaded = {system.label: _load(flags, loader, system) for system in systems}
    pointers = [system for system in loaded.values() if isinstance(system, Edusum)]
    rows = {LEAD: baselines.lead(sentences=3)}
    if pointers and pointers[0].budget < math.inf:
        rows[SHORT_LEAD] = baselines.lead(tokens=pointers[0].budget)
    leads = [*rows, EQUAL_LEAD]
    rows |= {label: _sentences(system) for label, system in loaded.items()}
    rivals = {s.label: leads + [r.label for r in s.simpler() if r in systems] for s in systems}
    earlier = [best_system(loader.run, list(systems)).label] if files and systems else []
    for path, file in files.items():  # Each is compared with our default, and the files before it.
        label = f"./{path}" if path in (*rows, *leads, ORACLE) else path
        rows[label], rivals[label], earlier = file, leads + earlier, [*earlier, label]
    common = pointers[0].pointer.settings.common if pointers else Common()
    rows[ORACLE] = baselines.oracle(common.min_gain)
    measured = measure(rows, shards, flags.split, spread(shared, flags.limit))
    return {
        **{name: getattr(flags, name) for name in ("shards", "split", "beam", "budget")},
        **_length(flags)._asdict(),
        "left_out": len(known) - len(ids),
        "predictions": {
            path: {
                "missing": [i for i in ids if i not in file.summaries],
                "unknown": [i for i in file.summaries if i not in known],
            }
            for path, file in files.items()
        },
        "corpora": measured.by_corpus(rivals),
    }


def _sentences(summarise: Summarise) -> baselines.Sentences:
    return lambda documents: [summary.sentences for summary in summarise(documents)]


def _corpora(found: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, corpus in found["corpora"].items():
        yield f"{name}, {corpus['documents']:,} {found['split']} documents", corpus["systems"]


def predict(flags: Namespace) -> None:
    """Writes each document's summary."""
    loader = _loader(flags)
    system = best_system(loader.run, _systems(loader, flags.system and [flags.system]))
    summarise = _load(flags, loader, system)
    records = (
        _record(document, system, summary)
        for chunk in loader.shards.chunks(flags.split, flags.limit, 32)
        for document, summary in zip(chunk, summarise(chunk), strict=True)
    )
    count = write_json_lines(flags.output, records)
    print(f"Wrote {count:,} summaries by {system.name} to {flags.output}")


def _record(document: Document, system: System, summary: Summary) -> dict[str, Any]:
    # The pointer's order often puts "she" before her name. The article's seldom does.
    ordered = sorted(zip(summary.groups, summary.sentences, strict=True))
    sentences = [
        {
            "text": text,
            "edus": group,
            "sources": [document.span_text(document.edus[i]) for i in group],
        }
        for group, text in ordered
    ]
    return {
        "doc_id": document.doc_id,
        "split": document.split,
        "system": system.name,
        "summary": " ".join(text for _, text in ordered if text),
        "sentences": sentences,
    }
