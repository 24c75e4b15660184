"""The source of `relabel`: another job's shards. Each shard, with its rejects, is a unit."""

import functools
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from schemas.dataset import parse_rejects
from schemas.errors import NewsmillError
from schemas.manifest import REJECTS_FOLDER, Manifest, Shard
from schemas.records import Document
from transforms.annotation.summaries import parse_summary
from transforms.articles import Reject
from transforms.batches import Batch
from transforms.cleaning import clean_summary
from transforms.cleaning.characters import looks_tokenised
from transforms.job.claiming import refuse_inputs_in
from transforms.job.finishing import NO_VALIDATION
from transforms.job.identity import Identity, digest
from transforms.job.job import Job
from transforms.job.origin import Origin, finished_manifest
from transforms.job.output import Output, read_json, unit_of
from transforms.job.planning import Plan
from transforms.job.repeats import SAME_ARTICLE
from transforms.job.settings import JobSettings, label_settings
from transforms.job.shards import read_rows, stored_keys
from transforms.job.units import Unit
from transforms.labelling.settings import LabelSettings
from transforms.layers import describe_layers, layer_columns
from transforms.readers.settings import Columns, ReadingSettings
from transforms.readers.summaries import Summaries, read_summaries
from transforms.support import storage
from transforms.support.stopwatch import Stopwatch

if TYPE_CHECKING:
    from transforms.annotation.tagger.syntax import SyntaxParser

_CHARS_OF_WORK_A_WORD = 0.2  # In annotation's terms, for choosing the number of workers.


def prepare_relabelling(
    source: str,
    output: str,
    changes: Mapping[str, Any],
    summaries: str | None = None,
    columns: Columns | None = None,
    layers: Sequence[str] = (),
    overwrite: bool = False,
) -> Job:
    """The job that labels `source` again. Label settings not in `changes` stay as they were."""
    if os.path.realpath(source) == os.path.realpath(output):
        raise NewsmillError(f"--output must not be the input, {source}.")
    paths = [source, *filter(None, [summaries])]
    refuse_inputs_in(output, paths if overwrite else [])
    manifest = finished_manifest(source)
    origin = Origin.of_dataset(source, manifest)
    labelling = {name: origin.settings.get(name, v) for name, v in asdict(LabelSettings()).items()}
    if changes.get("oracle", "greedy") != "greedy":
        labelling["oracle_min_gain"] = 1
    settings = JobSettings(
        reading=ReadingSettings(columns or Columns()),
        clean=not origin.settings.get("no_clean"),
        labelling=label_settings(labelling | dict(changes)),
        layers=tuple(layers),
    )
    described = origin.settings | asdict(settings.labelling)
    described["layers"] = origin.settings.get("layers", {}) | describe_layers(layers)
    if summaries:
        described["summaries"] = digest(read_summaries(summaries, settings.reading.columns))
    inputs = {
        "paths": paths,
        "split_lists": manifest.inputs.get("split_lists", []),
        "files": len(manifest.shards),
        "bytes": sum(shard.bytes for shard in manifest.shards),
        "digest": digest([*(s.sha256 for s in manifest.shards), *manifest.reject_files.values()]),
        "annotated_from": origin.annotated_from,
    }
    units = max(len(manifest.shards), 1)
    return Job(
        source=StoredShards(source, summaries),
        output=Output(output),
        settings=settings,
        identity=Identity(inputs, described, origin.models),
        layer_columns=layer_columns(layers, kept=origin.layer_columns),
        inherited_rejects=sum(manifest.rejects.values()),
        groups=0,
        unit_chars=int(manifest.words * _CHARS_OF_WORK_A_WORD / units),
        expected_units=units,
    )


