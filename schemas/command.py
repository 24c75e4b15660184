"""How every command starts and ends: one line for an error, and an exit status."""

import logging
import sys
from collections.abc import Callable

from schemas.errors import NewsmillError
from schemas.terminal import printable

_PACKAGES = ("newsmill", "pipelines", "transforms", "models", "tagger_training")


def command_name(module: str) -> str:
    """What the user typed to start a command: `newsmill NAME`, or else `python -m MODULE`."""
    return sys.argv[0] if sys.argv[0].startswith("newsmill ") else f"python -m {module}"


class _PrintableFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(record.message, lines=True)


def guarded(work: Callable[[], object]) -> int:
    """Does a command's work, and returns its exit status."""
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter())
    logging.basicConfig(handlers=[handler])
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        work()
    except (NewsmillError, OSError) as error:
        print(f"error: {printable(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Finished work is kept: rerun to resume.", file=sys.stderr)
        return 130
    return 0
