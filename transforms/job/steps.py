"""The job's Beam steps. They form one straight chain, which every runner can execute."""

from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics import Metrics

from schemas.errors import NewsmillError
from schemas.records import Document
from transforms.articles import Article
from transforms.batches import Batch, annotate_batch, clean_batch, label_batch, layer_batch
from transforms.job.finishing import finish
from transforms.job.job import Job
from transforms.job.planning import write_plan
from transforms.job.shards import finished_receipt, write_shard
from transforms.job.units import Unit
from transforms.layers import describe_layers, load_layer

_MAX_LANES = 256


class RunJob(beam.PTransform):
    """A claimed job, from its source to its manifest.

    `storage` holds file system options, for a runner that gives its workers none.
    """

    def __init__(self, job: Job, storage: dict[str, Any] | None = None) -> None:
        super().__init__()
        self._job, self._storage = job, storage or {}

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        job = self._job

        def do(function: Callable[[Job, Any], Iterator[Any]]) -> beam.ParDo:
            return beam.ParDo(_Step(function, job, self._storage))

        # Dask keeps the number of partitions that it starts with, so there are spare lanes.
        lanes = max(job.groups, min(job.expected_units, _MAX_LANES))
        batches = (
            begin
            | "Lanes" >> beam.Create(range(lanes))
            | "Stage" >> do(_stage)
            | "AwaitStaging" >> beam.GroupByKey()
            | "Plan" >> do(_plan)
            | "Spread" >> beam.Reshuffle()
            | "Load" >> do(_load)
        )
        if job.source.gives_articles:
            batches |= "Annotate" >> do(_annotate)
        return (
            batches
            | "Label" >> do(_label)
            | "Write" >> do(_write)
            | "AwaitShards" >> beam.GroupByKey()
            | "Finish" >> do(_finish)
        )


class _Step(beam.DoFn):
    """Calls `function(job, element)`, and emits what it yields."""

    def __init__(
        self, function: Callable[[Job, Any], Iterator[Any]], job: Job, storage: dict[str, Any]
    ) -> None:
        self._function, self._job, self._storage = function, job, storage

    def setup(self) -> None:
        if self._storage:
            FileSystems.set_options(self._storage)

    def process(self, element: Any) -> Iterator[Any]:
        yield from self._function(self._job, element)


def _stage(job: Job, lane: int) -> Iterator[tuple[int, int]]:
    if lane < job.groups:
        job.source.stage(job, lane)
    yield 0, lane


def _plan(job: Job, _: object) -> Iterator[Unit]:
    plan = job.source.plan(job)
    write_plan(job, plan)
    # The local runner deals units out in turn, so sorting them evens the workers' loads.
    yield from sorted(plan.units, key=lambda unit: -unit.chars)


def _load(job: Job, unit: Unit) -> Iterator[Batch[Any]]:
    # A finished unit goes on as an empty batch, so that the last step runs even if all are.
    yield Batch([]) if finished_receipt(job.output, unit.name) else job.source.load(job, unit)


def _annotate(job: Job, batch: Batch[Article]) -> Iterator[Batch[Document]]:
    batch = clean_batch(batch) if job.settings.clean else batch
    yield annotate_batch(batch, job.settings.annotation)


def _label(job: Job, batch: Batch[Document]) -> Iterator[Batch[Document]]:
    batch = label_batch(batch, job.settings.labelling)
    for name, layer in describe_layers(job.settings.layers).items():
        if layer != (wanted := job.identity.settings["layers"].get(name)):
            raise NewsmillError(f"A worker has the layer {name} as {layer}, not as {wanted}.")
    for spec in job.settings.layers:
        batch = layer_batch(batch, load_layer(spec))
    yield batch


def _write(job: Job, batch: Batch[Document]) -> Iterator[tuple[int, str]]:
    if batch.name:
        receipt = write_shard(job.output, batch, job.layer_columns)
        Metrics.counter("newsmill", "documents").inc(len(batch.items))
        Metrics.counter("newsmill", "rejects").inc(len(batch.rejects))
        Metrics.counter("newsmill", "events").inc(receipt.events)
    yield 0, batch.name


def _finish(job: Job, _: object) -> Iterator[str]:
    finish(job)
    yield job.output.manifest
