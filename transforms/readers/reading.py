"""The articles that the settings ask for, each with its split."""

import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO

from transforms.articles import MAX_FILE_BYTES, Article, Reject
from transforms.readers.files import InputFile, documents_in
from transforms.readers.language import looks_foreign
from transforms.readers.listing import list_inputs
from transforms.readers.names import TRAIN_AND_VALIDATION
from transforms.readers.notes import Note, Notes
from transforms.readers.settings import ReadingSettings
from transforms.readers.split_lists import SplitLists
from transforms.readers.splits import Method, choose_split, split_of_place
from transforms.support import storage

STANDARD_INPUT = "-"

Documents = Iterator[tuple[Article | Reject, Method | None]]


def read_articles(
    paths: str | Sequence[str | os.PathLike[str]],
    settings: ReadingSettings | None = None,
    notes: Notes | None = None,
) -> Iterator[Article | Reject]:
    """The documents in files, folders and globs, as the job reads them but with repeated ids.

    `-` is standard input, which comes last, and is plain text unless the settings give a format.
    """
    settings, notes = settings or ReadingSettings(), notes or Notes()
    given = [paths] if isinstance(paths, str) else [os.fspath(path) for path in paths]
    if named := [path for path in given if path != STANDARD_INPUT]:
        listing = list_inputs(named, settings)
        notes.update(listing.notes)
        yield from (item for item, _ in read_files(listing.files, settings, listing.lists, notes))
    if STANDARD_INPUT in given:
        settings = replace(settings, format=settings.format or "txt")
        file, content = InputFile("stdin", "stdin"), io.BytesIO(sys.stdin.buffer.read())
        yield from (item for item, _ in read_file(file, settings, None, notes, content))


def read_files(
    files: Iterable[InputFile], settings: ReadingSettings, lists: SplitLists, notes: Notes
) -> Documents:
    """`read_file` for each in turn. Small remote files are fetched ahead, several at a time."""
    files = list(files)
    ahead = [f.path for f in files if storage.is_remote(f.path) and f.size <= MAX_FILE_BYTES]
    fetched, contents = set(ahead), storage.read_many(ahead)
    for file in files:
        content = io.BytesIO(next(contents)) if file.path in fetched else None
        yield from read_file(file, settings, lists, notes, content)


def read_file(
    file: InputFile,
    settings: ReadingSettings,
    lists: SplitLists | None = None,
    notes: Notes | None = None,
    content: IO[bytes] | None = None,
) -> Documents:
    """A file's rejects, and its articles with the rule that chose each one's split."""
    lists, notes = lists or SplitLists(), notes or Notes()
    empty, name, place = True, None, None
    for item, holder, kind in documents_in(file, settings, notes, content):
        empty = False
        if settings.only_listed and item.doc_id and not lists.get(item.doc_id):
            notes.add(Note.SKIPPED_UNLISTED, item.source)
        elif isinstance(item, Reject):
            yield item, None
        elif settings.only_with_summary and not item.summary:
            notes.add(Note.SKIPPED_NO_SUMMARY, item.source)
        else:
            if holder != name:
                name, place = holder, split_of_place(holder, not kind.document, file.outer_split)
            split, method = choose_split(item, lists, place, settings.validation_share)
            trained = lists.splits_like(item.doc_id) & {"train", TRAIN_AND_VALIDATION}
            if method is Method.UNLISTED and trained:
                notes.add(Note.UNLISTED, item.source)
            if looks_foreign(item.text):
                notes.add(Note.FOREIGN, item.source)
            yield replace(item, split=split), method
    if empty:
        notes.add(Note.EMPTY, file.name)
