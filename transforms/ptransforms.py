"""Beam transforms for a user's own pipeline: reading, the stages of annotation, and writing.

The readers emit a `Batch` at a time, and each stage maps a `Batch` to a `Batch`.
"""

import itertools
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import apache_beam as beam

from schemas.records import SPLITS, Document
from schemas.terminal import printable
from transforms.annotation.settings import AnnotationSettings
from transforms.articles import Article, Reject
from transforms.batches import Batch, annotate_batch, clean_batch, label_batch
from transforms.job import collecting
from transforms.job.origin import Origin, finished_manifest
from transforms.job.output import WORK_FOLDER
from transforms.job.raw_files import group_files
from transforms.job.settings import describe_annotation
from transforms.job.shards import read_rows
from transforms.labelling.settings import LabelSettings
from transforms.readers.files import InputFile
from transforms.readers.listing import list_inputs, normalise
from transforms.readers.notes import Notes
from transforms.readers.reading import read_files
from transforms.readers.settings import Columns, ReadingSettings
from transforms.readers.split_lists import SplitLists

__all__ = [
    "AnnotateArticles",
    "CleanArticles",
    "Columns",
    "LabelDocuments",
    "ReadArticles",
    "ReadShards",
    "WriteDataset",
]

_Path = str | os.PathLike[str]
_BATCH_ARTICLES = 50
_SHARD_CHARS = 2_000_000

logger = logging.getLogger(__name__)


class _Recorded(beam.PTransform):
    """A transform that `WriteDataset` records in the manifest, if it finds it upstream."""

    def origin(self) -> Origin:
        raise NotImplementedError


class ReadArticles(_Recorded):
    """Reads files, folders and globs as the job does, into batches of articles with their splits.

    Keywords mean what the flags do, such as `keep_columns`, and `columns` takes a `Columns`.
    """

    def __init__(self, paths: _Path | Sequence[_Path], **choices: Any) -> None:
        super().__init__()
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        self._paths = [normalise(os.fspath(path)) for path in given]
        self._settings = ReadingSettings(**choices)

    def origin(self) -> Origin:
        return Origin(self._paths, settings=self._settings.describe() | {"no_clean": True})

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        settings = self._settings
        listing = list_inputs(self._paths, settings, skip=[WORK_FOLDER])
        lists = listing.lists
        _warn(listing.notes)
        return (
            begin
            | "Files" >> beam.Create(group_files(listing.files))
            | "Read" >> beam.FlatMap(lambda files: _read_articles(files, settings, lists))
            | "Spread" >> beam.Reshuffle()  # Or one worker would annotate a whole archive.
        )


def _read_articles(
    files: list[InputFile], settings: ReadingSettings, lists: SplitLists
) -> Iterator[Batch[Article]]:
    notes = Notes()
    documents = read_files(files, settings, lists, notes)
    while items := [item for item, _ in itertools.islice(documents, _BATCH_ARTICLES)]:
        rejects = [item for item in items if isinstance(item, Reject)]
        yield Batch([item for item in items if isinstance(item, Article)], rejects)
    _warn(notes)


def _warn(notes: Notes) -> None:
    for warning in notes.warnings():
        logger.warning("warning: %s", printable(warning))


class ReadShards(_Recorded):
    """Reads a finished dataset, or one split of it, into a batch of documents for each shard."""

    def __init__(self, path: _Path, split: str | None = None) -> None:
        super().__init__()
        if split not in (None, *SPLITS):
            raise ValueError(f"Unknown split {split!r}: use one of {', '.join(SPLITS)}.")
        self._path, self._split = normalise(os.fspath(path)), split

    def origin(self) -> Origin:
        return Origin.of_dataset(self._path, finished_manifest(self._path))

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        path = self._path
        shards = [s for s in finished_manifest(path).shards if self._split in (None, s.split)]
        return (
            begin
            | "Shards" >> beam.Create(shards)
            | "Read" >> beam.Map(lambda shard: Batch(read_rows(path, shard)))
        )


class CleanArticles(_Recorded):
    """Removes bylines, datelines and teasers, and repairs encodings."""

    def origin(self) -> Origin:
        return Origin(settings={"no_clean": False})

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | "Clean" >> beam.Map(lambda batch: clean_batch(batch))


class AnnotateArticles(_Recorded):
    """Turns articles into rows with tokens, sentences, EDUs, entities and events."""

    def __init__(self, settings: AnnotationSettings | None = None) -> None:
        super().__init__()
        self._settings = settings or AnnotationSettings()

    def origin(self) -> Origin:
        settings = self._settings
        return Origin(settings=describe_annotation(settings), models=settings.model_versions())

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        settings = self._settings
        return batches | "Annotate" >> beam.Map(lambda batch: annotate_batch(batch, settings))


class LabelDocuments(_Recorded):
    """Adds salience labels and oracles. The keywords are the label flags, such as `oracle`."""

    def __init__(self, oracle_min_gain: int = 1, **choices: Any) -> None:
        super().__init__()
        self._settings = LabelSettings(oracle_min_gain, **choices)

    def origin(self) -> Origin:
        return Origin(settings=asdict(self._settings))

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        settings = self._settings
        return batches | "Label" >> beam.Map(lambda batch: label_batch(batch, settings))


class WriteDataset(beam.PTransform):
    """Writes labelled documents, or batches of them with their rejects, as a valid dataset.

    It appears only once it is whole. Of documents with one id, one is kept and the rest are
    rejects. An invalid document fails the pipeline.
    """

    def __init__(self, path: _Path, *, overwrite: bool = False) -> None:
        super().__init__()
        self._path, self._overwrite = normalise(os.fspath(path)), overwrite

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        job = collecting.open_destination(self._path, _trace(elements), self._overwrite)

        def complete(keyed: tuple[int, Iterable[str]]) -> str:
            collecting.collect(job, filter(None, keyed[1]))
            return job.output.manifest

        names = (
            elements
            | "Unpack" >> beam.FlatMap(_unpack)
            | "Gather" >> beam.BatchElements(_SHARD_CHARS, _SHARD_CHARS, element_size_fn=_chars)
            | "Write" >> beam.FlatMap(lambda items: collecting.write_units(job, items))
        )
        # With no element at all, the last step would not run.
        blank = elements.pipeline | "Blank" >> beam.Create([""])
        return (
            (names, blank)
            | "Join" >> beam.Flatten()
            | "Key" >> beam.Map(lambda name: (0, name))
            | "AwaitShards" >> beam.GroupByKey()
            | "Finish" >> beam.Map(complete)
        )


def _unpack(element: Any) -> Iterator[Document | Reject]:
    for item in [*element.items, *element.rejects] if isinstance(element, Batch) else [element]:
        if not isinstance(item, Document | Reject):
            raise TypeError(f"WriteDataset takes annotated documents, not {type(item).__name__}.")
        yield item


def _chars(item: Document | Reject) -> int:
    return 200 + len(item.text if isinstance(item, Document) else "")


def _trace(elements: beam.PCollection) -> Origin:
    """What our transforms upstream of a collection say of its rows."""
    ours = step = elements.producer
    while ours and not isinstance(ours.transform, _Recorded):
        ours = ours.parent
    inputs = (ours or step).inputs
    before = Origin.merged([_trace(i) for i in inputs if isinstance(i, beam.PCollection)])
    return before.then(ours.transform.origin()) if ours else before
