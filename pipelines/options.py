"""The flags of the Beam commands. Beam's own pass through, and any other is an error."""

import argparse
import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipelines.input_flags import add_corpus_flags, add_reading_flags
from schemas.command import command_name
from schemas.errors import NewsmillError
from schemas.flags import SWITCH, number
from transforms.labelling.settings import ORACLES, SALIENT_BY, LabelSettings

if TYPE_CHECKING:
    from apache_beam.options.pipeline_options import PipelineOptions

SAMPLE = str(Path(__file__).parent / "sample")
DASK_RUNNER = "apache_beam.runners.dask.dask_runner.DaskRunner"
OVERWRITE_HELP = "replace another job's dataset, once the new one is whole"


def beam_command(name: str, description: str) -> argparse.ArgumentParser:
    """A parser with no flags yet."""
    return argparse.ArgumentParser(
        prog=command_name(f"pipelines.{name}"),
        description=description,
        epilog="Beam's own flags pass through, such as --direct_num_workers, --project and "
        "--dask_client_address. --help_beam lists them.",
        allow_abbrev=False,
    )


def build_parser() -> argparse.ArgumentParser:
    """The flags of `pipelines.annotate`."""
    parser = beam_command(
        "annotate", "Turns raw news into annotated Parquet shards. A rerun resumes."
    )
    many: dict[str, Any] = {"nargs": "+", "action": "extend"}
    group = parser.add_argument_group("input and output")
    add = group.add_argument
    add(
        "--input",
        metavar="PATH",
        **many,
        help="files, folders or globs, also on gs:// or s3:// (default: the bundled sample)",
    )
    add(
        "--output",
        metavar="DIR",
        help="where to write (default: output/shards, or output/sample for the sample)",
    )
    either = group.add_mutually_exclusive_group().add_argument
    either("--overwrite", action="store_true", help=OVERWRITE_HELP)
    either("--append", action="store_true", help="add the input to a finished dataset")
    add("--limit", type=number(int, 1), metavar="N", help="read only the first N documents")
    add("--no_clean", action="store_true", help="keep the text as given")
    add_reading_flags(parser)
    add_corpus_flags(parser)

    add = parser.add_argument_group("annotation").add_argument
    add("--event_frames", metavar="FILE", help="keep only events with these frames, one a line")
    add("--keep_light_verbs", action="store_true", help="keep events such as make, take and say")
    add(
        "--skip",
        choices=["parents"],
        default=[],
        **many,
        help="leave out parent scores",
    )
    add("--tagger", metavar="DIR", help="your own tagger (default: the bundled one)")
    add("--srl_archive", metavar="PATH", help="an AllenNLP srl_bert archive, for verbs' arguments")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="for the tagger (default: cpu)")

    add_label_flags(parser)
    add_running_flags(parser)
    return parser


def add_label_flags(parser: argparse.ArgumentParser) -> None:
    """The flags that `label_choices` reads, and `--layer`."""
    add = parser.add_argument_group("oracles, labels and layers").add_argument
    add(
        "--oracle",
        choices=ORACLES,
        help="greedy ROUGE-L recall, as in the EDUSum paper (the usual), or the best one or two "
        "EDUs by ROUGE-1 F1, as in its code",
    )
    add(
        "--oracle_min_gain",
        type=number(int, 1),
        metavar="N",
        help="tokens that each EDU after a greedy group's first must add (usually 1)",
    )
    add(
        "--oracle_reuse",
        **SWITCH,
        help="let an EDU be in several groups (usually false)",
    )
    add(
        "--salient_by",
        choices=SALIENT_BY,
        help="what a salient event shares with a word of the summary (usually lemma)",
    )
    add(
        "--layer",
        metavar="MODULE:NAME",
        nargs="+",
        action="extend",
        default=[],
        help="add columns of your own, each a transforms.layers.Layer",
    )


def label_choices(flags: argparse.Namespace) -> dict[str, Any]:
    """The label flags that were given."""
    given = {name: getattr(flags, name, None) for name in vars(LabelSettings())}
    return {name: value for name, value in given.items() if value is not None}


def add_running_flags(parser: argparse.ArgumentParser) -> None:
    """The flags that choose a runner, and say when a job has failed."""
    group = parser.add_argument_group("running")
    group.add_argument(
        "--runner",
        default="DirectRunner",
        help="DirectRunner (default), DaskRunner or DataflowRunner",
    )
    group.add_argument(
        "--no_wait", action="store_true", help="exit once a Dataflow job is submitted"
    )
    group.add_argument(
        "--max_reject_rate",
        type=number(float, 0, 1),
        metavar="RATE",
        help="fail above this share of rejects (default: 0.05, past the first 20)",
    )
    group.add_argument("--help_beam", action="store_true", help="list Beam's flags and exit")


def runner_kind(name: str) -> str:
    """`direct`, `dask`, `dataflow` or whatever else a `--runner` value names."""
    return name.rpartition(".")[2].lower().removesuffix("runner")


def beam_options(
    runner: str, flags: Sequence[str], ours: argparse.ArgumentParser | None = None
) -> "PipelineOptions":
    """Beam's options. Beam itself would ignore a mistyped flag, or complete a shortened one."""
    from apache_beam.options.pipeline_options import PipelineOptions

    _, unknown = beam_parser(runner).parse_known_args(flags)
    if unknown:
        name = unknown[0].partition("=")[0]
        parsers = (ours or build_parser(), beam_parser(runner))
        known = [flag for parser in parsers for flag in parser._option_string_actions]
        hint = "".join(
            f" Did you mean {flag}?" for flag in difflib.get_close_matches(name, known, 1)
        )
        raise NewsmillError(f"Unknown argument {name}.{hint}")
    runner = DASK_RUNNER if runner_kind(runner) == "dask" else runner
    return PipelineOptions([*flags, f"--runner={runner}"])


def beam_parser(runner: str) -> argparse.ArgumentParser:
    """A parser of all Beam's flags."""
    from apache_beam.options import pipeline_options

    if runner_kind(runner) == "dask":
        try:
            import distributed  # noqa: F401
            from apache_beam.runners.dask import dask_runner  # noqa: F401  # Defines its flags.
        except ImportError as error:
            raise NewsmillError("DaskRunner needs newsmill's `dask` extra.") from error
    parser = pipeline_options._BeamArgumentParser(
        usage=argparse.SUPPRESS, allow_abbrev=False, conflict_handler="resolve"
    )
    for options in pipeline_options.PipelineOptions.__subclasses__():
        options._add_argparse_args(parser)
    result: argparse.ArgumentParser = parser
    return result
