"""The records' Arrow schema, and conversion to and from it."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from schemas.records import Document, Entity, Event, OracleGroup, Span, SummarySentence

FORMAT_VERSION = 1
VERSION_KEY = b"newsmill.format_version"

_INT = pa.int32()
_INTS, _STRINGS = pa.list_(_INT), pa.list_(pa.string())
_SPAN = pa.struct({"start": _INT, "end": _INT})
_EVENT_SPANS = ("trigger", "subject", "object", "time", "location")
_EVENT = pa.struct(
    {
        "trigger": _SPAN,
        "lemma": pa.string(),
        "kind": pa.string(),
        "sentence": _INT,
        "edu": _INT,
        "subject": _SPAN,
        "object": _SPAN,
        "time": _SPAN,
        "location": _SPAN,
        "frame": pa.string(),
        "children": _INTS,
        "parent_score": _INT,
        "sentence_location": _INT,
        "trigger_frequency": _INT,
        "argument_frequency": _INT,
        "named_argument": pa.bool_(),
        "salient": pa.bool_(),
    }
)

SCHEMA = pa.schema(
    {
        "doc_id": pa.string(),
        "corpus": pa.string(),
        "split": pa.string(),
        "title": pa.string(),
        "text": pa.string(),
        "tokens": _STRINGS,
        "lemmas": _STRINGS,
        "token_starts": _INTS,
        "sentences": pa.list_(_SPAN),
        "edus": pa.list_(_SPAN),
        "entities": pa.list_(pa.struct({"start": _INT, "end": _INT, "label": pa.string()})),
        "events": pa.list_(_EVENT),
        "summary": pa.list_(
            pa.struct({"text": pa.string(), "tokens": _STRINGS, "lemmas": _STRINGS})
        ),
        "oracle_groups": pa.list_(
            pa.struct({"edus": _INTS, "gains": _INTS, "recall": pa.float64()})
        ),
        "oracle_sentences": _INTS,
        "event_oracle_sentences": _INTS,
    },
    metadata={VERSION_KEY: str(FORMAT_VERSION)},
)


def to_table(documents: Iterable[Document]) -> pa.Table:
    """The documents as a table with `SCHEMA`."""
    return pa.Table.from_pylist(list(map(_plain, documents)), schema=SCHEMA)


def _plain(value: Any) -> Any:
    """Like `dataclasses.asdict`, but without its copy of every token."""
    if isinstance(value, list) and value and dataclasses.is_dataclass(value[0]):
        return list(map(_plain, value))
    if fields := getattr(value, "__dataclass_fields__", None):
        return {name: _plain(getattr(value, name)) for name in fields}
    return value


def to_documents(rows: pa.Table | pa.RecordBatch) -> Iterator[Document]:
    """The records in Arrow data that has all the columns of `SCHEMA`."""
    for row in rows.select(SCHEMA.names).to_pylist():
        for event in row["events"]:
            event.update({name: Span(**event[name]) for name in _EVENT_SPANS if event[name]})
        for column, record in (
            ("sentences", Span),
            ("edus", Span),
            ("entities", Entity),
            ("events", Event),
            ("summary", SummarySentence),
            ("oracle_groups", OracleGroup),
        ):
            row[column] = [record(**item) for item in row[column]]
        yield Document(**row)
