"""Files on disk or in cloud storage, which behave alike.

Failures become a `NewsmillError` that names the path. Beam is imported only for remote paths.
"""

import contextlib
import glob
import hashlib
import os
import re
import shutil
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from schemas.errors import NewsmillError
from transforms.support import clouds

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_REQUESTS_AT_ONCE = 8  # Both clouds' clients keep ten connections.


class AccessDenied(NewsmillError):
    """The user may not read, list or write there."""


class FileInfo(NamedTuple):
    """What a listing tells of a file."""

    path: str
    size: int
    modified: float


def is_remote(path: str) -> bool:
    """Whether the path is a URL such as `gs://bucket/name`."""
    return "://" in path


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
        denied = isinstance(error, PermissionError) or clouds.http_status(error) in (401, 403)
        message = f"Cannot {action} {path}: {getattr(error, 'strerror', None) or error}"
        raise (AccessDenied if denied else NewsmillError)(message) from error


def open_binary(path: str) -> IO[bytes]:
    """Opens a file for reading and seeking, as it is stored."""
    with _naming("read", path):
        return clouds.open_object(path) if is_remote(path) else open(path, "rb")


def read_bytes(path: str) -> bytes:
    """A whole file."""
    with _naming("read", path):
        return clouds.store(path).read(path) if is_remote(path) else Path(path).read_bytes()


