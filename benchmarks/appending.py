"""Times appending some input to a copy of a dataset, against annotating it into an empty folder.

Times are the processor's, start-up included. The dataset must have the default settings.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.harness import annotate_command, share_a_core
from schemas import Dataset


def _rows(folder: Path) -> int:
    manifest = Dataset(folder).manifest
    assert manifest
    return sum(manifest.rows.values())


def main() -> None:
    """Prints the ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", type=Path, help="a finished dataset, which is not changed")
    parser.add_argument("input", type=Path, help="articles that it lacks")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        grown = shutil.copytree(flags.shards, Path(work, "grown"))
        append = annotate_command(flags.input, grown, 1)
        append[append.index("--overwrite")] = "--append"
        appending, alone = share_a_core(append, annotate_command(flags.input, Path(work, "new"), 1))
        old = _rows(flags.shards)
        print(
            f"{_rows(grown) - old:,} rows after {old:,}: appending {appending:.1f} s, "
            f"alone {alone:.1f} s: {appending / alone:.2f} times as long"
        )


if __name__ == "__main__":
    main()
