"""Parquet files, and Arrow files as `datasets` saves them."""

from collections.abc import Iterable
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.errors import NewsmillError
from transforms.articles import MAX_FILE_BYTES, Reason, Reject
from transforms.readers.formats.sizes import cell_sizes, compressed_batches, largest_repeating_cell
from transforms.readers.rows import Rows
from transforms.readers.settings import ReadingSettings
from transforms.readers.sources import Source, too_large

_BATCH_ROWS, _BATCH_BYTES = 64, 64 * 2**20
# No text shrinks this much, and a Parquet page or an Arrow batch cannot be read in part.
_MAX_RATIO, _ANY_RATIO_BYTES = 100, 128 * 2**20
_READING = {"buffer_size": 2**20, "pre_buffer": False}


def parquet_rows(source: Source, settings: ReadingSettings) -> Rows:
    """Reads only the columns in use, and few rows at a time where cells may be large."""
    with source.seekable() as file:
        table = pq.ParquetFile(file, **_READING)
        header = table.schema_arrow.names
        used = settings.used_columns(header, source.path)
        batches = (
            batch
            for group in range(table.num_row_groups)
            for batch in table.iter_batches(
                _batch_rows(table, file, group, used, source.path),
                [group],
                used,
                use_threads=False,
            )
        )
        yield from _rows(batches, header, source, settings)


def arrow_rows(source: Source, settings: ReadingSettings) -> Rows:
    """Reads both of Arrow's layouts: the stream, and the file that is also called Feather."""
    with source.seekable() as file:
        is_file = file.read(6) == b"ARROW1"
        file.seek(0)
        for stored, unpacked in compressed_batches(file, is_file):
            _check_ratio(f"{source.path}: a batch", stored, unpacked)
        file.seek(0)
        table = pa.ipc.open_file(file) if is_file else pa.ipc.open_stream(file)
        batches = map(table.get_batch, range(table.num_record_batches)) if is_file else table
        yield from _rows(batches, table.schema.names, source, settings)


def _batch_rows(table: Any, file: IO[bytes], number: int, used: list[str], path: str) -> int:
    """Equal cells are stored once, so any of them may be as large as its whole column."""
    group, size = table.metadata.row_group(number), 1
    for column in map(group.column, range(group.num_columns)):
        leaf, stored = column.path_in_schema, column.total_compressed_size
        if not any(f"{leaf}.".startswith(f"{name}.") for name in used):
            continue
        what = f"{path}: the column {leaf!r}"
        unpacked = column.total_uncompressed_size + 8 * (column.num_values - group.num_rows)
        _check_ratio(what, stored, unpacked)
        size += unpacked
        if leaf not in used and _may_repeat_texts(column):
            view = pq.ParquetFile(file, metadata=table.metadata, read_dictionary=[leaf], **_READING)
            batches = view.iter_batches(1024, [number], [leaf], use_threads=False)
            if (largest := largest_repeating_cell(batches)) > _BATCH_BYTES:
                raise NewsmillError(
                    f"{what} has a list of {largest:,} bytes; the limit is {_BATCH_BYTES:,}."
                )
            size += largest
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // size))


def _may_repeat_texts(column: Any) -> bool:
    """Whether it points into a dictionary of texts that Arrow can hand over as it is."""
    delta = any(encoding.startswith("DELTA") for encoding in column.encodings)
    return column.physical_type == "BYTE_ARRAY" and column.has_dictionary_page and not delta


def _check_ratio(what: str, stored: int, unpacked: int) -> None:
    if unpacked > max(_ANY_RATIO_BYTES, _MAX_RATIO * stored):
        raise NewsmillError(
            f"{what} unpacks to {unpacked:,} bytes, "
            f"past the limit of {_MAX_RATIO} times its stored size."
        )


def _rows(
    batches: Iterable[pa.RecordBatch], header: list[str], source: Source, settings: ReadingSettings
) -> Rows:
    used, roles = settings.used_columns(header, source.path), settings.columns.locate(header)
    used.sort(key=lambda name: name != roles.get("id"))  # So that a reject has its id.
    number = 0
    for batch in batches:
        columns = {name: batch.column(batch.schema.names.index(name)) for name in used}
        sizes = {name: cell_sizes(column) for name, column in columns.items()}
        for index in range(batch.num_rows):
            number += 1
            row: dict[str, Any] = dict.fromkeys(header)
            reject = None
            for name, column in columns.items():
                if sizes[name][index] > MAX_FILE_BYTES:
                    doc_id = row.get(roles.get("id", ""))
                    reject = too_large(source.at(number), None if doc_id is None else str(doc_id))
                    break
                try:
                    row[name] = column[index].as_py()
                except (ValueError, OverflowError) as error:  # Such as a time past the year 9999.
                    if name == roles.get("date"):
                        row[name] = "out of range"
                        continue
                    detail = f"the column {name!r} cannot be read: {error}"
                    reject = Reject(source.at(number), Reason.UNREADABLE, detail)
                    break
            yield number, reject or row
