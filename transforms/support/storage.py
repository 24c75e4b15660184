"""Files on disk or, through Beam's file systems, in cloud storage.

Failures become a `NewsmillError` that names the path. Beam is imported only for remote paths.
"""

import contextlib
import os
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from schemas.errors import NewsmillError

_EXTRAS = {"gs": "gcp", "s3": "aws"}


class FileInfo(NamedTuple):
    """What a listing tells of a file."""

    path: str
    size: int
    modified: float


def is_remote(path: str) -> bool:
    """Whether the path is a URL such as `gs://bucket/name`."""
    return "://" in path


def _remote(path: str) -> Any:
    from apache_beam.io.filesystems import FileSystems

    try:
        return FileSystems.get_filesystem(path)
    except ValueError as error:
        extra = _EXTRAS.get(path.partition("://")[0])
        remedy = f"install newsmill's `{extra}` extra" if extra else "use gs://, s3:// or a file"
        raise NewsmillError(f"Cannot reach {path}: {remedy}.") from error


@contextlib.contextmanager
def _naming(action: str, path: str) -> Iterator[None]:
    """Cloud clients raise errors of many types, so on remote paths all are caught."""
    try:
        yield
    except NewsmillError:
        raise
    except Exception as error:
        if not isinstance(error, OSError) and not is_remote(path):
            raise
        cause = getattr(error, "strerror", None) or error
        raise NewsmillError(f"Cannot {action} {path}: {cause}") from error


def open_binary(path: str) -> IO[bytes]:
    """Opens a file for reading, as it is stored."""
    with _naming("read", path):
        if is_remote(path):
            file: IO[bytes] = _remote(path).open(path, compression_type="uncompressed")
            return file
        return open(path, "rb")


def read_bytes(path: str) -> bytes:
    """A whole file."""
    with open_binary(path) as file, _naming("read", path):
        return file.read()


def write_bytes(path: str, content: bytes, scratch: str) -> None:
    """Makes a file appear whole or not at all, by way of a temporary one in `scratch`."""
    temporary = f"{scratch}/{uuid.uuid4().hex}"
    with _naming("write", path):
        if is_remote(path):
            files = _remote(path)
            with files.create(temporary, compression_type="uncompressed") as file:
                file.write(content)
            files.rename([temporary], [path])
            return
        for folder in (scratch, os.path.dirname(path)):
            os.makedirs(folder, exist_ok=True)
        try:
            with open(temporary, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, path)
        finally:
            Path(temporary).unlink(missing_ok=True)


def exists(path: str) -> bool:
    """Whether there is a file at the path."""
    with _naming("look for", path):
        return bool(_remote(path).exists(path)) if is_remote(path) else os.path.isfile(path)


def delete(paths: Iterable[str]) -> None:
    """Removes files that may be gone already."""
    for path in paths:
        with _naming("remove", path):
            if not is_remote(path):
                Path(path).unlink(missing_ok=True)
            elif exists(path):
                _remote(path).delete([path])


def walk(folder: str) -> list[FileInfo]:
    """The files below a folder, by path. A folder that does not exist has none."""
    with _naming("list", folder):
        if is_remote(folder):
            return match(f"{folder}/**")
        return sorted(_walk_local(folder, set())) if os.path.isdir(folder) else []


def _walk_local(folder: str, visited: set[str]) -> Iterator[FileInfo]:
    if (real := os.path.realpath(folder)) in visited:  # Links are followed, but not in circles.
        return
    visited.add(real)
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.is_dir():
                yield from _walk_local(entry.path, visited)
            elif entry.is_file() or entry.is_symlink():
                yield local_info(entry.path)


def local_info(path: str) -> FileInfo:
    """A local file's size and time. A broken link counts as empty, and fails when it is read."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return FileInfo(path, 0, 0)
    return FileInfo(path, status.st_size, status.st_mtime)


def match(pattern: str) -> list[FileInfo]:
    """The remote files that match a name or glob, by path."""
    with _naming("list", pattern):
        found = _remote(pattern).match([pattern])[0].metadata_list
    infos = (FileInfo(f.path, f.size_in_bytes, f.last_updated_in_seconds) for f in found)
    return sorted(info for info in infos if not info.path.endswith("/"))
