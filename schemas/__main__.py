"""Checks every file and row of a dataset: `python -m schemas DIR`."""

import argparse
import sys

from schemas import Dataset, DatasetError, validate_dataset
from schemas.command import command_name
from schemas.terminal import printable


def main() -> int:
    """Prints each fault, and returns 1 if there is any."""
    parser = argparse.ArgumentParser(prog=command_name("schemas"), description=__doc__)
    parser.add_argument("shards", help="the output folder of a job")
    parser.add_argument("--allow_unfinished", action="store_true", help="accept no manifest")
    flags = parser.parse_args()
    faults = 0
    try:
        for fault in validate_dataset(
            Dataset(flags.shards, allow_unfinished=flags.allow_unfinished)
        ):
            print(printable(fault))
            faults += 1
    except DatasetError as error:
        print(f"error: {printable(error)}", file=sys.stderr)
        return 1
    print(f"{printable(flags.shards)}: {faults or 'no'} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
