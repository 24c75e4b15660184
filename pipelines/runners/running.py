"""Builds a job's pipeline, and runs it on the chosen runner."""

import logging
from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from pipelines.options import runner_kind
from pipelines.runners import dataflow, dataflow_jobs, local
from pipelines.runners.errors import is_not_step_error, step_error
from pipelines.runners.progress import show_progress
from schemas.errors import NewsmillError
from schemas.manifest import Manifest
from transforms.annotation.settings import AnnotationSettings
from transforms.annotation.spacy_model import find_model
from transforms.job.job import Job
from transforms.job.steps import RunJob
from transforms.support import storage

_LOCAL_ENGINES = ("direct", "fnapi", "switchingdirect", "bundlebaseddirect")  # Beam's names.


def build(pipeline: beam.Pipeline, job: Job, file_options: dict[str, Any] | None = None) -> None:
    """The whole job."""
    _ = pipeline | RunJob(job, file_options)


def _kind(options: PipelineOptions) -> str:
    runner = options.view_as(StandardOptions).runner
    kind = "direct" if runner_kind(runner) in _LOCAL_ENGINES else runner_kind(runner)
    if kind not in ("direct", "dask", "dataflow"):
        raise NewsmillError(
            f"--runner {runner} is not supported: use DirectRunner, DaskRunner or DataflowRunner."
        )
    return kind


def check(
    options: PipelineOptions,
    inputs: Sequence[str],
    output: str,
    settings: AnnotationSettings | None = None,
    layers: Sequence[str] = (),
) -> None:
    """Fails at once on what would otherwise fail in a worker. Call it before using storage."""
    FileSystems.set_options(options)
    settings = settings or AnnotationSettings()
    inputs = [*inputs, *filter(None, [settings.tagger])]
    if _kind(options) == "direct":
        local.check_device(settings)
    elif _kind(options) == "dataflow":
        dataflow.check(options, [*inputs, output], settings, layers)
    else:
        from pipelines.runners import dask_cluster  # Needs the dask extra.

        dask_cluster.check(options, inputs, output, settings, layers)


def check_idle(job: Job, options: PipelineOptions, overwrite: bool) -> None:
    """Fails if this run could harm a Dataflow job. Call it before writing to the output."""
    if not storage.is_remote(job.output.root):
        return
    if _kind(options) == "dataflow" and dataflow.starts_a_job(options):
        dataflow_jobs.check_none_running(job, options)
    else:
        dataflow_jobs.check_not_replacing(job, overwrite)


def run(job: Job, options: PipelineOptions, wait: bool = True) -> Manifest | None:
    """Runs the job to its end. Returns `None` if it was only submitted or saved as a template."""
    for handler in logging.getLogger().handlers:
        handler.addFilter(is_not_step_error)
    try:
        if _kind(options) == "direct":
            if job.settings.annotation.needs_spacy_model:
                find_model()  # Fetch it once, not in every worker.
            with show_progress(job):
                local.run_locally(lambda pipeline: build(pipeline, job), options, job)
        elif _kind(options) == "dataflow":
            result = dataflow.submit(lambda pipeline: build(pipeline, job), options, job)
            if result is None or not wait:
                return None
            with show_progress(job):
                dataflow.wait_for(result, job)
        else:
            from pipelines.runners import dask_cluster

            file_options = dask_cluster.file_options(options)
            with show_progress(job):
                dask_cluster.run(lambda pipeline: build(pipeline, job, file_options), options)
    except Exception as error:
        if message := step_error(error):
            raise NewsmillError(message) from error
        raise
    if not storage.exists(job.output.manifest):
        raise NewsmillError(f"The job ended without writing {job.output.manifest}. Run it again.")
    return Manifest.from_json(storage.read_bytes(job.output.manifest), job.output.manifest)
