"""The errors that commands print as one line, without a traceback."""


class NewsmillError(Exception):
    """A problem that the user can mend. The message names the file or value and the cause."""


class DatasetError(NewsmillError):
    """A folder of shards is missing, unfinished, damaged or of a newer format."""


class NewerFormatError(DatasetError):
    """A later release wrote it, so this one can neither read nor safely replace it."""
