"""Streams a folder of shards, on disk or in cloud storage, checking it on the way."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from schemas.arrow import VERSION_KEY, to_documents, upgrade
from schemas.errors import DatasetError
from schemas.manifest import MANIFEST_NAME, REJECTS_FOLDER, UNIT_NAME, Manifest, check_version
from schemas.records import SPLITS, Document

_BATCH_ROWS = 64
_REJECT_KEYS = ("source", "reason", "detail", "doc_id")
REPAIR = "Rerun the job that made it, which rebuilds only what is missing."


class Dataset:
    """The output of one job, at a local, `gs://` or `s3://` path.

    Raises `DatasetError` if it is unfinished, damaged or of a newer format. Sizes are checked on
    opening, and a shard's checksum before its first row is given out. With `allow_unfinished`,
    a folder that has no manifest yet gives the shards that it has so far.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        allow_unfinished: bool = False,
        filesystem: fs.FileSystem | None = None,
    ) -> None:
        self.path = os.fspath(path).rstrip("/")
        self._files, self._root = _locate(self.path, filesystem)
        sizes = self._list()
        self.manifest: Manifest | None = None
        if MANIFEST_NAME in sizes:
            where = f"{self.path}/{MANIFEST_NAME}"
            self.manifest = Manifest.from_json(self._read(MANIFEST_NAME), where)
            for shard in self.manifest.shards:
                if sizes.get(shard.path) != shard.bytes:
                    fault = "has the wrong size" if shard.path in sizes else "is missing"
                    raise DatasetError(f"{self.path}/{shard.path} {fault}. {REPAIR}")
        elif not sizes:
            raise DatasetError(f"{self.path} holds no newsmill dataset.")
        elif not allow_unfinished:
            raise DatasetError(
                f"{self.path} is unfinished: it has no {MANIFEST_NAME}. Rerun the job to finish "
                "it, or pass allow_unfinished=True to read the shards that it has."
            )
        found = sorted(name for name in sizes if name.endswith(".parquet"))
        self._checksums: dict[str, str | None] = (
            {shard.path: shard.sha256 for shard in self.manifest.shards}
            if self.manifest
            else dict.fromkeys(found)
        )
        self.unlisted_files = [name for name in found if name not in self._checksums]

    def documents(self, split: str | None = None) -> Iterator[Document]:
        """The documents of one split, or of all, with one shard in memory at a time."""
        for batch in self.batches(split):
            yield from to_documents(batch)

    def batches(
        self, split: str | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """The same rows as Arrow batches, which is faster when few columns are needed."""
        if split is not None and split not in SPLITS:
            raise ValueError(f"Unknown split {split!r}: use one of {', '.join(SPLITS)}.")
        for name in self._checksums:
            if split is None or name.startswith(f"{split}/"):
                yield from self.shard_batches(name, columns)

    def shard_batches(
        self, name: str, columns: Sequence[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """The rows of one shard, named by its `path` in the manifest."""
        where = f"{self.path}/{name}"
        return parse_shard(self._read(name), where, self._checksums[name], columns)

    def rejects(self) -> Iterator[dict[str, Any]]:
        """The documents that are not rows: each one's `source`, `reason`, `detail` and `doc_id`."""
        checksums = self.manifest.reject_files if self.manifest else {}
        found = self._list([REJECTS_FOLDER])
        is_listed = self.manifest and self.manifest.jobs
        for name in checksums if is_listed else sorted(filter(UNIT_NAME.search, found)):
            where = f"{self.path}/{name}"
            if name not in found:
                raise DatasetError(f"{where} is missing. {REPAIR}")
            yield from parse_rejects(self._read(name), where, checksums.get(name))

    def _list(self, folders: Sequence[str] = SPLITS) -> dict[str, int]:
        """The sizes of the files in some folders and of the manifest."""
        try:
            found = self._files.get_file_info([f"{self._root}/{MANIFEST_NAME}"])
            for name in folders:
                folder = fs.FileSelector(f"{self._root}/{name}", allow_not_found=True)
                found += self._files.get_file_info(folder)
        except OSError as error:
            raise DatasetError(f"Cannot list {self.path}: {error}") from error
        return {
            info.path.removeprefix(f"{self._root}/"): info.size
            for info in found
            if info.is_file and not info.base_name.startswith(".")
        }

    def _read(self, name: str) -> bytes:
        try:
            with self._files.open_input_stream(f"{self._root}/{name}") as file:
                content: bytes = file.read()
        except OSError as error:
            raise DatasetError(f"Cannot read {self.path}/{name}: {error}") from error
        return content


def parse_shard(
    content: bytes, where: str, sha256: str | None, columns: Sequence[str] | None = None
) -> Iterator[pa.RecordBatch]:
    """The rows in a shard's bytes, once its checksum and format version have passed."""
    _check(content, where, sha256)
    try:
        shard = pq.ParquetFile(pa.BufferReader(content))
        version = (shard.schema_arrow.metadata or {}).get(VERSION_KEY)
        if not (version and version.isdigit()):
            raise DatasetError(f"{where} is not a newsmill shard.")
        check_version(int(version), where)
        for rows in shard.iter_batches(_BATCH_ROWS, columns=columns):
            yield upgrade(rows, columns)
    except (pa.ArrowException, OSError) as error:
        raise DatasetError(f"{where} is damaged: {error}") from error


def parse_rejects(content: bytes, where: str, sha256: str | None) -> list[dict[str, Any]]:
    """The lines of a file of rejects, once its checksum has passed."""
    _check(content, where, sha256)
    try:
        lines = map(json.loads, filter(bytes.strip, content.splitlines()))
        return [{key: line[key] for key in _REJECT_KEYS} for line in lines]
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise DatasetError(f"{where} is damaged: {error!r}. {REPAIR}") from error


def _check(content: bytes, where: str, sha256: str | None) -> None:
    if sha256 not in (None, hashlib.sha256(content).hexdigest()):
        raise DatasetError(f"{where} is damaged: its checksum differs. {REPAIR}")


def read_documents(
    path: str | os.PathLike[str], split: str | None = None, *, allow_unfinished: bool = False
) -> Iterator[Document]:
    """Short for `Dataset(path).documents(split)`."""
    return Dataset(path, allow_unfinished=allow_unfinished).documents(split)


def _locate(path: str, filesystem: fs.FileSystem | None) -> tuple[fs.FileSystem, str]:
    """A path's file system and its name there. The clouds' usual endpoint variables apply."""
    scheme, remote, name = path.partition("://")
    if filesystem:
        return filesystem, name if remote else path
    if not remote:
        return fs.LocalFileSystem(), os.path.abspath(path)
    if scheme == "gs" and (emulator := os.environ.get("STORAGE_EMULATOR_HOST")):
        host = emulator.rpartition("://")[2]
        return fs.GcsFileSystem(anonymous=True, scheme="http", endpoint_override=host), name
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    if scheme == "s3" and endpoint:
        return fs.S3FileSystem(endpoint_override=endpoint), name
    try:
        files, name = fs.FileSystem.from_uri(path)
    except (pa.ArrowException, OSError) as error:
        raise DatasetError(f"Cannot open {path}: {error}") from error
    return files, name
