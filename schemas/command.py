"""How every command starts and ends: one line for an error, and an exit status."""

import logging
import sys
from collections.abc import Callable

from schemas.errors import NewsmillError

_PACKAGES = ("pipelines", "transforms", "models", "tagger_training")


def guarded(work: Callable[[], object]) -> int:
    """Does a command's work, and returns its exit status."""
    logging.basicConfig(format="%(message)s")
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        work()
    except (NewsmillError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Finished work is kept: rerun to resume.", file=sys.stderr)
        return 130
    return 0
