"""`python -m models.edusum --help`"""

import sys
from collections.abc import Sequence

from models.common.command import CommandLine
from models.edusum.settings import EVERY_STAGE, PRESETS, STAGES
from schemas.flags import number


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    line = CommandLine("edusum", "Summarises by clauses, or by grouping and fusing EDUs.", PRESETS)
    add, using = line.add, "evaluate predict"
    count = {"type": number(int, 1), "metavar": "N"}
    add("train", "--selector", "train only this one, such as clauses", metavar="NAME")
    add("train", "--stage", "train only this (default: each in turn)", choices=STAGES)
    for name, (meaning, least) in EVERY_STAGE.items():
        add(
            "train tables",
            f"--{name}",
            f"{meaning}, in every stage",
            type=number(int, least),
            metavar="N",
        )
    add(
        "evaluate",
        "--predictions",
        "also score these summaries: JSON Lines with doc_id and summary",
        nargs="+",
        metavar="FILE",
    )
    add(
        "evaluate",
        "--system",
        "such as clauses or rl (default: all that the run has)",
        nargs="+",
        metavar="NAME",
    )
    add(
        "predict",
        "--system",
        "such as clauses or rl (default: the best on validation)",
        metavar="NAME",
    )
    add("evaluate tables", "--limit", "score only N documents, evenly spaced", **count)
    add(using, "--words", "the most words in a summary by clauses", **count)
    add(using, "--sentences", "the number of its sentences", **count)
    add(
        using,
        "--budget",
        "in place of the one that a pointer was trained with; 0 for none",
        type=number(float, 0),
        metavar="N",
    )
    add(
        f"{using} tables",
        "--beam",
        "hypotheses in fusion (default: 1; for cpu and paper, 4)",
        **count,
    )
    return line.run(argv)


if __name__ == "__main__":
    sys.exit(main())