def map_ahead(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """As `map`, but with a few calls under way at once, which hides a cloud's latency."""
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        pending: deque[Future[_Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) == _REQUESTS_AT_ONCE:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _for_each(function: Callable[[str], _Result], paths: Iterable[str]) -> Iterator[_Result]:
    paths = list(paths)
    return map_ahead(function, paths) if any(map(is_remote, paths)) else map(function, paths)


def read_many(paths: Iterable[str]) -> Iterator[bytes]:
    """Whole files, in order."""
    return _for_each(read_bytes, paths)


def checksums(paths: Iterable[str]) -> list[str | None]:
    """Each file's SHA-256, or `None` if it is missing.

    A remote file that `write_bytes` wrote is not downloaded.
    """
    return list(_for_each(_checksum, paths))


def _checksum(path: str) -> str | None:
    with _naming("read", path):
        try:
            if is_remote(path) and (recorded := clouds.store(path).recorded_checksum(path)):
                return recorded
        except Exception as error:
            if clouds.http_status(error) == 404:
                return None
            raise
        return hashlib.sha256(read_bytes(path)).hexdigest() if exists(path) else None


def write_bytes(path: str, content: bytes, scratch: str) -> None:
    """Makes a file appear whole or not at all: on disk, by way of a temporary one in `scratch`."""
    with _naming("write", path):
        if is_remote(path):
            clouds.store(path).write(path, content, hashlib.sha256(content).hexdigest())
            return
        for folder in (scratch, os.path.dirname(path)):
            os.makedirs(folder, exist_ok=True)
        temporary = Path(scratch, uuid.uuid4().hex)
        try:
            with temporary.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)


def exists(path: str) -> bool:
    """Whether there is a file at the path."""
    with _naming("look for", path):
        if not is_remote(path):
            return os.path.isfile(path)
        return not _is_bucket(path) and bool(clouds.store(path).io.exists(path))


def _is_bucket(path: str) -> bool:
    return "/" not in path.partition("://")[2].rstrip("/")


def delete(paths: Iterable[str]) -> None:
    """Removes files that may be gone already. Remote ones go in batches, in no set order."""
    remote = defaultdict(list)
    for path in paths:
        if is_remote(path):
            remote[path.partition("://")[0]].append(path)
            continue
        with _naming("remove", path):
            Path(path).unlink(missing_ok=True)
    for batch in remote.values():
        with _naming("remove", batch[0]):
            outcomes = clouds.store(batch[0]).delete(batch)
        for path, error in outcomes:
            if error:
                raise NewsmillError(f"Cannot remove {path}: error {error}")


def move(pairs: Iterable[tuple[str, str]]) -> None:
    """Moves each source over its target, which appears whole. A cloud does the copying itself."""
    targets = dict(pairs)

    def place(source: str) -> None:
        with _naming("write", target := targets[source]):
            if is_remote(source):
                clouds.store(source).copy(source, target)
            else:
                os.makedirs(os.path.dirname(target), exist_ok=True)
                os.replace(source, target)

    list(_for_each(place, targets))
    delete(filter(is_remote, targets))


def delete_folder(folder: str) -> None:
    """Removes a folder that may be gone already, with all that it holds. Links are not followed."""
    if is_remote(folder):
        delete(file.path for file in walk(folder))
    else:  # A twin job may be writing or removing there too.
        shutil.rmtree(folder, ignore_errors=True)


def walk(folder: str) -> list[FileInfo]:
    """The files below a folder, by path. A folder that does not exist has none."""
    if is_remote(folder):
        return _list_remote(f"{folder.rstrip('/')}/")
    return _list_local([folder]) if os.path.isdir(folder) else []


def expand(path: str) -> list[FileInfo]:
    """The files that a name, a folder or a glob stands for, by path.

    A glob takes all that lies below a folder that it matches, and `**/` matches any number of
    folders, or none. A path that exists is never taken for a glob.
    """
    start = re.split(r"[*?\[]", path)[0]
    if is_remote(path):
        if start == path:
            return walk(path) or [f for f in _list_named(path) if f.path == path]
        found = _list_named(start)
        named = [file for file in found if f"{file.path}/".startswith(f"{path}/")]
        return named or _matching(found, path)
    if os.path.lexists(path):
        return _list_local([path])
    # Python's own `**` follows links in circles.
    pattern = os.path.abspath(path)
    before_any_depth = re.split(r"/\*\*(?:/|$)", pattern)[0] or "/"
    return _matching(_list_local(sorted(glob.glob(before_any_depth, include_hidden=True))), pattern)


def _matching(files: list[FileInfo], pattern: str) -> list[FileInfo]:
    from fsspec.utils import glob_translate

    names = [name if name == "**" else re.sub(r"\*+", "*", name) for name in pattern.split("/")]
    names += ["*"] * (names[-1] == "**")
    matcher = re.compile(glob_translate("/".join([*names, "**"])))
    return [file for file in files if matcher.match(f"{file.path}/")]


def _list_named(prefix: str) -> list[FileInfo]:
    """A bucket's name is no object's, nor can it be a glob."""
    return _list_remote(prefix) if "/" in prefix.partition("://")[2] else []


def _list_remote(prefix: str) -> list[FileInfo]:
    with _naming("list", prefix):
        return sorted(FileInfo(*fields) for fields in clouds.list_objects(prefix))


def _list_local(roots: list[str]) -> list[FileInfo]:
    """Links to folders are followed last, so that a folder is listed once, under its own name."""
    files, visited, links = [], set(), deque[str]()

    def visit(path: str, is_folder: bool) -> None:
        if not is_folder:
            files.append(local_info(path))
        elif (real := os.path.realpath(path)) not in visited:
            visited.add(real)
            with _naming("list", path), os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            for entry in entries:
                if entry.is_symlink():
                    links.append(entry.path)
                elif entry.is_dir() or entry.is_file():
                    visit(entry.path, entry.is_dir())

    for root in roots:
        if os.path.islink(root) and len(roots) > 1:
            links.append(root)
        else:
            visit(root, os.path.isdir(root))
    while links:
        link = links.popleft()
        target, place = os.path.realpath(link), os.path.realpath(os.path.dirname(link))
        if not Path(place).is_relative_to(target):  # It would lead round, or out to the neighbours.
            visit(link, os.path.isdir(link))
    return sorted(files)


def local_info(path: str) -> FileInfo:
    """A local file's size and time. A broken link counts as empty, and fails when it is read."""
    try:
        status = os.stat(path)
    except OSError:
        return FileInfo(path, 0, 0)
    return FileInfo(path, status.st_size, status.st_mtime)
