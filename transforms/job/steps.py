"""The job's Beam steps. They form one straight chain, which every runner can execute."""

from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics import Metrics

from schemas.records import Document
from transforms.batches import Batch
from transforms.job.finishing import finish
from transforms.job.job import Job
from transforms.job.planning import make_plan
from transforms.job.relabelling import load_shard_unit, plan_relabelling
from transforms.job.shards import finished_receipt, write_shard
from transforms.job.staging import stage_group
from transforms.job.units import Unit, load_unit

_MAX_LANES = 256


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


class _JobTransform(beam.PTransform):
    """`storage` holds file system options, for a runner that gives its workers none."""

    def __init__(self, job: Job, storage: dict[str, Any] | None = None) -> None:
        super().__init__()
        self._job, self._storage = job, storage or {}

    def _do(self, function: Callable[[Job, Any], Iterator[Any]]) -> beam.ParDo:
        return beam.ParDo(_Step(function, self._job, self._storage))


class ReadUnits(_JobTransform):
    """Stages the input, and emits a `Batch` for each unit that is not yet finished.

    It holds articles, or rows if the job labels another's shards.
    """

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        # Dask keeps the number of partitions that it starts with, so there are spare lanes.
        lanes = max(self._job.groups, min(self._job.expected_units, _MAX_LANES))
        return (
            begin
            | "Lanes" >> beam.Create(range(lanes))
            | "Stage" >> self._do(_stage)
            | "AwaitStaging" >> beam.GroupByKey()
            | "Plan" >> self._do(_plan)
            | "Spread" >> beam.Reshuffle()
            | "Load" >> self._do(_load)
        )


class WriteShards(_JobTransform):
    """Writes each `Batch` of rows as a shard, and then the manifest."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return (
            batches
            | "Write" >> self._do(_write)
            | "AwaitShards" >> beam.GroupByKey()
            | "Finish" >> self._do(_finish)
        )


def _stage(job: Job, lane: int) -> Iterator[tuple[int, int]]:
    if lane < job.groups and not job.source:
        stage_group(job, lane)
    yield 0, lane


def _plan(job: Job, _: object) -> Iterator[Unit]:
    plan = plan_relabelling(job) if job.source else make_plan(job)
    # The local runner deals units out in turn, so sorting them evens the workers' loads.
    yield from sorted(plan.units, key=lambda unit: -unit.chars)


def _load(job: Job, unit: Unit) -> Iterator[Batch[Any]]:
    # A finished unit goes on as an empty batch, so that the last step runs even if all are.
    if finished_receipt(job.output, unit.name):
        yield Batch([])
    else:
        yield load_shard_unit(job, unit) if job.source else load_unit(job, unit)


def _write(job: Job, batch: Batch[Document]) -> Iterator[tuple[int, str]]:
    if batch.name:
        receipt = write_shard(job.output, batch)
        Metrics.counter("newsmill", "documents").inc(len(batch.items))
        Metrics.counter("newsmill", "rejects").inc(len(batch.rejects))
        Metrics.counter("newsmill", "events").inc(receipt.events)
    yield 0, batch.name


def _finish(job: Job, _: object) -> Iterator[str]:
    finish(job)
    yield job.output.manifest
