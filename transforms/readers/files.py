"""Reads any supported file as a stream of articles and rejects."""

import contextlib
import gzip
import tarfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from schemas.errors import NewsmillError
from transforms.articles import Article, Reason, Reject, vet
from transforms.readers.archives import read_archive
from transforms.readers.decoding import decompressed, name_as_text
from transforms.readers.formats import Format, detect_format, without_gz
from transforms.readers.pairs import read_pair
from transforms.readers.rows import Columns, row_article
from transforms.readers.single import read_single
from transforms.readers.tables import csv_rows, json_rows, parquet_rows
from transforms.support import storage

TABLES = {Format.PARQUET: parquet_rows, Format.JSON_LINES: json_rows, Format.CSV: csv_rows}
DAMAGE = (
    EOFError,
    gzip.BadGzipFile,
    zlib.error,
    tarfile.TarError,
    pa.ArrowException,
    UnicodeError,
)


class InputFile(NamedTuple):
    """A file to read. `name` is its path below the folder that all the inputs share."""

    path: str
    name: str
    size: int = 0
    target: str | None = None  # The path of a `.source` file's `.target`.


def read_file(
    file: InputFile, columns: Columns, ignore: Callable[[str], None]
) -> Iterator[Article | Reject]:
    """Each document in a file, once. `ignore` is told of archive members that are not documents.

    A fault in one document makes it a reject. One that hides an unknown number of documents,
    as a truncated archive does, raises `NewsmillError`.
    """
    kind = detect_format(file.path)
    try:
        for item in _read(file, kind, columns, ignore):
            doc_id = item.doc_id and name_as_text(item.doc_id)
            if doc_id != item.doc_id or not item.source.isascii():
                item = replace(item, doc_id=doc_id or "", source=name_as_text(item.source))
            yield vet(item) if isinstance(item, Article) else item
    except DAMAGE as error:
        if kind is not Format.SINGLE:
            raise NewsmillError(f"{file.path} is truncated or damaged: {error}") from error
        yield Reject(file.path, Reason.UNREADABLE, f"truncated or damaged: {error}")
    except OSError as error:
        raise NewsmillError(f"Cannot read {file.path}: {error}") from error


def _read(
    file: InputFile, kind: Format | None, columns: Columns, ignore: Callable[[str], None]
) -> Iterator[Article | Reject]:
    name = without_gz(file.name)
    try:
        stream = storage.open_binary(file.path)
    except NewsmillError as error:
        # In the cloud the cause may pass, and a reject would be final.
        if kind is not Format.SINGLE or storage.is_remote(file.path):
            raise
        yield Reject(file.path, Reason.UNREADABLE, str(error))
        return
    with stream:
        if kind is Format.SINGLE:
            yield read_single(decompressed(stream), without_gz(file.path), name, file.path)
        elif kind is Format.ARCHIVE:
            yield from read_archive(stream, file.path, ignore)
        elif kind is Format.SOURCE:
            opened = storage.open_binary(file.target) if file.target else contextlib.nullcontext()
            with opened as target:
                yield from read_pair(stream, target, file.path, file.target, name)
        elif kind in TABLES:
            for count, (number, row) in enumerate(TABLES[kind](stream, file.path, columns), 1):
                if isinstance(row, Reject):
                    yield row
                else:
                    yield row_article(row, columns, f"{name}:{count}", f"{file.path}:{number}")
