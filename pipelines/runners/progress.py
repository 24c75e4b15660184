"""Shows a job's progress, from the receipts in its output folder, so on any runner."""

import contextlib
import logging
import sys
import threading
import time
from collections.abc import Iterator

from tqdm import tqdm

from schemas.errors import NewsmillError
from schemas.terminal import counted
from transforms.job.job import Job
from transforms.job.planning import Plan, read_plan
from transforms.support import storage

_LOG_SECONDS = 10
_LONG_JOB_DOCUMENTS = 1000  # Above this, warnings are also shown before the work.
_FORMAT = "{percentage:3.0f}% {bar} {n:,} of {total:,} documents, {rate_fmt}, {remaining} left"

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def show_progress(job: Job) -> Iterator[None]:
    """Draws a bar on a terminal, and logs a line now and then anywhere else."""
    stop = threading.Event()
    thread = threading.Thread(target=_watch, args=(job, stop), daemon=True)
    logger.info("Reading %s", counted(job.identity.inputs["files"], "input file"))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=2)


def _watch(job: Job, stop: threading.Event) -> None:
    pause = 10 if storage.is_remote(job.output.root) else 0.5
    earlier = _receipts(job, set())
    plan = None
    while plan is None and not stop.wait(pause):
        with contextlib.suppress(NewsmillError):  # It is not written yet.
            plan = read_plan(job)
    if plan is None:
        return
    total, before = sum(unit.documents for unit in plan.units), _documents(plan, earlier)
    for warning in plan.warnings if total > _LONG_JOB_DOCUMENTS else []:
        logger.warning("warning: %s", warning)
    verb, resumed = job.source.verb, f", {before:,} done already"
    logger.info("%s %s%s", verb, counted(total, "document"), resumed * bool(before))
    began = logged = time.monotonic()
    terminal, names, done = sys.stderr.isatty(), earlier, before
    with tqdm(
        total=total, initial=before, bar_format=_FORMAT, unit="", smoothing=0, disable=not terminal
    ) as bar:
        while done < total:
            stopped = stop.wait(pause)
            names = _receipts(job, names)
            bar.update((now_done := _documents(plan, names)) - done)
            done, now = now_done, time.monotonic()
            if not terminal and done > before and (now - logged > _LOG_SECONDS or done == total):
                rate, logged = (done - before) / (now - began), now
                left = tqdm.format_interval((total - done) / rate)
                logger.info("%s", f"{done:,} of {total:,} documents, {rate:.1f}/s, {left} left")
            if stopped:
                break


def _receipts(job: Job, known: set[str]) -> set[str]:
    """The units that have a receipt. A listing that fails only delays the display."""
    try:
        files = storage.walk(job.output.receipts)
    except NewsmillError:
        return known
    return {file.path.rpartition("/")[2].removesuffix(".json") for file in files}


def _documents(plan: Plan, names: set[str]) -> int:
    return sum(unit.documents for unit in plan.units if unit.name in names)
