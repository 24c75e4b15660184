"""Builds a job's pipeline, and runs it on the chosen runner."""

import contextlib
import logging
import re
from collections.abc import Sequence
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, S3Options, StandardOptions

from pipelines.options import runner_kind
from pipelines.runners import dataflow
from pipelines.runners.local import run_locally
from pipelines.runners.progress import show_progress
from schemas.errors import NewsmillError
from schemas.manifest import Manifest
from transforms.annotation.settings import AnnotationSettings
from transforms.annotation.spacy_model import find_model
from transforms.annotation.tagger.runtime import open_session
from transforms.annotation.tagger.settings import ARGUMENTS
from transforms.job.job import Job
from transforms.job.steps import ReadUnits, WriteShards
from transforms.ptransforms import AnnotateArticles, CleanArticles, LabelDocuments
from transforms.support import storage

# Runners hand a worker's exception over as text.
_OUR_ERROR = re.compile(r"^[\w.]*(?:Newsmill|Dataset)Error: (.*?)(?: \[while running .*)?$", re.M)


def build(pipeline: beam.Pipeline, job: Job, file_options: dict[str, Any] | None = None) -> None:
    """The whole job."""
    batches = pipeline | ReadUnits(job, file_options)
    if not job.source:
        if job.settings.clean:
            batches = batches | CleanArticles()
        batches = batches | AnnotateArticles(job.settings.annotation)
    _ = batches | LabelDocuments(**job.settings.labelling()) | WriteShards(job, file_options)


def _kind(options: PipelineOptions) -> str:
    return runner_kind(options.view_as(StandardOptions).runner)


def check(
    options: PipelineOptions,
    inputs: Sequence[str],
    output: str,
    settings: AnnotationSettings | None = None,
) -> None:
    """Fails at once on what would otherwise fail in a worker. Call it before using storage."""
    FileSystems.set_options(options)
    settings = settings or AnnotationSettings()
    if _kind(options) == "dataflow":
        dataflow.check(options, [*inputs, output, *filter(None, [settings.tagger])])
    elif _kind(options) == "direct" and settings.device != "cpu":
        open_session(f"{settings.tagger_folder}/{ARGUMENTS}", settings.device)
    elif _kind(options) not in ("direct", "dask"):
        try:
            beam.runners.create_runner(options.view_as(StandardOptions).runner)
        except (ValueError, ImportError) as error:
            raise NewsmillError(f"--runner: {error}") from error


def run(job: Job, options: PipelineOptions, wait: bool = True) -> Manifest | None:
    """Runs the job to its end. Returns `None` if it was only submitted or saved as a template."""
    for handler in logging.getLogger().handlers:  # We print such an error once, as one line.
        handler.addFilter(_is_news)
    try:
        if _kind(options) == "direct":
            if job.summaries or not job.source:
                find_model()  # Fetch it once, not in every worker.
            with show_progress(job):
                run_locally(lambda pipeline: build(pipeline, job), options, job)
        elif _kind(options) == "dataflow":
            result = dataflow.submit(lambda pipeline: build(pipeline, job), options, job)
            if result is None or not wait:
                return None
            with show_progress(job):
                dataflow.wait_for(result)
        else:
            _run_elsewhere(job, options)
    except NewsmillError:
        raise
    except Exception as error:
        if ours := _OUR_ERROR.findall(f"{type(error).__name__}: {error}"):
            raise NewsmillError(ours[-1]) from error
        raise
    if not storage.exists(job.output.manifest):
        raise NewsmillError(f"The job ended without writing {job.output.manifest}. Run it again.")
    return Manifest.from_json(storage.read_bytes(job.output.manifest), job.output.manifest)


def _run_elsewhere(job: Job, options: PipelineOptions) -> None:
    file_options = None
    if _kind(options) == "dask":
        from apache_beam.runners.dask.dask_runner import DaskOptions

        dask = options.view_as(DaskOptions)
        if not dask.address:
            raise NewsmillError("DaskRunner needs --dask_client_address tcp://HOST:PORT.")
        if not dask.npartitions and not dask.partition_size:
            dask.partition_size = 1  # The default of 128 would make a job one task.
        file_options = options.view_as(S3Options).get_all_options(current_only=True)
    pipeline = beam.Pipeline(options=options)
    build(pipeline, job, file_options)
    with show_progress(job):
        try:
            result = pipeline.run()
        except OSError as error:
            raise NewsmillError(f"Cannot reach the cluster: {error}") from error
        with getattr(result, "client", contextlib.nullcontext()):  # Beam leaves Dask's open.
            result.wait_until_finish()


def _is_news(record: logging.LogRecord) -> bool:
    ours = record.exc_info and isinstance(record.exc_info[1], NewsmillError)
    return not (ours or _OUR_ERROR.search(record.getMessage()))
