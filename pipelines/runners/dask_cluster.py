"""`--runner DaskRunner`: a cluster that the user has started, with newsmill on every machine."""

import contextlib
import importlib.util
import logging
import os
import pkgutil
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import apache_beam as beam
import distributed
from apache_beam.options.pipeline_options import AwsOptions, PipelineOptions, S3Options
from apache_beam.runners.dask.dask_runner import DaskOptions

from pipelines.runners import user_code
from pipelines.runners.local import check_device
from schemas.errors import NewsmillError
from schemas.manifest import RELEASE
from transforms.annotation.settings import AnnotationSettings
from transforms.support import storage

_CLIENTS = {"gs": "google.cloud.storage", "s3": "boto3"}

logger = logging.getLogger(__name__)


def check(
    options: PipelineOptions,
    inputs: Sequence[str],
    output: str,
    settings: AnnotationSettings,
    layers: Sequence[str],
) -> None:
    """Sends the user's layers to the workers, and fails on what any of them lacks."""
    files = user_code.collect(layers).files
    paths = [*map(_existing_part, [*inputs, *filter(None, [settings.srl_archive])])]
    versions = {layer: _version(layer) for layer in layers}
    with _connect(options) as client, _marked(output) as mark:
        try:
            if files:
                client.register_plugin(_Modules(files))
            needs = RELEASE, [*paths, mark], settings, versions
            problems = client.run(_check_here, *needs, on_error="return")
        except Exception as error:  # Whatever unpickling our code raised there.
            raise NewsmillError(f"Is newsmill {RELEASE} on all the cluster? {error!r}") from error
        threads = max(client.nthreads().values(), default=1)
    for worker, problem in problems.items():
        if problem:
            raise NewsmillError(f"Dask worker {worker} cannot run the job: {problem}")
    if threads > 1:
        logger.warning(
            "warning: a worker process annotates on one thread, so its others will idle. "
            "Start workers with --nthreads 1 --nworkers=-1."
        )


def file_options(options: PipelineOptions) -> dict[str, Any]:
    """The flags for S3, since Beam gives Dask's workers no options."""
    views = (options.view_as(kind) for kind in (AwsOptions, S3Options))
    return {k: v for view in views for k, v in view.get_all_options(current_only=True).items()}


def run(build: Callable[[beam.Pipeline], None], options: PipelineOptions) -> None:
    """Runs a pipeline to its end."""
    dask = options.view_as(DaskOptions)
    if not dask.npartitions and not dask.partition_size:
        dask.partition_size = 1  # The default of 128 would make a job one task.
    pipeline = beam.Pipeline(options=options)
    build(pipeline)
    result = pipeline.run()
    with result.client:  # Beam leaves it open.
        try:
            result.wait_until_finish()
        except distributed.KilledWorker as error:
            raise NewsmillError(
                "Dask's workers kept dying. Give each 1 GB or more, and rerun to resume."
            ) from error


def _connect(options: PipelineOptions) -> distributed.Client:
    dask = options.view_as(DaskOptions)
    if not dask.address:
        raise NewsmillError("DaskRunner needs --dask_client_address tcp://HOST:PORT.")
    timeout = {"timeout": dask.timeout} if isinstance(dask.timeout, int) else {}
    try:
        return distributed.Client(dask.address, set_as_default=False, **timeout)
    except (OSError, ValueError) as error:
        raise NewsmillError(f"Cannot reach the cluster: {error}") from error


def _existing_part(path: str) -> str:
    """A local path as far as it exists, since it may be a glob or yet to be made."""
    if storage.is_remote(path):
        return path
    return str(next(part for part in (Path(path), *Path(path).parents) if part.exists()))


@contextlib.contextmanager
def _marked(output: str) -> Iterator[str]:
    """A path that a worker sees only if it shares the output's disk, and not just its name."""
    if storage.is_remote(output):
        yield output
        return
    with tempfile.NamedTemporaryFile(dir=_existing_part(output), prefix=".newsmill-") as mark:
        yield mark.name


def _version(layer: str) -> str:
    return str(pkgutil.resolve_name(layer).version)


def _check_here(
    release: str, paths: Sequence[str], settings: AnnotationSettings, layers: Mapping[str, str]
) -> None:
    """Runs on each worker."""
    if release != RELEASE:
        raise NewsmillError(f"it has newsmill {RELEASE}, not {release}.")
    for path in paths:
        if client := _CLIENTS.get(path.partition("://")[0]):
            importlib.import_module(client)
        elif not storage.is_remote(path) and not os.path.exists(path):
            raise NewsmillError(f"it cannot see {path}. Use a shared folder or cloud storage.")
    for layer, version in layers.items():
        if _version(layer) != version:
            raise NewsmillError(f"it has version {_version(layer)} of {layer}, not {version}.")
    if settings.srl_archive and not importlib.util.find_spec("torch"):
        raise NewsmillError("--srl_archive needs the `train` extra there too.")
    check_device(settings)


class _Modules(distributed.WorkerPlugin):
    """Puts modules on each worker's path, also on one that joins later, in place of old copies."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._names = sorted({path.partition("/")[0].partition(".")[0] for path in files})
        self.name = f"newsmill-{'-'.join(self._names)}"

    def setup(self, worker: distributed.Worker) -> None:
        self._folder = tempfile.mkdtemp(dir=worker.local_directory)
        for name, content in self._files.items():
            (path := Path(self._folder, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        for module in [name for name in sys.modules if name.partition(".")[0] in self._names]:
            del sys.modules[module]
        sys.path.insert(0, self._folder)

    def teardown(self, worker: distributed.Worker) -> None:
        sys.path.remove(self._folder)
        shutil.rmtree(self._folder, ignore_errors=True)
