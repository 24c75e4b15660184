"""CSV and TSV files, streamed row by row."""

import csv
import itertools
import re
from collections.abc import Iterator
from typing import Literal

from schemas.errors import NewsmillError
from transforms.articles import Reason, Reject
from transforms.readers.decoding import lines
from transforms.readers.rows import Rows
from transforms.readers.settings import Columns, ReadingSettings
from transforms.readers.sources import Source

_MAX_FIELD = 32 * 2**20  # Past this, a quote was probably left open and rows are being lost.
_HEADER_LINES = 20
_WHOLE_FLOAT = re.compile(r"\s*(\d+)\.0\s*")  # pandas writes ids so, once one is missing.
_PROSE_MARK = re.compile(r"[,;|](?=[ '\u2019\u201d]|\"\")|(?<=\d),(?=\d{3}\b)")


def quoted_rows(source: Source, settings: ReadingSettings) -> Rows:
    """A field may be in quotes, as spreadsheets and pandas write it."""
    return _rows(source, settings, csv.QUOTE_MINIMAL)


def unquoted_rows(source: Source, settings: ReadingSettings) -> Rows:
    """Every line is a row, and every quote is text."""
    return _rows(source, settings, csv.QUOTE_NONE)


def _rows(source: Source, settings: ReadingSettings, quoting: Literal[0, 3]) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_FIELD))
    taken: list[str] = []  # The lines of the row in hand.
    text = _lines(source, taken)
    skipped, header, delimiter = _find_header(text, settings.columns)
    settings.used_columns(header, source.path)
    id_column, names = settings.columns.locate(header).get("id"), _names(header)
    reader = csv.reader(text, delimiter=delimiter, quoting=quoting, strict=True)
    while True:
        number = skipped + reader.line_num + 1
        taken.clear()
        try:
            cells = next(reader)
            if _are_rows(taken, len(header), delimiter):
                raise csv.Error(f"a quote joins {len(taken):,} lines that each look like a row")
        except StopIteration:
            return
        except csv.Error as error:  # Where later rows begin is now unknown.
            remedy = " If its quotes are only text, pass --format unquoted_tsv."
            raise NewsmillError(
                f"{source.path}, row at line {number}: {error}. The file is cut short, or a quote "
                f"is not closed or not doubled.{remedy * (delimiter == chr(9))}"
            ) from error
        if _names(cells) == names:  # Files were joined, perhaps with their columns in other orders.
            header = cells
            id_column = settings.columns.locate(header).get("id")
        elif any(map(str.strip, cells[len(header) :])):
            detail = f"{len(cells)} fields under a header of {len(header)}; quote the text"
            yield number, Reject(source.at(number), Reason.UNREADABLE, detail)
        elif any(map(str.strip, cells)):
            row = dict(zip(header, cells, strict=False))
            if id_column in row and (whole := _WHOLE_FLOAT.fullmatch(row[id_column])):
                row[id_column] = whole[1]
            yield number, row


def _names(cells: list[str]) -> list[str]:
    return sorted(name for cell in cells if (name := cell[:200].strip().casefold()))


def _are_rows(taken: list[str], width: int, delimiter: str) -> bool:
    """Whether the lines that were read as one row are rows, between two stray quotes.

    Each row has all its delimiters, which prose would follow with a space, and starts as the first
    does, with an id for example. Prose has no tabs, so they are proof enough.
    """
    if len(taken) < 2 or width < 2:
        return False
    first, *rest = (_PROSE_MARK.sub("", line).split(delimiter) for line in taken if line.strip())
    like = [
        len(fields) >= width and (delimiter == "\t" or _shape(fields[0]) == _shape(first[0]))
        for fields in rest
    ]
    return len(first) >= width and 2 * sum(like) > len(like) - (delimiter == "\t") and any(like)


def _shape(field: str) -> str:
    if " " in field.strip():
        return "words"
    return "numbered" if re.search(r"\d", field) else "word" if field.strip() else "empty"


def _lines(source: Source, taken: list[str]) -> Iterator[str]:
    for number, line in enumerate(lines(source.stream, _MAX_FIELD), 1):
        if line is None:
            raise NewsmillError(f"{source.path}, line {number}: over {_MAX_FIELD:,} characters.")
        taken.append(line)
        yield line


def _find_header(text: Iterator[str], columns: Columns) -> tuple[int, list[str], str]:
    """The first line that names the article column, or else the first, with its delimiter."""
    first: list[str] = []
    for number, line in enumerate(itertools.islice(text, _HEADER_LINES), 1):
        readings = [
            (next(csv.reader([line], delimiter=mark, skipinitialspace=True), []), mark)
            for mark in ",;\t|"
        ]
        header, delimiter = max(
            readings, key=lambda reading: (len(columns.locate(reading[0])), len(reading[0]))
        )
        if "article" in columns.locate(header):
            return number, header, delimiter
        first = first or header
    return 0, first, ","
