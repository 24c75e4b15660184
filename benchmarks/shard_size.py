"""Measures what format 2's columns add to a dataset, by writing each shard again without them."""

import argparse
from dataclasses import MISSING, fields
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from schemas import SCHEMA, Dataset, Document, Event
from schemas.arrow import to_parquet


def _as_format_1(table: pa.Table) -> pa.Table:
    """Its fields are those that have no default."""
    columns, of_events = (
        [
            field.name
            for field in fields(record)
            if field.default is field.default_factory is MISSING
        ]
        for record in (Document, Event)
    )
    event = pa.struct(map(SCHEMA.field("events").type.value_type.field, of_events))
    events = table["events"].cast(pa.list_(event))
    return table.select(columns).set_column(columns.index("events"), "events", events)


def _as_release_0_2_0_wrote(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return bytes(sink.getvalue())


def main() -> None:
    """Prints the ratios."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", type=Path, help="a finished dataset with no layers")
    folder = parser.parse_args().shards
    manifest = Dataset(folder).manifest
    assert manifest
    without = release = 0
    for shard in manifest.shards:
        table = _as_format_1(pq.read_table(folder / shard.path))
        without += len(to_parquet(table))
        release += len(_as_release_0_2_0_wrote(table))
    size, rows = sum(shard.bytes for shard in manifest.shards), sum(manifest.rows.values())
    print(
        f"{rows:,} rows in {len(manifest.shards):,} shards, {size / rows:,.0f} bytes per row: "
        f"{size / without - 1:.1%} more than without the new columns, and "
        f"{size / release - 1:.1%} more than in release 0.2.0's encoding"
    )


if __name__ == "__main__":
    main()
