"""The `newsmill` command. It imports only the command that is asked for."""

import argparse
import importlib.metadata
import os
import runpy
import sys

from newsmill.packages import own_packages

COMMANDS = {
    "summarise": ("newsmill.summarise", "print articles' summaries and top events"),
    "annotate": ("pipelines.annotate", "turn raw news into annotated Parquet shards"),
    "relabel": ("pipelines.relabel", "recompute the shards' oracles and labels"),
    "validate": ("schemas.__main__", "check every file and row of the shards"),
    "export": ("pipelines.export", "write shards as a DocBin, CoNLL-U or a table of events"),
    "report": ("pipelines.report", "show shards as one HTML page"),
    "salience": ("models.salience.__main__", "train, score or run a detector of salient events"),
    "edusum": ("models.edusum.__main__", "train, score or run a summariser"),
    "experiment": ("pipelines.experiment", "annotate, train both models, score them and report"),
}


def _parser() -> argparse.ArgumentParser:
    listing = "".join(f"  {name:12}{purpose}\n" for name, (_, purpose) in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "newsmill",
        "%(prog)s [--help] [--version] COMMAND ...",
        f"Events, discourse units and summaries from raw news.\n\ncommands:\n{listing}",
        "`newsmill COMMAND --help` lists a command's flags.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    version = importlib.metadata.version("newsmill")
    parser.add_argument("--version", action="version", version=f"newsmill {version}")
    parser.add_argument("command", metavar="COMMAND", choices=COMMANDS, help=argparse.SUPPRESS)
    return parser


def main() -> None:
    """Runs the command in `sys.argv` just as `python -m` runs its module."""
    name, *flags = sys.argv[1:] or ["--help"]
    name = name.replace("summarize", "summarise")
    if name not in COMMANDS:
        _parser().parse_args([name])  # Prints the help, the version or an error, and exits.
    sys.argv = [f"newsmill {name}", *flags]
    sys.path.append(os.getcwd())  # For --layer. It comes last, so that it shadows no library.
    with own_packages():
        runpy.run_module(COMMANDS[name][0], run_name="__main__")
