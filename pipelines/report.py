"""Shows a dataset as one HTML page: `python -m pipelines.report --help`."""

import argparse
import os
import sys
from collections.abc import Sequence

from schemas import SPLITS, Dataset, NewsmillError
from schemas.command import command_name, guarded
from schemas.flags import number
from transforms.report.page import SIGNATURE_BYTES, is_report, render_report
from transforms.support import storage


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    parser = argparse.ArgumentParser(
        command_name("pipelines.report"),
        description="Writes one self-contained page: the corpus at a glance, and some documents.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--shards", default="output/sample", metavar="DIR", help="default: %(default)s")
    add("--output", default="output/report.html", metavar="FILE", help="default: %(default)s")
    add(
        "--predictions",
        "--run",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATH",
        help="files that `predict` wrote, or their runs' folders",
    )
    add("--sample", type=number(int, 0), default=30, metavar="N", help="documents (default: 30)")
    add("--ids", nargs="+", action="extend", default=[], metavar="ID", help="show these instead")
    add("--split", choices=SPLITS, help="show documents of this split only")
    flags = parser.parse_args(argv)
    return guarded(lambda: _report(flags))


def _report(flags: argparse.Namespace) -> None:
    if not flags.output.lower().endswith((".html", ".htm")):  # So that a slip destroys no data.
        raise NewsmillError(f"--output must be an .html file, not {flags.output}.")
    output = flags.output
    if not storage.is_remote(output):
        output = os.path.abspath(os.path.expanduser(output))
    if storage.exists(output):
        with storage.open_binary(output) as file:
            start = file.read(SIGNATURE_BYTES)
        if start and not is_report(start):
            raise NewsmillError(f"{flags.output} exists and is no report. Name another --output.")
    dataset = Dataset(os.path.expanduser(flags.shards))
    page = render_report(dataset, flags.predictions, flags.ids, flags.sample, flags.split)
    storage.write_bytes(output, page.encode(errors="replace"), os.path.dirname(output))
    print(f"Wrote {flags.output}")


if __name__ == "__main__":
    sys.exit(main())
