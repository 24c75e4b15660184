"""Cuts a group of input files into units of similar cost, in one streaming pass."""

import itertools
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from transforms.articles import Article, Reject
from transforms.cleaning.characters import looks_lower_cased, looks_tokenised
from transforms.job.job import Job
from transforms.job.output import read_if_sound, read_json
from transforms.job.repeats import text_key
from transforms.job.shards import finished_receipt
from transforms.job.units import unit_path, write_unit
from transforms.readers.files import InputFile
from transforms.readers.notes import Note, Notes
from transforms.readers.reading import read_files
from transforms.readers.split_lists import SplitLists
from transforms.support import storage

_DOCUMENT_OVERHEAD = 200  # In characters: even a tiny document or a reject costs something.


class Entry(NamedTuple):
    """What planning needs to know of a document. A reject has only its id, if that."""

    doc_id: str | None
    text_key: str | None = None
    split_method: str | None = None


class StagedUnit(NamedTuple):
    """A unit, with an entry for each of its documents."""

    name: str
    split: str
    chars: int
    entries: list[Entry]


@dataclass
class Index:
    """What staging found in one group. It is written last, so it marks the group as staged."""

    units: list[StagedUnit] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    seconds: float = 0


def read_index(job: Job, group: int) -> Index:
    """The index of a staged group."""
    return _index(read_json(job.staged(f"index-{group}.json")))


def _index(fields: Any) -> Index:
    units = [
        StagedUnit(name, split, chars, [Entry(*entry) for entry in entries])
        for name, split, chars, entries in fields["units"]
    ]
    return Index(units, Notes(**fields["notes"]), fields["seconds"])


def read_split_lists(job: Job) -> SplitLists:
    """The lists, as the submitting machine read them."""
    return SplitLists(**read_json(job.staged("split_lists.json")))


def stage_group(job: Job, group: int) -> None:
    """Writes the group's units and index, unless an earlier run left all that is needed."""
    earlier = read_if_sound(job.staged(f"index-{group}.json"), _index)
    if earlier and all(
        storage.exists(unit_path(job, unit.name)) or finished_receipt(job.output, unit.name)
        for unit in earlier.units
    ):
        return
    began, index, lists = time.perf_counter(), Index(), read_split_lists(job)
    waiting: dict[str, list[tuple[Article | Reject, Entry]]] = {}
    chars: dict[str, int] = {}

    def flush(split: str) -> None:
        items, entries = zip(*waiting.pop(split), strict=True)
        name = job.unit_name(group, len(index.units))
        write_unit(job, name, items)
        index.units.append(StagedUnit(name, split, chars.pop(split), list(entries)))

    files = [InputFile(*fields) for fields in read_json(job.staged(f"files-{group}.json"))]
    documents = read_files(files, job.settings.reading, lists, index.notes)
    split = "train"  # A reject travels with the article before it.
    for item, method in itertools.islice(documents, job.settings.limit):
        entry, size = Entry(item.doc_id), _DOCUMENT_OVERHEAD
        if isinstance(item, Article):
            split, entry = item.split or split, Entry(item.doc_id, text_key(item.text), method)
            size += len(item.text) + len(item.metadata or "")
            _note_quality(item, index.notes)
        waiting.setdefault(split, []).append((item, entry))
        chars[split] = chars.get(split, 0) + size
        if chars[split] >= job.unit_chars:
            flush(split)
    for split in list(waiting):
        flush(split)
    index.seconds = time.perf_counter() - began
    job.output.write_json(
        job.staged(f"index-{group}.json"), vars(index) | {"notes": vars(index.notes)}
    )


def _note_quality(article: Article, notes: Notes) -> None:
    if looks_lower_cased(article.text):
        notes.add(Note.LOWER_CASED, article.source)
    if looks_tokenised(article.text):
        notes.add(Note.TOKENISED, article.source)
