"""Writes a flat table with a row for each event. Spans become their text, and lists JSON."""

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from schemas.arrow import SCHEMA
from schemas.records import Argument, Document, Span

_ROWS_AT_ONCE = 20_000
_OF_DOCUMENT = ("doc_id", "corpus", "split", "source", "date", "metadata")
_OF_EVENT = SCHEMA.field("events").type.value_type
EVENT_SCHEMA = pa.schema(
    dict.fromkeys(_OF_DOCUMENT, pa.string())
    | dict.fromkeys(("index", "trigger_start", "trigger_end"), pa.int32())
    | {f.name: pa.string() if pa.types.is_nested(f.type) else f.type for f in _OF_EVENT}
    | {"sentence_text": pa.string()}
)
# What a spreadsheet takes for a formula, in narrow or wide characters (OWASP, "CSV Injection").
_FORMULA = "^([\t\r\n]|[\\s\\p{Z}]*[-=+@\uff0d\uff1d\uff0b\uff20])"


def write_parquet(documents: Iterable[Document], path: Path) -> None:
    """The text is exactly the articles'."""
    with pq.ParquetWriter(path, EVENT_SCHEMA, compression="zstd") as writer:
        for table in _tables(documents):
            writer.write_table(table)


def write_csv(documents: Iterable[Document], path: Path) -> None:
    """Text that a spreadsheet would run gets an apostrophe before it."""
    with pyarrow.csv.CSVWriter(path, EVENT_SCHEMA) as writer:
        for table in _tables(documents):
            columns = [
                pc.replace_substring_regex(c, _FORMULA, r"'\1") if c.type == pa.string() else c
                for c in table.columns
            ]
            writer.write_table(pa.table(columns, schema=EVENT_SCHEMA))


def _tables(documents: Iterable[Document]) -> Iterator[pa.Table]:
    rows = itertools.chain.from_iterable(map(_rows, documents))
    while some := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        yield pa.Table.from_pylist(some, schema=EVENT_SCHEMA)


def _rows(document: Document) -> Iterator[dict[str, Any]]:
    def flat(value: Any) -> Any:
        if isinstance(value, list):
            return json.dumps(value, ensure_ascii=False, default=flat)
        if isinstance(value, Argument):
            return {"role": value.role, "text": document.span_text(value)}
        return document.span_text(value) if isinstance(value, Span) else value

    shared = {name: getattr(document, name) for name in _OF_DOCUMENT}
    for index, event in enumerate(document.events):
        yield {
            **shared,
            **{name: flat(getattr(event, name)) for name in _OF_EVENT.names},
            "index": index,
            "trigger_start": event.trigger.start,
            "trigger_end": event.trigger.end,
            "sentence_text": flat(document.sentences[event.sentence]),
        }
