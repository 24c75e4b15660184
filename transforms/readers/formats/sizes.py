"""How much memory Parquet and Arrow data will take, found before it is unpacked."""

import struct
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_WORD = 8  # Bytes, for a number or for the place of an item.


def cell_sizes(column: pa.Array) -> np.ndarray:
    """The bytes of each cell, with every repeat of a stored value counted."""
    kind = column.type
    if isinstance(column, pa.ExtensionArray):
        return cell_sizes(column.storage)
    if pa.types.is_dictionary(kind):
        stored = np.append(cell_sizes(column.dictionary), 0)
        return stored[column.indices.cast(pa.int64()).fill_null(-1).to_numpy()]
    if pa.types.is_struct(kind):
        return sum(map(cell_sizes, column.flatten()), np.zeros(len(column), np.int64))
    if pa.types.is_map(kind):
        return cell_sizes(column.cast(pa.list_(kind.field(0))))
    if hasattr(kind, "value_field"):  # A list, of whatever layout.
        ends = np.cumsum(column.value_lengths().fill_null(0).to_numpy())
        totals = np.append(0, np.cumsum(cell_sizes(column.flatten()) + _WORD))
        return np.diff(totals[ends], prepend=0)
    if kind in (pa.string_view(), pa.binary_view()):
        views = np.frombuffer(column.buffers()[1], np.int32)  # Each begins with its length.
        return views[4 * column.offset :: 4][: len(column)].astype(np.int64)
    if kind in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary()):
        return np.asarray(pc.binary_length(column).fill_null(0), np.int64)
    return np.full(len(column), _WORD)


def largest_repeating_cell(batches: Iterator[pa.RecordBatch]) -> int:
    """The largest cell in batches of one Parquet leaf, read with its dictionary."""
    largest, known = 0, 0
    for batch in batches:
        column = batch.column(0)
        largest = max(largest, int(cell_sizes(column).max(initial=0)))
        while pa.types.is_nested(column.type):
            column = column.field(0) if pa.types.is_struct(column.type) else column.values
        entries = len(getattr(column, "dictionary", ()))
        if known and entries > known:  # From here on, each value is stored in full.
            break
        known = entries
    return largest


def compressed_batches(file: IO[bytes], is_file: bool) -> Iterator[tuple[int, int]]:
    """The stored and the unpacked bytes of each batch of a compressed Arrow file or stream.

    Only the format's own headers say these. Fields are numbered as in Arrow's `Message.fbs`.
    """
    for message in _listed_messages(file) if is_file else pa.ipc.MessageReader.open_stream(file):
        if message.type == "schema":
            continue
        head = message.metadata.to_pybytes()
        batch = _field(head, _follow(head, 0), 2)
        batch = _field(head, batch, 1) if message.type == "dictionary" else batch
        if not _field(head, batch, 3):  # A writer compresses all its batches, or none.
            return
        body, buffers = message.body, _structs(head, _field(head, batch, 2), "<qq")
        sizes = (struct.unpack_from("<q", body, at)[0] for at, stored in buffers if stored)
        yield len(body), sum(max(0, size) for size in sizes)


def _listed_messages(file: IO[bytes]) -> Iterator[Any]:
    end = file.seek(-10, 2)
    (size,) = struct.unpack("<I", file.read(4))
    file.seek(end - size)
    footer = file.read(size)
    for field in (2, 3):  # Dictionaries, then records, in `File.fbs`.
        for start, _, _ in _structs(footer, _field(footer, _follow(footer, 0), field), "<qi4xq"):
            file.seek(start)
            yield pa.ipc.read_message(file)


def _follow(data: bytes, at: int) -> int:
    return at + int(struct.unpack_from("<I", data, at)[0])


def _field(data: bytes, table: int, number: int) -> int:
    """Where a FlatBuffers table's field points, or 0 if it has none."""
    index = table - struct.unpack_from("<i", data, table)[0]
    if 4 + 2 * number >= struct.unpack_from("<H", data, index)[0]:
        return 0
    (offset,) = struct.unpack_from("<H", data, index + 4 + 2 * number)
    return _follow(data, table + offset) if offset else 0


def _structs(data: bytes, vector: int, layout: str) -> Iterator[tuple[int, ...]]:
    count = struct.unpack_from("<I", data, vector)[0] if vector else 0
    return struct.iter_unpack(layout, data[vector + 4 :][: count * struct.calcsize(layout)])
