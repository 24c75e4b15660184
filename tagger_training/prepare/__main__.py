"""Builds the gold folder: `python -m tagger_training.prepare --sources DIR --output DIR`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from schemas.command import guarded
from schemas.errors import NewsmillError
from tagger_training.gold import Record
from tagger_training.prepare import (
    ecbplus,
    ewt,
    framenet,
    gum,
    hieve,
    masc,
    news,
    pb_examples,
    qanom,
)
from tagger_training.prepare.files import write_records
from tagger_training.prepare.sources import Sources

# FrameNet is first because it alone cannot be fetched, and its absence should show at once.
_CONVERTERS = {
    "framenet": framenet.convert,
    "ewt": ewt.convert,
    "masc": masc.convert,
    "qanom": qanom.convert,
    "pb-examples": pb_examples.convert,
    "gum": gum.convert,
    "ecbplus": ecbplus.convert,
    "hieve": hieve.convert,
}
_COUNTED = ("predicates", "targets", "frames", "edus", "events", "relations")


def main(argv: Sequence[str] | None = None) -> int:
    """Converts the chosen corpora and prints each file's counts. Returns the exit status."""
    options = _parser().parse_args(argv)
    return guarded(lambda: _prepare(options))


def _prepare(options: argparse.Namespace) -> None:
    sources = Sources(options.sources, options.framenet)
    only = options.only or [*_CONVERTERS, *["news"] * bool(options.stories)]
    if "news" in only and not options.stories:
        raise NewsmillError("The news labels hold no text: name CNN/DailyMail with --stories.")
    converters = _CONVERTERS | {"news": lambda _: news.convert(options.stories)}
    for corpus, convert in converters.items():
        if corpus in only:
            for name, records in convert(sources).items():
                write_records(options.output / f"{name}.jsonl.gz", records)
                print(f"{name}.jsonl.gz: {_counts(records)}", flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m tagger_training.prepare",
        description="Build the tagger's gold data from public corpora. See docs/gold-data.md.",
    )
    add = parser.add_argument
    add("--sources", type=Path, required=True, metavar="DIR", help="checkouts; fetched if missing")
    add("--output", type=Path, required=True, metavar="DIR", help="the gold folder to write")
    add("--framenet", type=Path, metavar="DIR", help="framenet_v17 (default: NLTK's copy)")
    add("--stories", nargs="+", metavar="PATH", help="CNN/DailyMail, for the news labels' text")
    add(
        "--only",
        nargs="+",
        choices=[*_CONVERTERS, "news"],
        metavar="NAME",
        help="the corpora to convert: %(choices)s (default: all)",
    )
    return parser


def _counts(records: Sequence[Record]) -> str:
    fields = [field for field in _COUNTED if records and field in records[0]]
    totals = [f"{sum(len(record[field]) for record in records):,} {field}" for field in fields]
    return ", ".join([f"{len(records):,} records", *totals])


if __name__ == "__main__":
    sys.exit(main())
