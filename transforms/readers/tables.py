"""Parquet, JSON Lines and CSV files, streamed row by row."""

import csv
import io
import itertools
import json
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO, Any

import pyarrow.parquet as pq

from schemas.errors import NewsmillError
from transforms.articles import Reason, Reject
from transforms.readers.decoding import decompressed, lines, open_text
from transforms.readers.rows import Columns
from transforms.readers.single import too_large

# A row number, or a line number in a text file, with the row or the reason that there is none.
Rows = Iterator[tuple[int, dict[str, Any] | Reject]]

_MAX_CSV_FIELD = 32 * 2**20  # Past this, a quote was probably left open and rows are being lost.
_HEADER_LINES = 20


def parquet_rows(file: IO[bytes], path: str, columns: Columns) -> Rows:
    """Reads only the columns in use."""
    with tempfile.TemporaryFile() if path.lower().endswith(".gz") else io.BytesIO() as unzipped:
        if path.lower().endswith(".gz"):  # Parquet is read from its end, which gzip cannot seek.
            shutil.copyfileobj(decompressed(file), unzipped)
            file = unzipped
        table = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        header = table.schema_arrow.names
        if problem := columns.missing(header):
            raise NewsmillError(f"{path} has {problem}.")
        used = list(set(columns.locate(header).values()))
        batches = table.iter_batches(64, columns=used, use_threads=False)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)


def json_rows(file: IO[bytes], path: str, columns: Columns) -> Rows:
    """One object a line. A key may be absent from some objects, but not from all."""
    keys: dict[str, None] = {}
    started = False
    for number, line in enumerate(lines(open_text(file)), 1):
        if line is None:
            yield number, too_large(f"{path}:{number}")
        elif line.strip():
            if not started and (line.strip() in ("[", "{") or line.lstrip().startswith("[{")):
                raise NewsmillError(f"{path} is not JSON Lines: write one object on each line.")
            started = True
            try:
                row = json.loads(line, strict=False)
                if not isinstance(row, dict):
                    raise ValueError("the line is not an object")
            except (ValueError, RecursionError) as error:
                yield number, Reject(f"{path}:{number}", Reason.UNREADABLE, f"bad JSON: {error}")
                continue
            if len(keys) < 1000:
                keys.update(dict.fromkeys(row))
            yield number, row
    if keys and (problem := columns.missing(keys)):
        raise NewsmillError(f"{path} has {problem}.")


def csv_rows(file: IO[bytes], path: str, columns: Columns) -> Rows:
    """The header is the first line that names the article column, and it shows the delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CSV_FIELD))
    text = _csv_lines(file, path)
    skipped, header, delimiter = _find_header(text, path, columns)
    reader = csv.reader(text, delimiter=delimiter, strict=True)
    while True:
        number = skipped + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:  # Where later rows begin is now unknown.
            raise NewsmillError(
                f"{path}, row at line {number}: {error}. The file is cut short, or a quote is "
                "not closed or not doubled."
            ) from error
        if not any(map(str.strip, cells)) or cells == header:
            continue
        if any(map(str.strip, cells[len(header) :])):
            detail = f"{len(cells)} fields under a header of {len(header)}; quote the text"
            yield number, Reject(f"{path}:{number}", Reason.UNREADABLE, detail)
        else:
            yield number, dict(zip(header, cells, strict=False))


def _csv_lines(file: IO[bytes], path: str) -> Iterator[str]:
    for number, line in enumerate(lines(open_text(file), _MAX_CSV_FIELD), 1):
        if line is None:
            raise NewsmillError(f"{path}, line {number}: over {_MAX_CSV_FIELD:,} characters.")
        yield line


def _find_header(text: Iterator[str], path: str, columns: Columns) -> tuple[int, list[str], str]:
    first: list[str] = []
    for number, line in enumerate(itertools.islice(text, _HEADER_LINES), 1):
        readings = [
            (next(csv.reader([line], delimiter=mark, skipinitialspace=True)), mark)
            for mark in ",;\t|"
        ]
        header, delimiter = max(
            readings, key=lambda reading: (len(columns.locate(reading[0])), len(reading[0]))
        )
        if "article" in columns.locate(header):
            if problem := columns.missing(header):
                raise NewsmillError(f"{path} has {problem}.")
            return number, header, delimiter
        first = first or header
    raise NewsmillError(f"{path} has {columns.missing(first)}.")
