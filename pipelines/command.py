"""How every command starts and ends: one line for an error, and an exit status."""

import logging
import os
import sys
from collections.abc import Callable

from schemas.errors import NewsmillError


def guarded(work: Callable[[], object]) -> int:
    """Does a command's work, and returns its exit status."""
    logging.basicConfig(format="%(message)s")
    for package in ("pipelines", "transforms"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        work()
    except NewsmillError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Finished shards are kept: rerun to resume.", file=sys.stderr)
        return 130
    return 0


def run_as_program(main: Callable[[], int]) -> None:
    """Runs a Beam command in a process of its own."""
    from pipelines.worker import prepare_process

    prepare_process()
    status = main()
    sys.stdout.flush()
    if status:  # After a failure, Beam's threads would keep the process alive.
        os._exit(status)
