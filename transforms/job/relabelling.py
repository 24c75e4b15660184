"""A job whose input is another job's shards. Each shard, with its rejects, is a unit."""

import dataclasses
import functools
import hashlib
import json
import os
import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from schemas.arrow import to_documents
from schemas.dataset import parse_shard
from schemas.errors import DatasetError, NewsmillError
from schemas.manifest import MANIFEST_NAME, RELEASE, UNIT_NAME, Manifest, Shard
from schemas.records import Document
from transforms.annotation.summaries import parse_summary
from transforms.articles import Reject
from transforms.batches import Batch
from transforms.cleaning import clean_summary
from transforms.cleaning.characters import looks_tokenised
from transforms.job.job import REJECTS_FOLDER, Identity, Job, Output, Settings, read_json
from transforms.job.planning import Plan, write_plan
from transforms.job.units import Unit
from transforms.readers.settings import Columns, ReadingSettings
from transforms.readers.summaries import Summaries, read_summaries
from transforms.support import storage
from transforms.support.lean_imports import hiding
from transforms.support.stopwatch import Stopwatch

if TYPE_CHECKING:
    from transforms.annotation.parsing import Parser

_CHARS_OF_WORK_A_WORD = 0.2  # In annotation's terms, for choosing the number of workers.


def prepare_relabelling(
    source: str, output: str, changes: Mapping[str, Any], summaries: str | None, columns: Columns
) -> Job:
    """The job that labels `source` again. Labelling settings not in `changes` stay as they were."""
    if os.path.realpath(source) == os.path.realpath(output):
        raise NewsmillError(f"--output must not be the input, {source}.")
    manifest, defaults = _source_manifest(source), Settings().labelling()
    labelling = {name: manifest.settings.get(name, value) for name, value in defaults.items()}
    if changes.get("oracle", "greedy") != "greedy":
        labelling["oracle_min_gain"] = 1
    settings = Settings(
        reading=ReadingSettings(columns),
        clean=not manifest.settings["no_clean"],
        **labelling | dict(changes),
    )
    described = {name: value for name, value in manifest.settings.items() if name not in defaults}
    described |= settings.describe_labelling()
    if summaries:
        content = json.dumps(read_summaries(summaries, columns), sort_keys=True)
        described["summaries"] = _digest(content)
    inputs = {
        "paths": [source, *filter(None, [summaries])],
        "split_lists": manifest.inputs.get("split_lists", []),
        "files": len(manifest.shards),
        "bytes": sum(shard.bytes for shard in manifest.shards),
        "digest": _digest(" ".join(shard.sha256 for shard in manifest.shards)),
        "annotated_from": manifest.inputs.get("annotated_from", manifest.inputs["paths"]),
    }
    units = max(len(manifest.shards), 1)
    return Job(
        Output(output),
        settings,
        Identity(inputs, described, manifest.models | {"newsmill": RELEASE}),
        groups=1,
        unit_chars=int(manifest.words * _CHARS_OF_WORK_A_WORD / units),
        expected_units=units,
        source=source,
        summaries=summaries,
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _source_manifest(source: str) -> Manifest:
    path = f"{source}/{MANIFEST_NAME}"
    if not storage.exists(path):
        raise DatasetError(f"{source} is not a finished dataset: it has no {MANIFEST_NAME}.")
    return Manifest.from_json(storage.read_bytes(path), path)


def _rows(job: Job, shard: Shard, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    path = f"{job.source}/{shard.path}"
    return parse_shard(storage.read_bytes(path), path, shard.sha256, columns)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def plan_relabelling(job: Job) -> Plan:
    """Stages, for each unit, where its rows and rejects are and its share of the new summaries."""
    assert job.source
    began, manifest = time.perf_counter(), _source_manifest(job.source)
    new = read_summaries(job.summaries, job.settings.reading.columns) if job.summaries else {}
    given, shards = len(new), {_stem(shard.path): shard for shard in manifest.shards}
    files = storage.walk(f"{job.source}/{REJECTS_FOLDER}")
    rejects = {_stem(f.path): f.path for f in files if UNIT_NAME.fullmatch(_stem(f.path))}
    units = []
    for number, old_name in enumerate(shards | rejects):
        shard, path, name = shards.get(old_name), rejects.get(old_name), job.unit_name(0, number)
        ids = (
            [i for b in _rows(job, shard, ["doc_id"]) for i in b[0].to_pylist()]
            if shard and new
            else []
        )
        task = {
            "shard": shard and vars(shard),
            "rejects": _read_rejects(path) if path else [],
            "summaries": {doc_id: new.pop(doc_id) for doc_id in ids if doc_id in new},
        }
        job.output.write_json(job.staged(f"{name}.json"), task)
        rows, size = (shard.rows, shard.bytes) if shard else (0, 0)
        units.append(Unit(name, rows + len(task["rejects"] or []), size))
    warnings = manifest.warnings + (_about(job, manifest, given, new) if given else [])
    if lost := manifest.documents_read - sum(unit.documents for unit in units):
        warnings.append(f"{lost:,} of the input's rejects are missing from its {REJECTS_FOLDER}.")
    seconds = time.perf_counter() - began
    return write_plan(
        job, Plan(units, manifest.split_methods, manifest.duplicates, warnings, seconds)
    )


def _read_rejects(path: str) -> list[dict[str, Any]]:
    try:
        lines = storage.read_bytes(path).splitlines()
        return [vars(Reject(**json.loads(line))) for line in lines if line.strip()]
    except (ValueError, TypeError) as error:
        raise DatasetError(f"{path} is damaged: {error}") from error


def _about(job: Job, manifest: Manifest, given: int, unmatched: Summaries) -> list[str]:
    warnings = []
    if unmatched:
        warnings.append(
            f"{len(unmatched):,} of the {given:,} ids in {job.summaries} are not in {job.source}, "
            f"such as {next(iter(unmatched))}."
        )
        if len(unmatched) == given:
            raise NewsmillError(warnings[0])
    if kept := sum(manifest.rows.values()) - given + len(unmatched):
        warnings.append(f"{kept:,} documents are not in {job.summaries}, and kept their summaries.")
    return warnings


def load_shard_unit(job: Job, unit: Unit) -> Batch[Document]:
    """A unit's rows, with their new summaries but still their old labels, and its rejects."""
    watch = Stopwatch()
    with watch.time("load"):
        task = read_json(job.staged(f"{unit.name}.json"))
        batches = _rows(job, Shard(**task["shard"])) if task["shard"] else []
        documents = [document for batch in batches for document in to_documents(batch)]
    for index, document in enumerate(documents):
        if (summary := task["summaries"].get(document.doc_id)) is not None:
            with watch.time("start_up"):
                parser = _parser()
            with watch.time("parse"):
                if job.settings.clean:
                    text = summary if isinstance(summary, str) else " ".join(summary)
                    summary = clean_summary(summary, document.corpus, looks_tokenised(text))
                article = (document.tokens[s.start : s.end] for s in document.sentences)
                documents[index] = dataclasses.replace(
                    document, summary=parse_summary(summary, article, parser)
                )
    rejects = [Reject(**fields) for fields in task["rejects"]]
    return Batch(documents, rejects, unit.name, seconds=dict(watch.seconds))


@functools.cache
def _parser() -> "Parser":
    """Only new summaries need spaCy, for their tokens and lemmas."""
    with hiding("torch"):
        from transforms.annotation.parsing import Parser

    return Parser()
