"""Parquet files, and Arrow files as `datasets` saves them."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.errors import NewsmillError
from transforms.articles import MAX_FILE_BYTES, Reason, Reject
from transforms.readers.rows import Rows
from transforms.readers.settings import ReadingSettings
from transforms.readers.sources import Source, too_large

_BATCH_ROWS, _BATCH_BYTES = 64, 64 * 2**20
# No text shrinks this much, and a page of a Parquet file cannot be read in part.
_MAX_RATIO, _ANY_RATIO_BYTES = 100, 128 * 2**20


def parquet_rows(source: Source, settings: ReadingSettings) -> Rows:
    """Reads only the columns in use, and few rows at a time where cells may be large."""
    with source.seekable() as file:
        table = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        header = table.schema_arrow.names
        used = settings.used_columns(header, source.path)
        batches = (
            batch
            for group in range(table.num_row_groups)
            for batch in table.iter_batches(
                _batch_rows(table.metadata.row_group(group), used, source.path),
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
        table = pa.ipc.open_file(file) if is_file else pa.ipc.open_stream(file)
        batches = map(table.get_batch, range(table.num_record_batches)) if is_file else table
        yield from _rows(batches, table.schema.names, source, settings)


def _batch_rows(group: Any, used: list[str], path: str) -> int:
    """Equal cells are stored once, so any of them may be as large as its whole column."""
    size = 1
    for column in map(group.column, range(group.num_columns)):
        if any(f"{column.path_in_schema}.".startswith(f"{name}.") for name in used):
            unpacked = column.total_uncompressed_size
            # One list may repeat a stored text without end.
            harmless = _ANY_RATIO_BYTES if column.path_in_schema in used else MAX_FILE_BYTES
            if unpacked > max(harmless, _MAX_RATIO * column.total_compressed_size):
                raise NewsmillError(
                    f"{path}: the column {column.path_in_schema!r} unpacks to {unpacked:,} bytes, "
                    f"past the limit of {_MAX_RATIO} times its stored size."
                )
            size += unpacked
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // size))


def _rows(
    batches: Iterable[pa.RecordBatch], header: list[str], source: Source, settings: ReadingSettings
) -> Rows:
    used, roles = settings.used_columns(header, source.path), settings.columns.locate(header)
    used.sort(key=lambda name: name != roles.get("id"))  # So that a reject has its id.
    number = 0
    for batch in batches:
        columns = {name: batch.column(batch.schema.names.index(name)) for name in used}
        large = batch.nbytes > MAX_FILE_BYTES
        for index in range(batch.num_rows):
            number += 1
            row: dict[str, Any] = dict.fromkeys(header)
            reject = None
            for name, column in columns.items():
                if large and _cell_bytes(column, index) > MAX_FILE_BYTES:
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


def _cell_bytes(column: pa.Array, index: int) -> int:
    cell = column.slice(index, 1)
    return int((cell.dictionary_decode() if pa.types.is_dictionary(cell.type) else cell).nbytes)
