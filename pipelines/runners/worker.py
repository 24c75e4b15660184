"""Our commands' processes: the driver, and a local worker, which is made to end with it."""

import ctypes
import gc
import logging
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable

from schemas.command import guarded
from transforms.support import lean_imports

_NAMES_A_CLOUD = re.compile("://|dataflow", re.IGNORECASE)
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
    for stream in (sys.stdout, sys.stderr):  # In an ASCII locale, a file name must still print.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def run_as_program(main: Callable[[], int]) -> None:
    """Runs the Beam command in `sys.argv` in a process of its own."""
    prepare_process()
    status = 0
    if not {"-h", "--help"} & {*sys.argv}:
        status = guarded(lambda: _import_beam(any(map(_NAMES_A_CLOUD.search, sys.argv))))
    status = status or main()
    sys.stdout.flush()
    if status:  # After a failure, Beam's threads would keep the process alive.
        os._exit(status)
    gc.freeze()  # Python's last collections would walk every object, for half a second.


def _import_beam(clouds: bool) -> None:
    logging.disable(logging.WARNING)  # Beam warns of connectors that no job here uses.
    try:
        lean_imports.import_beam(clouds)
    finally:
        logging.disable(logging.NOTSET)
    gc.freeze()  # What is imported stays, so no collection need look at it again.


def _end_with(driver: int) -> None:
    """Has Linux kill this process when the driver ends. Other systems are polled."""

    def poll() -> None:
        while os.getppid() == driver:
            time.sleep(0.2)
        os._exit(1)

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    threading.Thread(target=poll, daemon=True).start()


def _work(clouds: bool) -> None:
    _import_beam(clouds)
    import grpc
    from apache_beam.runners.worker import sdk_worker, sdk_worker_main

    def on_thread_error(failure: threading.ExceptHookArgs) -> None:
        if not isinstance(failure.exc_value, grpc.RpcError):  # Which means that the driver ended.
            usual_hook(failure)

    usual_hook, threading.excepthook = threading.excepthook, on_thread_error
    # Logs go straight to the driver's stderr, but for a failed step's traceback, which Beam
    # both prints and logs. The driver is sent it as well, and reports it once.
    del os.environ["LOGGING_API_SERVICE_DESCRIPTOR"]
    sdk_worker.print = lambda *_, **__: None
    if "--beam_logs" not in sys.argv:
        logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
    sdk_worker_main.main(sys.argv[:1])


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to report.
    _end_with(int(sys.argv[1]))
    prepare_process()
    worker_status = guarded(lambda: _work("--clouds" in sys.argv))
    gc.freeze()
    sys.exit(worker_status)
