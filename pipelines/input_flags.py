"""The flags that say what is read, and how."""

import argparse
from dataclasses import fields
from typing import Any

from schemas.flags import number
from transforms.readers.formats import FORMATS
from transforms.readers.listing import normalise
from transforms.readers.settings import Columns, ReadingSettings

_MANY: dict[str, Any] = {"nargs": "+", "action": "extend"}


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    """The flags that say how a file is read."""
    add = parser.add_argument_group("formats and columns").add_argument
    add(
        "--format",
        choices=FORMATS,
        metavar="NAME",
        help=f"read files as one of {', '.join(FORMATS)} (default: by their names)",
    )
    add("--keep_columns", metavar="NAME", **_MANY, help="columns to keep, as JSON, in metadata")
    for role, name in vars(Columns()).items():
        add(f"--{role}_column", default=name, metavar="NAME", help=f"in tables (default: {name})")


def add_corpus_flags(parser: argparse.ArgumentParser) -> None:
    """The flags that choose documents and their splits."""
    add = parser.add_argument_group("documents and splits").add_argument
    add("--exclude", metavar="PATH", **_MANY, help="files or folders in the input to pass over")
    add(
        "--split_lists",
        metavar="PATH",
        **_MANY,
        help="lists of URLs or ids, or their folder (default: found beside the input)",
    )
    add("--only_listed", action="store_true", help="skip documents that are in no split list")
    add("--only_with_summary", action="store_true", help="skip articles that have no summary")
    add(
        "--validation_share",
        type=number(float, 0, 1),
        metavar="SHARE",
        help="move this share of train to validation (default: 0, or 0.1 of a train_val list)",
    )


def reading_settings(flags: argparse.Namespace) -> ReadingSettings:
    """The settings that those flags give. Flags that a command lacks keep their defaults."""
    given = {name: value for name, value in vars(flags).items() if value is not None}
    roles = {role: given[flag] for role in vars(Columns()) if (flag := f"{role}_column") in given}
    chosen = {
        field.name: given[field.name] for field in fields(ReadingSettings) if field.name in given
    }
    paths: dict[str, Any] = {
        name: tuple(map(normalise, given.get(name, ()))) for name in ("split_lists", "exclude")
    }
    return ReadingSettings(**chosen | paths, columns=Columns(**roles))
