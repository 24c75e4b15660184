"""Reads a file of any format as a stream of articles and rejects."""

import contextlib
import gzip
import shutil
import struct
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, NamedTuple

import pyarrow as pa

from schemas.errors import NewsmillError, is_exhaustion
from transforms.articles import MAX_FILE_BYTES, Article, Reason, Reject, vet
from transforms.readers.decoding import DECOMPRESSION_ERRORS, decode, decompressed, name_as_text
from transforms.readers.formats import FORMATS, NAME_A_FORMAT, Format, format_of
from transforms.readers.formats.archives import Member
from transforms.readers.formats.pairs import is_target, pair_key
from transforms.readers.names import is_clutter, is_split_list
from transforms.readers.notes import Note, Notes
from transforms.readers.rows import table_articles
from transforms.readers.settings import NoArticlesError, ReadingSettings
from transforms.readers.sources import Source, too_large
from transforms.readers.split_lists import looks_like_list
from transforms.support import storage

DAMAGE: tuple[type[Exception], ...] = (
    *DECOMPRESSION_ERRORS,
    gzip.BadGzipFile,
    tarfile.TarError,
    zipfile.BadZipFile,
    pa.ArrowException,
    struct.error,
    UnicodeError,
)
MAX_ARCHIVE_DEPTH = 3


class InputFile(NamedTuple):
    """A file to read. `name` is its path below the folder that all the inputs share."""

    path: str
    name: str
    size: int = 0
    target: str | None = None  # The path of a `.source` file's `.target`.
    outer_split: str | None = None  # What the name of that shared folder says.


class Found(NamedTuple):
    """A document, and the file or member that holds it."""

    item: Article | Reject
    name: str
    kind: Format


def documents_in(
    file: InputFile, settings: ReadingSettings, notes: Notes, content: IO[bytes] | None = None
) -> Iterator[Found]:
    """Each document in a file, once. `content` stands in for opening it.

    A fault in one document makes it a reject. One that hides an unknown number of documents,
    as a truncated archive does, raises `NewsmillError`.
    """
    if (kind := format_of(file.path, settings.format)) is None:
        raise NewsmillError(f"{file.path} is in no known format. {NAME_A_FORMAT}")
    name = name_as_text(file.name)
    try:
        stream = content or storage.open_binary(file.path)
    except NewsmillError as error:
        may_pass = storage.is_remote(file.path) or is_exhaustion(error.__cause__)
        if may_pass or not kind.document:
            raise
        yield Found(Reject(name, Reason.UNREADABLE, str(error)), name, kind)
        return
    with stream, naming_faults(file.path), contextlib.ExitStack() as stack:
        source = Source(decompressed(stream), name_as_text(file.path), name, notes, file=stream)
        if file.target:
            target = decompressed(stack.enter_context(storage.open_binary(file.target)))
            source = replace(source, target=Source(target, file.target, name, notes))
        yield from _read(source, kind, settings, 1)


@contextlib.contextmanager
def naming_faults(path: str) -> Iterator[None]:
    """Turns the libraries' errors into one that names the file."""
    try:
        yield
    except MemoryError:  # Arrow's is one of its errors too, but is no fault of the file's.
        raise
    except DAMAGE as error:
        raise NewsmillError(f"{path} is truncated or damaged: {error}") from error
    except OSError as error:
        raise NewsmillError(f"Cannot read {path}: {error}") from error


def _read(source: Source, kind: Format, settings: ReadingSettings, depth: int) -> Iterator[Found]:
    items: Iterator[Article | Reject] = iter(())
    if kind.members:
        yield from _read_archive(source, kind.members(source), settings, depth)
    elif kind.rows:
        items = table_articles(kind.rows(source, settings), source, settings)
    elif kind.articles:
        items = kind.articles(source)
    else:
        items = _read_document(source, kind, settings)
    for item in items:
        if settings.keep_columns and isinstance(item, Article) and item.metadata is None:
            source.notes.add(Note.NO_COLUMNS, item.source)
        yield Found(vet(item) if isinstance(item, Article) else item, source.name, kind)


def _read_document(
    source: Source, kind: Format, settings: ReadingSettings
) -> Iterator[Article | Reject]:
    assert kind.document
    try:
        content = source.stream.read(MAX_FILE_BYTES + 1)
        text = decode(content) if len(content) <= MAX_FILE_BYTES else None
    except DAMAGE as error:
        if source.member and not isinstance(error, UnicodeError):  # It may be the archive's.
            raise
        yield Reject(source.name, Reason.UNREADABLE, f"truncated or damaged: {error}")
        return
    if text is None:
        yield too_large(source.name)
    elif kind is FORMATS["txt"] and looks_like_list(source.own_path, text):
        source.notes.add(Note.UNUSED_LIST, source.name)
    else:
        yield kind.document(text, source, settings)


def _read_archive(
    archive: Source, members: Iterator[Member], settings: ReadingSettings, depth: int
) -> Iterator[Found]:
    if depth > MAX_ARCHIVE_DEPTH:
        raise NewsmillError(f"{archive.path}: archives may lie only {MAX_ARCHIVE_DEPTH} deep.")
    # A format that names the archive itself says nothing of its members.
    chosen = None if settings.format and FORMATS[settings.format].members else settings.format
    pairs: dict[str, dict[bool, Source]] = {}
    with contextlib.ExitStack() as copies:
        for name, content in members:
            name, kind = name_as_text(name), format_of(name, chosen)
            if is_clutter(name):
                continue
            if is_split_list(name):
                archive.notes.add(Note.UNUSED_LIST, f"{archive.name}!{name}")
            elif kind is None or content is None:
                archive.notes.add(Note.IGNORED_MEMBER, f"{archive.name}!{name}")
            elif kind is FORMATS["source"]:  # The two files are read side by side, so they wait.
                copy = copies.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(content, copy)
                copy.seek(0)
                pair = pairs.setdefault(pair_key(name), {})
                pair[is_target(name)] = _member(archive, name, copy)
            else:
                yield from _read_member(_member(archive, name, content), kind, settings, depth)
        for pair in pairs.values():
            if False in pair:
                source = replace(pair[False], target=pair.get(True))
                yield from _read_member(source, FORMATS["source"], settings, depth)
            else:
                archive.notes.add(Note.IGNORED_MEMBER, pair[True].name)


def _member(archive: Source, name: str, content: IO[bytes]) -> Source:
    path, source = f"{archive.path}!{name}", f"{archive.name}!{name}"
    return Source(decompressed(content), path, source, archive.notes, name)


def _read_member(
    source: Source, kind: Format, settings: ReadingSettings, depth: int
) -> Iterator[Found]:
    try:
        with naming_faults(source.path) if not kind.document else contextlib.nullcontext():
            yield from _read(source, kind, settings, depth + 1)
    except NoArticlesError as error:  # Archives of stories often hold an index of them too.
        source.notes.add(Note.NO_ARTICLES, str(error))
