"""Tells a file's format from its name."""

import re
from enum import Enum, auto

_PAIR = re.compile(r"\.(source|target)(?=(\.(tokeni[sz]ed|txt))?(\.gz)?$)", re.IGNORECASE)
_NOTES = re.compile(r"(readme|licen[cs]e|copying|notice)(\.\w+)?", re.IGNORECASE)
_SYSTEM_FILES = frozenset(["__macosx", "thumbs.db", "desktop.ini", "$recycle.bin"])

SUPPORTED = ".story, .xml, .txt, .tgz, .tar, .parquet, .jsonl, .csv, .tsv and .source"


class Format(Enum):
    """The kinds of input file."""

    SINGLE = auto()
    ARCHIVE = auto()
    PARQUET = auto()
    JSON_LINES = auto()
    CSV = auto()
    SOURCE = auto()
    TARGET = auto()


_SUFFIXES = {
    Format.SINGLE: (".story", ".xml", ".txt"),
    Format.ARCHIVE: (".tgz", ".tar"),
    Format.PARQUET: (".parquet", ".pq"),
    Format.JSON_LINES: (".jsonl", ".ndjson", ".json"),
    Format.CSV: (".csv", ".tsv"),
}


def without_gz(path: str) -> str:
    """The name that a file would have if it were not gzipped."""
    return path[:-3] if path.lower().endswith(".gz") else path


def detect_format(path: str) -> Format | None:
    """The format that a name announces, if any."""
    if pair := _PAIR.search(path):
        return Format[pair[1].upper()]
    name = without_gz(path).lower()
    return next((kind for kind, suffixes in _SUFFIXES.items() if name.endswith(suffixes)), None)


def pair_key(path: str) -> str:
    """What the names of a `.source` file and of its `.target` have in common."""
    return without_gz(_PAIR.sub("", path))


def is_clutter(relative_path: str) -> bool:
    """Whether a path in a folder or archive is hidden, a system file or a note to people."""
    parts = [part for part in relative_path.split("/") if part not in ("", ".", "..")]
    return bool(parts and _NOTES.fullmatch(parts[-1])) or any(
        part.startswith((".", "~$")) or part.lower() in _SYSTEM_FILES for part in parts
    )
