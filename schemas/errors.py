"""The errors that commands print as one line, without a traceback."""

import errno

_OF_THE_MACHINE = ("ENOMEM", "ENOSPC", "EDQUOT", "EMFILE", "ENFILE", "EIO", "ESTALE")


class NewsmillError(Exception):
    """A problem that the user can mend. The message names the file or value and the cause."""


class DatasetError(NewsmillError):
    """A folder of shards is missing, unfinished, damaged or of a newer format."""


class NewerFormatError(DatasetError):
    """A later release wrote it, so this one can neither read nor safely replace it."""


def is_exhaustion(error: BaseException | None) -> bool:
    """Whether memory, space or a disk gave out, so that a rerun may succeed."""
    code = errno.errorcode.get(error.errno or 0) if isinstance(error, OSError) else None
    return isinstance(error, MemoryError) or code in _OF_THE_MACHINE