@dataclass(frozen=True)
class StoredShards:
    """A finished dataset, and perhaps a table of new summaries for it."""

    path: str
    summaries: str | None = None

    verb: ClassVar[str] = "Labelling"
    gives_articles: ClassVar[bool] = False

    def stage(self, job: Job, group: int) -> None:
        """Shards are units already."""

    def plan(self, job: Job) -> Plan:
        """Stores, for each unit, its shard's place, its rejects and its share of the summaries."""
        began, manifest = time.perf_counter(), finished_manifest(self.path)
        columns = job.settings.reading.columns
        new = read_summaries(self.summaries, columns) if self.summaries else {}
        given, shards = len(new), {_stem(shard.path): shard for shard in manifest.shards}
        ids = dict(zip(shards, stored_keys(self.path, manifest.shards), strict=True)) if new else {}
        rejects = self._rejects(manifest)
        units = []
        for number, old_name in enumerate(shards | rejects):
            shard, name = shards.get(old_name), job.unit_name(0, number)
            task = {
                "shard": shard and vars(shard),
                "rejects": rejects.get(old_name, []),
                "summaries": {i: new.pop(i) for i in ids.get(old_name, ()) if i in new},
            }
            job.output.write_json(job.staged(f"{name}.json"), task)
            rows, size = (shard.rows, shard.bytes) if shard else (0, 0)
            units.append(Unit(name, rows + len(rejects.get(old_name, [])), size))
        # The last step finds these two again.
        warnings = [w for w in manifest.warnings if SAME_ARTICLE not in w and w != NO_VALIDATION]
        warnings += self._about_summaries(manifest, given, new) if given else []
        warnings += _about_layers(job, manifest)
        if lost := manifest.documents_read - sum(unit.documents for unit in units):
            warnings.append(f"{lost:,} of the input's rejects are missing from {REJECTS_FOLDER}.")
        return Plan(units, manifest.split_methods, warnings, time.perf_counter() - began)

    def load(self, job: Job, unit: Unit) -> Batch[Document]:
        """A unit's rows, with their new summaries but still their old labels, and its rejects."""
        watch = Stopwatch()
        with watch.time("load"):
            task = read_json(job.staged(f"{unit.name}.json"))
            documents = read_rows(self.path, Shard(**task["shard"])) if task["shard"] else []
        for index, document in enumerate(documents):
            if (summary := task["summaries"].get(document.doc_id)) is not None:
                with watch.time("start_up"):
                    parser = _parser()
                with watch.time("parse"):
                    documents[index] = _with_summary(document, summary, job.settings.clean, parser)
        rejects = [Reject(**fields) for fields in task["rejects"]]
        return Batch(documents, rejects, unit.name, seconds=dict(watch.seconds))

    def _rejects(self, manifest: Manifest) -> dict[str, list[dict[str, Any]]]:
        """By the name of their unit."""
        found = {}
        for file in storage.walk(f"{self.path}/{REJECTS_FOLDER}"):
            name = file.path[len(self.path) + 1 :]
            if name in manifest.reject_files if manifest.jobs else unit_of(name):
                content, checksum = storage.read_bytes(file.path), manifest.reject_files.get(name)
                found[_stem(name)] = parse_rejects(content, file.path, checksum)
        return found

    def _about_summaries(self, manifest: Manifest, given: int, unmatched: Summaries) -> list[str]:
        warnings = []
        if unmatched:
            warnings.append(
                f"{len(unmatched):,} of the {given:,} ids in {self.summaries} are not in "
                f"{self.path}, such as {next(iter(unmatched))}."
            )
            if len(unmatched) == given:
                raise NewsmillError(warnings[0])
        if kept := sum(manifest.rows.values()) - given + len(unmatched):
            warnings.append(
                f"{kept:,} documents are not in {self.summaries}, and kept their summaries."
            )
        return warnings


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _about_layers(job: Job, manifest: Manifest) -> list[str]:
    """A layer that is not named again is copied, though it may have read the old labels."""
    copied = sorted(
        manifest.settings.get("layers", {}).keys() - describe_layers(job.settings.layers).keys()
    )
    settings = job.identity.settings
    if copied and any(
        settings[k] != manifest.settings.get(k) for k in settings.keys() - {"layers"}
    ):
        return [
            f"Layers were copied as they were: {', '.join(copied)}. If one depends on the summary "
            "or the labels, name it with --layer."
        ]
    return []


def _with_summary(
    document: Document, summary: list[str] | str, clean: bool, parser: "SyntaxParser"
) -> Document:
    if clean:
        text = summary if isinstance(summary, str) else " ".join(summary)
        summary = clean_summary(summary, document.corpus, looks_tokenised(text))
    article = (document.tokens[span.start : span.end] for span in document.sentences)
    return replace(document, summary=parse_summary(summary, article, parser))


@functools.cache
def _parser() -> "SyntaxParser":
    """Only new summaries need the parser, for their tokens and lemmas."""
    from transforms.annotation.tagger.syntax import SyntaxParser

    return SyntaxParser()
