"""The table of formats. A new format is a file in this folder and a row in `FORMATS`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from schemas.errors import NewsmillError
from transforms.articles import Article, Reject
from transforms.readers.formats import (
    archives,
    columnar,
    delimited,
    json_lines,
    nitf,
    pairs,
    stories,
)
from transforms.readers.names import without_compression
from transforms.readers.rows import Rows
from transforms.readers.settings import ReadingSettings
from transforms.readers.sources import Source


@dataclass(frozen=True)
class Format:
    """The endings of a format's file names, as a pattern, and the one function that reads it."""

    suffixes: str
    document: Callable[[str, Source, ReadingSettings], Article | Reject] | None = None
    rows: Callable[[Source, ReadingSettings], Rows] | None = None
    articles: Callable[[Source], Iterator[Article | Reject]] | None = None
    members: Callable[[Source], Iterator[archives.Member]] | None = None


# The first row whose suffixes fit a name gives its format.
FORMATS = {
    "source": Format(pairs.SUFFIXES, articles=pairs.read_pair),
    "story": Format("story", document=stories.parse_story),
    "nitf": Format("xml", document=nitf.parse_nitf),
    "txt": Format("txt", document=stories.parse_text),
    "parquet": Format("parquet|pq", rows=columnar.parquet_rows),
    "arrow": Format("arrow|feather", rows=columnar.arrow_rows),
    "jsonl": Format("jsonl|ndjson|json", rows=json_lines.json_rows),
    "csv": Format("csv", rows=delimited.quoted_rows),
    "tsv": Format("tsv", rows=delimited.quoted_rows),
    "unquoted_tsv": Format("tab", rows=delimited.unquoted_rows),
    "tar": Format("tar|tgz|tzst|tbz2|txz", members=archives.tar_members),
    "zip": Format("zip", members=archives.zip_members),
}
NAME_A_FORMAT = f"Name its format with --format: {', '.join(FORMATS)}."

_ENDINGS = [(re.compile(rf"\.(?:{f.suffixes})$", re.IGNORECASE), f) for f in FORMATS.values()]


def format_of(path: str, chosen: str | None = None) -> Format | None:
    """The format that a name announces. The user's choice overrules it, except for an archive."""
    name = without_compression(path.rpartition("/")[2])
    found = next((kind for ending, kind in _ENDINGS if ending.search(name)), None)
    if chosen is not None and chosen not in FORMATS:
        raise NewsmillError(f"There is no format {chosen!r}. Choose from {', '.join(FORMATS)}.")
    return found if chosen is None or (found and found.members) else FORMATS[chosen]
