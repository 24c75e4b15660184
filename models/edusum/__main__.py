"""`python -m models.edusum --help`"""

import sys
from collections.abc import Sequence

from models.common.command import CommandLine
from models.edusum.settings import PRESETS, STAGES
from schemas.flags import number


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    line = CommandLine("edusum", "Summarises by selecting, grouping and fusing EDUs.", PRESETS)
    line.add("train", "--stage", "train only this (default: each in turn)", choices=STAGES)
    line.add(
        "evaluate predict tables",
        "--beam",
        "hypotheses a sentence in fusion; 1 is greedy",
        type=number(int, 1),
        default=4,
        metavar="N",
    )
    line.add(
        "evaluate predict",
        "--budget",
        "in place of the one that the system was trained with; 0 for none",
        type=number(float, 0),
        metavar="N",
    )
    line.add(
        "evaluate",
        "--system",
        "such as rl or selector (default: all that the run has)",
        nargs="+",
        metavar="NAME",
    )
    line.add(
        "predict",
        "--system",
        "such as rl or selector (default: the best on validation)",
        metavar="NAME",
    )
    return line.run(argv)


if __name__ == "__main__":
    sys.exit(main())
