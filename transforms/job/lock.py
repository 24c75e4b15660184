"""Keeps two jobs on one machine out of the same output folder."""

import contextlib
import fcntl
import os
from collections.abc import Iterator

from schemas.errors import NewsmillError
from transforms.job.job import Output
from transforms.support import storage


@contextlib.contextmanager
def output_lock(output: Output) -> Iterator[None]:
    """Holds a local folder. The system lets go when the process ends, however it ends.

    Cloud storage has no locks. There, twin jobs write equal files under equal names, and
    different jobs never share a name.
    """
    if storage.is_remote(output.root):
        yield
        return
    with contextlib.ExitStack() as stack:
        try:
            os.makedirs(output.work, exist_ok=True)
            file = stack.enter_context(open(output.lock, "ab"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise NewsmillError(f"Another job is writing to {output.root}.") from error
        except OSError as error:
            raise NewsmillError(f"Cannot write to {output.root}: {error.strerror}") from error
        yield
