"""Submits the job to Google Cloud Dataflow, with all that its workers need."""

import logging
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options import pipeline_options as beam_options
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions

from pipelines.runners import dataflow_jobs, user_code, wheels
from pipelines.runners.errors import step_error
from schemas.errors import NewsmillError
from transforms.annotation.settings import AnnotationSettings
from transforms.job.job import Job
from transforms.support import storage

_SETUP_FILE = Path(__file__).parents[2] / "setup.py"
# Beam starts a process for each core, and one needs about 1 GB.
_MACHINE_TYPE = "n2d-standard-4"
_MAX_MACHINES, _UNITS_PER_MACHINE = 64, 16

logger = logging.getLogger(__name__)


def check(
    options: PipelineOptions,
    paths: Sequence[str],
    settings: AnnotationSettings,
    layers: Sequence[str],
) -> None:
    """Fails on missing flags, and on what workers would lack."""
    try:
        from google.cloud import dataflow  # noqa: F401
    except ImportError as error:
        raise NewsmillError("DataflowRunner needs newsmill's `gcp` extra.") from error
    cloud = options.view_as(GoogleCloudOptions)
    for name in ("project", "region", "temp_location"):
        if not getattr(cloud, name):
            raise NewsmillError(f"DataflowRunner needs --{name}.")
    if storage.is_remote(cloud.temp_location) and not _is_dry_run(options):
        for path in paths:
            if not storage.is_remote(path):
                raise NewsmillError(f"Dataflow's workers cannot reach {path}: use a gs:// path.")
    _check_image(options, settings)
    _check_libraries(options, paths, layers)


def _check_image(options: PipelineOptions, settings: AnnotationSettings) -> None:
    image = options.view_as(beam_options.WorkerOptions).sdk_container_image
    if settings.srl_archive and not image:
        raise NewsmillError(
            "On Dataflow, --srl_archive needs an --sdk_container_image that has the `train` extra, "
            f"and the archive at {settings.srl_archive}."
        )
    requests = [
        *(options.view_as(GoogleCloudOptions).dataflow_service_options or []),
        *(options.view_as(beam_options.DebugOptions).experiments or []),
        *(options.view_as(beam_options.StandardOptions).resource_hints or []),
    ]
    if settings.device == "cuda" and not (image and any("accelerator=" in r for r in requests)):
        raise NewsmillError(
            "On Dataflow, --device cuda needs an --sdk_container_image that has onnxruntime-gpu, "
            "and a GPU from --dataflow_service_options worker_accelerator=..."
        )


def _check_libraries(options: PipelineOptions, paths: Sequence[str], layers: Sequence[str]) -> None:
    """A user who installs anything on the workers is trusted to install these."""
    lacking = dict.fromkeys(user_code.collect(layers).libraries, "--layer")
    if any(path.startswith("s3://") for path in paths):
        lacking["boto3"] = "s3://"
    setup = options.view_as(beam_options.SetupOptions)
    image = options.view_as(beam_options.WorkerOptions).sdk_container_image
    if lacking and not (image or setup.requirements_file or setup.extra_packages):
        needs = ", ".join(f"{name} (for {user})" for name, user in sorted(lacking.items()))
        raise NewsmillError(
            f"Dataflow's workers need {needs}. Install that there with --requirements_file, "
            "--extra_package or --sdk_container_image."
        )


def starts_a_job(options: PipelineOptions) -> bool:
    """Whether the service is called, as it is not for a dry run or a template."""
    return not (_is_dry_run(options) or options.view_as(GoogleCloudOptions).template_location)


def submit(build: Callable[[beam.Pipeline], None], options: PipelineOptions, job: Job) -> Any:
    """Stages and submits the job. Returns Beam's result, or `None` if nothing was started."""
    _fill_in_defaults(options, job)
    with tempfile.TemporaryDirectory() as folder:
        _ship_packages(options, job, Path(folder))
        try:
            pipeline = beam.Pipeline(options=options)
        except ValueError as error:
            raise NewsmillError(" ".join(str(error).split())) from error
        build(pipeline)
        try:
            result = pipeline.run()
        except Exception as error:  # Staging and the service's client raise errors of many types.
            raise NewsmillError(f"Dataflow did not accept the job: {error}") from error
    if not starts_a_job(options):
        logger.info("The job was built, but not submitted.")
        return None
    logger.info(
        "Submitted Dataflow job %s. It finishes without this terminal; afterwards, the same "
        "command prints its summary.",
        result.job_id(),
    )
    dataflow_jobs.leave_note(job, options, result.job_id())
    return result


def wait_for(result: Any, job: Job) -> None:
    """Waits until a submitted job is done."""
    try:
        result.wait_until_finish()
    except Exception as error:
        cause = step_error(error) or error
        raise NewsmillError(f"Dataflow job {result.job_id()}: {cause}") from error
    finally:
        if result.is_in_terminal_state():
            dataflow_jobs.remove_note(job)


def _fill_in_defaults(options: PipelineOptions, job: Job) -> None:
    cloud = options.view_as(GoogleCloudOptions)
    cloud.job_name = cloud.job_name or dataflow_jobs.default_name(job)
    worker = options.view_as(beam_options.WorkerOptions)
    worker.machine_type = worker.machine_type or _MACHINE_TYPE
    useful = min(_MAX_MACHINES, job.expected_units // _UNITS_PER_MACHINE + 1)
    worker.max_num_workers = worker.max_num_workers or max(useful, worker.num_workers or 1)
    # Annotation is bound by the processor, so more threads would only queue and hold memory.
    debug = options.view_as(beam_options.DebugOptions)
    debug.number_of_worker_harness_threads = debug.number_of_worker_harness_threads or 1
    # No step needs the submitting script, whose globals Beam would pickle for every worker to load.
    setup = options.view_as(beam_options.SetupOptions)
    setup.save_main_session = bool(setup.save_main_session)


def _ship_packages(options: PipelineOptions, job: Job, folder: Path) -> None:
    setup, packages = options.view_as(beam_options.SetupOptions), []
    if not options.view_as(beam_options.WorkerOptions).sdk_container_image:
        packages += wheels.model_wheels(folder, job.settings.annotation)
        if not setup.setup_file and _is_checkout():
            setup.setup_file = str(_SETUP_FILE)
        elif not setup.setup_file or Path(setup.setup_file).resolve() != _SETUP_FILE.resolve():
            packages.append(wheels.newsmill_wheel(folder))
    if files := user_code.collect(job.settings.layers).files:
        packages.append(wheels.layers_wheel(folder, files))
    setup.extra_packages = [*(setup.extra_packages or []), *map(str, packages)]


def _is_checkout() -> bool:
    return _SETUP_FILE.exists() and _SETUP_FILE.with_name("pyproject.toml").exists()


def _is_dry_run(options: PipelineOptions) -> bool:
    return bool(options.view_as(beam_options.TestOptions).dry_run)
