"""`--runner DirectRunner`: Beam's in-process engine, with a worker process on each core.

Left to itself, Beam would download Prism and use that, so that the engine would differ online
and offline. Choosing the engine takes internal APIs, which is why Beam's version is bounded.
"""

import contextlib
import logging
import os
import queue
import shlex
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, WorkerOptions
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from apache_beam.transforms.environments import SubprocessSDKEnvironment

from schemas.errors import NewsmillError
from transforms.annotation.settings import AnnotationSettings
from transforms.annotation.tagger.settings import ARGUMENTS
from transforms.job.job import Job

_WORKER_BYTES = 2**30
_CHARS_WORTH_A_WORKER = 60_000  # Less is annotated sooner than another process starts.


def check_device(settings: AnnotationSettings) -> None:
    """Fails unless this machine can run the tagger on the chosen device."""
    if settings.device != "cpu":
        from transforms.annotation.tagger.runtime import open_session

        open_session(f"{settings.tagger_folder}/{ARGUMENTS}", settings.device)


def count_workers(job: Job, requested: int | None) -> int:
    """One a core, as far as memory and the size of the job allow."""
    if requested:
        return requested
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if job.settings.annotation.device == "cuda":
        cores = min(cores or 1, 4)  # Each worker holds its own CUDA context.
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    useful = min(job.expected_units, job.expected_units * job.unit_chars // _CHARS_WORTH_A_WORKER)
    return max(1, min(cores or 1, memory // _WORKER_BYTES - 1, useful))


def run_locally(build: Callable[[beam.Pipeline], None], options: PipelineOptions, job: Job) -> None:
    """Runs a pipeline, and fails at once if a worker dies: Beam would wait for it for ever."""
    environment = _choose_workers(options, job)
    worker = options.view_as(WorkerOptions)
    worker.default_sdk_harness_log_level = worker.default_sdk_harness_log_level or "WARNING"
    encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options())
    info = fn_runner.ExtendedProvisionInfo(
        beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded)
    )
    pipeline = beam.Pipeline(fn_runner.FnApiRunner(environment, provision_info=info), options)
    build(pipeline)

    outcome: queue.Queue[BaseException | None] = queue.Queue()

    def run() -> None:
        try:
            with _loopback_only():
                pipeline.run().wait_until_finish()
            outcome.put(None)
        except BaseException as error:
            outcome.put(error)

    def on_thread_error(failure: threading.ExceptHookArgs) -> None:
        if failure.thread and failure.thread.name == "run_worker":
            advice = "If memory ran out, lower --direct_num_workers. Finished shards are kept"
            message = f"A worker died ({failure.exc_value}). {advice}: rerun to resume."
            outcome.put(NewsmillError(message))
        elif not isinstance(failure.exc_value, grpc.RpcError):
            usual_hook(failure)

    # A lost worker also breaks its channels, of which Beam would print long tracebacks.
    logging.getLogger("apache_beam.runners.worker.data_plane").setLevel(logging.CRITICAL)
    usual_hook, threading.excepthook = threading.excepthook, on_thread_error
    threading.Thread(target=run, daemon=True).start()
    while outcome.empty():  # A blocking wait misses a Ctrl-C that lands on another thread.
        time.sleep(0.05)
    error = outcome.get()
    if error is not None:
        with contextlib.suppress(queue.Empty):  # A death can surface first as a broken channel.
            error = error if isinstance(error, NewsmillError) else outcome.get(timeout=0.5)
        assert error is not None
        raise error
    threading.excepthook = usual_hook


@contextlib.contextmanager
def _loopback_only() -> Iterator[None]:
    """Beam's servers ask for no password, and it has no option to keep them off the network."""
    usual = grpc.server

    def server(*arguments: Any, **options: Any) -> grpc.Server:
        made = usual(*arguments, **options)
        bind = made.add_insecure_port
        made.add_insecure_port = lambda address: bind(address.replace("[::]", "localhost"))
        return made

    grpc.server = server
    try:
        yield
    finally:
        grpc.server = usual


def _choose_workers(options: PipelineOptions, job: Job) -> SubprocessSDKEnvironment | None:
    """Sets the number of workers, and returns how to start one if they are processes."""
    direct = options.view_as(DirectOptions)
    named = {flag.partition("=")[0] for flag in options._flags}  # Beam's defaults do not count.
    if "--direct_running_mode" in named and direct.direct_running_mode != "multi_processing":
        return None
    requested = direct.direct_num_workers if "--direct_num_workers" in named else None
    direct.direct_num_workers = count_workers(job, requested)
    direct.direct_running_mode = None  # Any mode would replace our command with Beam's.
    if direct.direct_num_workers == 1:
        return None
    return SubprocessSDKEnvironment.from_command_string(_worker_command(options))


def _worker_command(options: PipelineOptions) -> str:
    """Quoted, since Beam hands it to a shell, and a path may hold spaces."""
    # A worker finds our packages first, and then whatever the driver can, such as a user's layer.
    search_path = dict.fromkeys(map(os.path.abspath, [str(Path(__file__).parents[2]), *sys.path]))
    command = [sys.executable, "-P", "-m", "pipelines.runners.worker", str(os.getpid())]
    if {"boto3", "google.auth"} & sys.modules.keys():
        command.append("--clouds")
    if options.view_as(WorkerOptions).default_sdk_harness_log_level:
        command.append("--beam_logs")
    return f"PYTHONPATH={shlex.quote(os.pathsep.join(search_path))} exec {shlex.join(command)}"
