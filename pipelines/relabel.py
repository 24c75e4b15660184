"""Recomputes a dataset's oracles and labels: `python -m pipelines.relabel --help`."""

import argparse
import time
from collections.abc import Sequence

from pipelines import options
from pipelines.runners.worker import run_as_program
from schemas.command import guarded
from transforms.job.relabelling import prepare_relabelling
from transforms.layers import describe_layers
from transforms.readers.listing import normalise
from transforms.readers.settings import Columns


def _parser() -> argparse.ArgumentParser:
    parser = options.beam_command(
        "relabel",
        "Recomputes oracles and labels, from shards to shards, with no tagger. A label setting "
        "that is not given stays as the input has it. A rerun resumes.",
    )
    add = parser.add_argument_group("input and output").add_argument
    add("--input", metavar="DIR", help="a finished dataset")
    add("--output", metavar="DIR", help="where to write")
    add("--overwrite", action="store_true", help=options.OVERWRITE_HELP)
    add("--summaries", metavar="FILE", help="new summaries: a JSON Lines, CSV or Parquet table")
    add("--id_column", default="id", metavar="NAME", help="default: id or doc_id")
    add(
        "--summary_column",
        default="highlights",
        metavar="NAME",
        help="default: highlights or summary",
    )
    options.add_label_flags(parser)
    options.add_running_flags(parser)
    parser.set_defaults(append=False)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    flags, beam_flags = _parser().parse_known_args(argv)
    if flags.help_beam:
        return guarded(lambda: options.beam_parser(flags.runner).print_help())
    if not (flags.input and flags.output):
        _parser().error("--input and --output are required")
    return guarded(lambda: _relabel(flags, beam_flags))


def _relabel(flags: argparse.Namespace, beam_flags: Sequence[str]) -> None:
    began = time.monotonic()
    beam_options = options.beam_options(flags.runner, beam_flags, _parser())
    from pipelines.completing import complete  # These import Beam, which --help need not wait for.
    from pipelines.runners import running

    source, output = normalise(flags.input), normalise(flags.output)
    summaries = flags.summaries and normalise(flags.summaries)
    layers = tuple(dict.fromkeys(flags.layer))
    describe_layers(layers)  # Fails on one that cannot be imported.
    running.check(beam_options, [source, *filter(None, [summaries])], output, layers=layers)
    columns = Columns(id=flags.id_column, summary=flags.summary_column)
    changes = options.label_choices(flags)
    job = prepare_relabelling(source, output, changes, summaries, columns, layers, flags.overwrite)
    complete(job, {}, flags, beam_options, began)


if __name__ == "__main__":
    run_as_program(main)
