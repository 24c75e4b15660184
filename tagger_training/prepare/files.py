"""Reads source files and writes gold files, naming the file in every error."""

import contextlib
import csv
import gzip
import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from schemas.errors import NewsmillError
from tagger_training.gold import Record

# A converter's records by file, such as `srl/ewt.train`.
GoldFiles = dict[str, list[Record]]

_MALFORMED = (ValueError, LookupError, csv.Error, zipfile.BadZipFile, ElementTree.ParseError)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blames `path` for any failure to open or make sense of it inside the block."""
    try:
        yield
    except OSError as error:
        raise NewsmillError(f"Cannot read {path}: {error.strerror or error}") from error
    except _MALFORMED as error:
        raise NewsmillError(f"{path} is malformed: {type(error).__name__}: {error}") from error


def matching(folder: Path, pattern: str) -> list[Path]:
    """The files that match a glob pattern, sorted. There must be at least one."""
    paths = sorted(folder.glob(pattern))
    if not paths:
        raise NewsmillError(f"No {pattern} in {folder}: the source is incomplete.")
    return paths


def child_text(element: ElementTree.Element, tag: str) -> str:
    """The text of a child that must exist."""
    text = element.findtext(tag)
    if text is None:
        raise ValueError(f"<{element.tag}> has no <{tag}>")
    return text


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Writes gzipped JSON Lines, whole or not at all. Equal records give equal bytes."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as raw, gzip.GzipFile("", "wb", 6, raw, mtime=0) as file:
            for record in records:
                line = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
                file.write(f"{line}\n".encode())
        partial.replace(path)
    except OSError as error:
        raise NewsmillError(f"Cannot write {path}: {error.strerror or error}") from error
