"""An output folder: its layout, its bookkeeping, and which of its files are ours."""

import contextlib
import json
import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import filelock

from schemas.errors import NewsmillError
from schemas.manifest import MANIFEST_NAME, REJECTS_FOLDER, UNIT_NAME
from schemas.records import SPLITS
from transforms.support import storage

WORK_FOLDER = "_newsmill"

_Record = TypeVar("_Record")


@dataclass(frozen=True)
class Output:
    """With a `draft`, a job writes there, and the dataset in `root` stays whole meanwhile."""

    root: str
    draft: str | None = None

    @property
    def place(self) -> str:
        """Where a running job puts its shards, rejects and receipts."""
        return self.draft or self.root

    @property
    def manifest(self) -> str:
        return f"{self.root}/{MANIFEST_NAME}"

    @property
    def work(self) -> str:
        """Everything below this folder is ours."""
        return f"{self.root}/{WORK_FOLDER}"

    @property
    def spare_manifest(self) -> str:
        """No single job could work out the manifest of a dataset that was appended to."""
        return f"{self.work}/manifest.json"

    @property
    def identity(self) -> str:
        return f"{self.work}/job.json"

    @property
    def receipts(self) -> str:
        return f"{self.place}/{WORK_FOLDER}/receipts"

    @property
    def staging(self) -> str:
        """Needed only while a job is unfinished."""
        return f"{self.work}/staging"

    @property
    def scratch(self) -> str:
        return f"{self.staging}/tmp"

    def write(self, path: str, content: bytes) -> None:
        """Writes a file atomically."""
        storage.write_bytes(path, content, self.scratch)

    def write_json(self, path: str, value: object) -> None:
        """Writes a value as JSON with its checksum, atomically."""
        self.write(path, _sealed(json.dumps(value).encode()))

    def our_files(self) -> list[str]:
        """The shards and files of rejects that newsmill named, relative to `root`."""
        suffixes = dict.fromkeys(SPLITS, ".parquet") | {REJECTS_FOLDER: ".jsonl"}
        return [
            file.path[len(self.root) + 1 :]
            for folder, suffix in suffixes.items()
            for file in storage.walk(f"{self.root}/{folder}")
            if file.path.endswith(suffix)
            and UNIT_NAME.fullmatch(file.path[len(f"{self.root}/{folder}/") : -len(suffix)])
        ]

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Holds a local folder. The system lets go when the process ends, however it ends.

        Cloud storage has no locks. There, equal jobs share their work, and different jobs never
        share a file's name.
        """
        with contextlib.ExitStack() as stack:
            try:
                if not storage.is_remote(self.root):
                    os.makedirs(self.work, exist_ok=True)
                    stack.enter_context(filelock.FileLock(f"{self.work}/lock", blocking=False))
            except filelock.Timeout as error:
                raise NewsmillError(f"Another job is writing to {self.root}.") from error
            except OSError as error:
                raise NewsmillError(f"Cannot write to {self.root}: {error.strerror}") from error
            yield


def unit_of(path: str) -> str:
    """The name of the unit that a file belongs to, or "" if none."""
    found = UNIT_NAME.match(path.rpartition("/")[2])
    return found[0] if found else ""


def job_of(path: str) -> str:
    """The fingerprint of the job that wrote a unit's file, or "" if none."""
    return unit_of(path).removeprefix("part-").partition("-")[0]


def _sealed(content: bytes) -> bytes:
    return b'{"crc32": "%08x", "value": %s}' % (zlib.crc32(content), content)


def _unsealed(content: bytes) -> Any:
    value = content.partition(b'"value": ')[2][:-1]
    if _sealed(value) != content:
        raise ValueError("its checksum differs")
    return json.loads(value)


def read_json(path: str) -> Any:
    """The value in a file that `Output.write_json` wrote."""
    try:
        return _unsealed(storage.read_bytes(path))
    except ValueError as error:
        raise NewsmillError(f"{path} is damaged. Run the job again, which rebuilds it.") from error


def read_if_sound(path: str, build: Callable[[Any], _Record]) -> _Record | None:
    """What `build` makes of bookkeeping that can be done again, unless it is missing or damaged."""
    try:
        return build(_unsealed(storage.read_bytes(path))) if storage.exists(path) else None
    except (ValueError, TypeError, KeyError):
        return None
