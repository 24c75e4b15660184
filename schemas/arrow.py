"""The records' Arrow schema, which follows from their fields, and conversion to and from it."""

import dataclasses
import functools
import typing
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import NoneType, UnionType
from typing import Any, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.records import Document

FORMAT_VERSION = 2
VERSION_KEY = b"newsmill.format_version"

_SCALARS = {str: pa.string(), int: pa.int32(), float: pa.float64(), bool: pa.bool_()}
# Were these nullable, pandas would make floats of them wherever a span is missing.
_NEVER_NULL = ("start", "end")
# These rise along a document, so their differences take far less room than they do.
_RISING = ("token_starts.list.element", "heads.list.element")


def meanings(record: type) -> dict[str, str]:
    """What each column of a `Document`, or field of an `Event`, holds."""
    hints = typing.get_type_hints(record, include_extras=True)
    return {name: h.__metadata__[0] for name, h in hints.items() if hasattr(h, "__metadata__")}


def _without_none(hint: Any) -> Any:
    if typing.get_origin(hint) in (typing.Union, UnionType):
        (hint,) = set(typing.get_args(hint)) - {NoneType}
    return hint


def _arrow_type(hint: Any) -> pa.DataType:
    hint = _without_none(hint)
    if typing.get_origin(hint) is list:
        return pa.list_(_arrow_type(*typing.get_args(hint)))
    if dataclasses.is_dataclass(hint):
        return pa.struct(
            pa.field(name, _arrow_type(inner), nullable=name not in _NEVER_NULL)
            for name, inner in typing.get_type_hints(hint).items()
        )
    return _SCALARS[str if typing.get_origin(hint) is Literal else hint]


SCHEMA = pa.schema(
    {name: _arrow_type(typing.get_type_hints(Document)[name]) for name in meanings(Document)},
    metadata={VERSION_KEY: str(FORMAT_VERSION)},
)


def to_table(documents: Iterable[Document], layers: Iterable[pa.Field] = ()) -> pa.Table:
    """The documents as a table with `SCHEMA`, followed by a column for each of `layers`."""
    schema = pa.schema([*SCHEMA, *layers], metadata=SCHEMA.metadata)
    return pa.Table.from_pylist([_plain(d) | d.layers for d in documents], schema=schema)


def _plain(value: Any) -> Any:
    """Like `dataclasses.asdict`, but without its copy of every token."""
    if isinstance(value, list) and value and dataclasses.is_dataclass(value[0]):
        return list(map(_plain, value))
    if fields := getattr(value, "__dataclass_fields__", None):
        return {name: _plain(getattr(value, name)) for name in fields}
    return value


def to_parquet(table: pa.Table) -> bytes:
    """The content of the shard that holds a table from `to_table`."""
    sink = pa.BufferOutputStream()
    leaves = [leaf for column in table.schema for leaf in _leaves(column.name, column.type)]
    pq.write_table(
        table,
        sink,
        compression="zstd",
        use_dictionary=[leaf for leaf in leaves if leaf not in _RISING],
        column_encoding=dict.fromkeys(_RISING, "DELTA_BINARY_PACKED"),
    )
    content: bytes = sink.getvalue().to_pybytes()
    return content


def _leaves(path: str, kind: pa.DataType) -> list[str]:
    """Parquet's names for the columns of values inside a nested one."""
    if pa.types.is_list(kind):
        return _leaves(f"{path}.list.element", kind.value_type)
    if pa.types.is_struct(kind):
        return [leaf for field in kind for leaf in _leaves(f"{path}.{field.name}", field.type)]
    return [path]


def to_documents(rows: pa.Table | pa.RecordBatch) -> Iterator[Document]:
    """The records in Arrow data of any format. Columns that `SCHEMA` lacks become `layers`."""
    layers = [name for name in rows.schema.names if name not in SCHEMA.names]
    build = _builder(Document)
    assert build
    for row in rows.to_pylist():
        row["layers"] = {name: row.pop(name) for name in layers}
        yield build(row)


@functools.cache
def _builder(hint: Any) -> Callable[[Any], Any] | None:
    """What turns Arrow's dicts into the records of a type. None if it holds no records."""
    hint = _without_none(hint)
    if typing.get_origin(hint) is list:
        item = _builder(*typing.get_args(hint))
        return (lambda items: list(map(item, items))) if item else None
    if not (isinstance(hint, type) and dataclasses.is_dataclass(hint)):
        return None
    inner = [(n, b) for n, h in typing.get_type_hints(hint).items() if (b := _builder(h))]

    def build(fields: dict[str, Any]) -> Any:
        for name, builder in inner:
            if fields.get(name) is not None:
                fields[name] = builder(fields[name])
        return hint(**fields)

    return build


def upgrade(rows: pa.RecordBatch, columns: Sequence[str] | None = None) -> pa.RecordBatch:
    """A shard's rows with today's types, and nulls for those of `columns` that came later.

    A column of which only some fields were asked for is left as it is.
    """
    wanted = [name for name in columns or SCHEMA.names if name in SCHEMA.names]
    arrays = dict(zip(rows.schema.names, rows.columns, strict=True))
    if columns == [] or all(_is_current(arrays.get(name), name) for name in wanted):
        return rows
    for name in wanted:
        arrays[name] = _conform(arrays.get(name), SCHEMA.field(name).type, len(rows))
    order = dict.fromkeys([*(name for name in columns or wanted if name in arrays), *arrays])
    return pa.record_batch({name: arrays[name] for name in order}, metadata=SCHEMA.metadata)


def _is_current(array: pa.Array | None, name: str) -> bool:
    return array is not None and array.type == SCHEMA.field(name).type


def _conform(array: pa.Array | None, kind: pa.DataType, length: int) -> pa.Array:
    """Arrow's own cast refuses this: a missing span of format 1 has null ends."""
    if array is None:
        return pa.nulls(length, kind)
    if array.type == kind or not pa.types.is_nested(kind):
        return array.cast(kind)
    if pa.types.is_list(kind):
        values = _conform(array.values, kind.value_type, len(array.values))
        return pa.ListArray.from_arrays(array.offsets, values, kind, mask=array.is_null())
    stored = dict(zip(array.type.names, array.flatten(), strict=True))
    children = [_conform(stored.get(field.name), field.type, length) for field in kind]
    children = [c if f.nullable else c.fill_null(0) for f, c in zip(kind, children, strict=True)]
    return pa.StructArray.from_arrays(children, fields=list(kind), mask=array.is_null())
