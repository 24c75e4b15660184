"""`python -m models.salience --help`"""

import sys
from collections.abc import Sequence

from models.common.command import CommandLine
from models.salience.settings import PRESETS


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    line = CommandLine("salience", "Ranks a document's events by salience.", PRESETS)
    line.add(
        "evaluate tables",
        "--unique_by",
        "what makes two mentions one event",
        choices=["lemma", "surface"],
        default="lemma",
    )
    return line.run(argv)


if __name__ == "__main__":
    sys.exit(main())
