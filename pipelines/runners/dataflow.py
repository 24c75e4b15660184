"""Submits the job to Google Cloud Dataflow, with all that its workers need."""

import hashlib
import importlib.util
import logging
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options import pipeline_options as beam_options
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions

from pipelines.runners.wheels import newsmill_wheel, spacy_model_wheel
from schemas.errors import NewsmillError
from transforms.job.job import Job
from transforms.support import storage

_SETUP_FILE = Path(__file__).parents[2] / "setup.py"
# Beam starts a process for each core, and one needs about 1 GB.
_MACHINE_TYPE = "n2d-standard-4"

logger = logging.getLogger(__name__)


def check(options: PipelineOptions, paths: Sequence[str]) -> None:
    """Fails on missing flags, and on paths that workers could not reach."""
    if not importlib.util.find_spec("google.auth"):
        raise NewsmillError("DataflowRunner needs newsmill's `gcp` extra.")
    cloud = options.view_as(GoogleCloudOptions)
    for name in ("project", "region", "temp_location"):
        if not getattr(cloud, name):
            raise NewsmillError(f"DataflowRunner needs --{name}.")
    if storage.is_remote(cloud.temp_location) and not _is_dry_run(options):
        for path in paths:
            if not storage.is_remote(path):
                raise NewsmillError(f"Dataflow's workers cannot reach {path}: use a gs:// path.")


def submit(build: Callable[[beam.Pipeline], None], options: PipelineOptions, job: Job) -> Any:
    """Stages and submits the job. Returns Beam's result, or `None` if nothing was started."""
    cloud = options.view_as(GoogleCloudOptions)
    # Dataflow refuses a second running job of the same name, so one output has one job.
    output_tag = hashlib.sha256(job.output.root.encode()).hexdigest()[:12]
    cloud.job_name = cloud.job_name or f"newsmill-{output_tag}"
    worker = options.view_as(beam_options.WorkerOptions)
    worker.machine_type = worker.machine_type or _MACHINE_TYPE
    worker.max_num_workers = worker.max_num_workers or min(64, job.expected_units // 16 + 1)
    # Annotation is bound by the processor, so more threads would only queue and hold memory.
    debug = options.view_as(beam_options.DebugOptions)
    debug.number_of_worker_harness_threads = debug.number_of_worker_harness_threads or 1
    with tempfile.TemporaryDirectory() as folder:
        if not worker.sdk_container_image:
            _ship_packages(options.view_as(beam_options.SetupOptions), Path(folder))
        try:
            pipeline = beam.Pipeline(options=options)
        except ValueError as error:
            raise NewsmillError(" ".join(str(error).split())) from error
        build(pipeline)
        try:
            result = pipeline.run()
        except Exception as error:  # Staging and the service's client raise errors of many types.
            raise NewsmillError(f"Dataflow did not accept the job: {error}") from error
    if cloud.template_location or _is_dry_run(options):
        logger.info("The job was built, but not submitted.")
        return None
    logger.info(
        "Submitted Dataflow job %s. It finishes without this terminal; afterwards, the same "
        "command prints its summary.",
        result.job_id(),
    )
    return result


def wait_for(result: Any) -> None:
    """Waits until a submitted job is done."""
    try:
        result.wait_until_finish()
    except Exception as error:
        raise NewsmillError(f"Dataflow job {result.job_id()}: {error}") from error


def _ship_packages(setup: PipelineOptions, folder: Path) -> None:
    packages = [spacy_model_wheel(folder)]
    if not setup.setup_file:
        if _SETUP_FILE.exists() and _SETUP_FILE.with_name("pyproject.toml").exists():
            setup.setup_file = str(_SETUP_FILE)
        else:
            packages.append(newsmill_wheel(folder))
    setup.extra_packages = [*(setup.extra_packages or []), *map(str, packages)]


def _is_dry_run(options: PipelineOptions) -> bool:
    return bool(options.view_as(beam_options.TestOptions).dry_run)
