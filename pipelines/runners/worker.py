"""Our commands' processes: the driver, and a local worker, which is made to end with it."""

import contextlib
import ctypes
import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from transforms.support import lean_imports

_SET_PARENT_DEATH_SIGNAL = 1
# Rows are many small objects with no cycles. Python's 700 would scan them again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def prepare_process() -> None:
    """Sets up a process that the command owns. Its workers inherit the settings."""
    lean_imports.enable()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Without its gcp extra, Beam warns on import about BigQuery, which no job here uses.
    logging.getLogger().addFilter(lambda record: "bigquery" not in str(record.msg).lower())
    for stream in (sys.stdout, sys.stderr):  # In an ASCII locale, a file name must still print.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def run_as_program(main: Callable[[], int]) -> None:
    """Runs a Beam command in a process of its own."""
    prepare_process()
    status = main()
    sys.stdout.flush()
    if status:  # After a failure, Beam's threads would keep the process alive.
        os._exit(status)


def _end_with(driver: int) -> None:
    """Has Linux kill this process when the driver ends. Other systems are polled."""

    def poll() -> None:
        while os.getppid() == driver:
            time.sleep(0.2)
        os._exit(1)

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    threading.Thread(target=poll, daemon=True).start()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to report.
    _end_with(int(sys.argv[1]))
    prepare_process()
    from apache_beam.runners.worker import sdk_worker_main

    # Beam prints a step's traceback here, and also sends it to the driver, which reports it.
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stderr(nowhere):
        sdk_worker_main.main(sys.argv[:1])
