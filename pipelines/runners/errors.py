"""Finds a step's own error in what a runner makes of it.

Beam adds the step's name to the message, and a worker hands over its whole traceback as text.
"""

import builtins
import logging
import re
import traceback

_OS_ERRORS = [
    name for name, kind in vars(builtins).items() if OSError in getattr(kind, "__mro__", ())
]
_OURS = r"(?:schemas|transforms|pipelines)\.[\w.]+"
_STEP_ERROR = re.compile(
    rf"(?:^|RuntimeError: )(?:{_OURS}|{'|'.join(_OS_ERRORS)}): "
    r"((?:(?!\nTraceback \().)*?) \[while running '",
    re.MULTILINE | re.DOTALL,
)
_OUT_OF_MEMORY = re.compile(r"MemoryError\b.* \[while running '")


def step_error(error: BaseException) -> str | None:
    """The message of an error in a step, if it is the user's or the machine's and not a bug."""
    return _find("".join(traceback.format_exception_only(error)))


def is_not_step_error(record: logging.LogRecord) -> bool:
    """A logging filter: the command prints such an error once, as one line."""
    if isinstance(record.msg, BaseException):
        return not step_error(record.msg)
    return not _find(record.getMessage())


def _find(text: str) -> str | None:
    if _OUT_OF_MEMORY.search(text):
        return "A worker ran out of memory. Finished shards are kept: rerun with fewer workers."
    messages: list[str] = _STEP_ERROR.findall(text)
    return messages[-1] if messages else None
