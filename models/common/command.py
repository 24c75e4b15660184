"""The command line that both trainers share. PyTorch is imported only once the flags are good."""

import argparse
import importlib
import importlib.util
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from models.common.files import check_replaceable
from models.common.settings import add_flags, updated
from schemas import SPLITS, NewsmillError
from schemas.command import command_name, guarded
from schemas.flags import number

_NEEDED = ("torch", "transformers", "tensorboard", "rouge_score")
_COMMANDS = {
    "train": "train a model, or resume its training",
    "evaluate": "print a table of scores, and write metrics.json",
    "predict": "write each document's predictions as JSON Lines",
    "tables": "train every system that is missing, and print the paper's tables",
}


def bundled_folder(name: str) -> Path:
    """Where a trainer's shipped model is. It is laid out as a run."""
    return Path(__file__).parents[1] / name / "weights"


class CommandLine:
    """`python -m models.NAME COMMAND`, which calls COMMAND in `models.NAME.commands`."""

    def __init__(self, name: str, description: str, presets: Mapping[str, Any]) -> None:
        self._name, self._presets = name, presets
        self._parser = argparse.ArgumentParser(
            command_name(f"models.{name}"), description=description
        )
        commands = self._parser.add_subparsers(dest="command", required=True)
        self._commands = {
            command: commands.add_parser(
                command,
                help=text,
                description=text,
                usage="%(prog)s [FLAG ...]",
                allow_abbrev=False,
            )
            for command, text in _COMMANDS.items()
        }
        every, training = "train evaluate predict tables", "train tables"
        self.add(every, "--shards", "a finished dataset", default="output/sample", metavar="DIR")
        self.add(every, "--run", f"the run's folder (default: output/{name})", metavar="DIR")
        self.add(
            "evaluate predict",
            "--bundled",
            f"use the model that newsmill ships, and write to output/{name}-bundled or --run",
            action="store_true",
        )
        self.add(every, "--device", "default: a GPU if there is one", choices=["cpu", "cuda"])
        self.add(
            every,
            "--cache",
            "for vectors and examples; give both trainers the same (default: RUN/cache)",
            metavar="DIR",
        )
        self.add(training, "--overwrite", "train afresh", action="store_true")
        self.add("evaluate tables", "--split", "what to score", default="test", choices=SPLITS)
        self.add("predict", "--split", "default: all", choices=SPLITS)
        self.add("predict", "--limit", "only the first N", type=number(int, 1), metavar="N")
        self.add("predict", "--output", "default: RUN/predictions.jsonl", metavar="FILE")
        for command in training.split():
            add_flags(self._commands[command], presets)

    def add(self, commands: str, flag: str, help: str, **options: Any) -> None:
        """Gives a flag to each of the space-separated commands."""
        if "default" in options:
            help += " (default: %(default)s)"
        for command in commands.split():
            self._commands[command].add_argument(flag, help=help, **options)

    def run(self, argv: Sequence[str] | None = None) -> int:
        """Runs a command, and returns its exit status."""
        flags = self._parser.parse_args(argv)
        return guarded(lambda: self._call(flags))

    def _call(self, flags: argparse.Namespace) -> None:
        self._complete(flags)
        from models.common.presets import choose_preset, recording

        command = getattr(importlib.import_module(f"models.{self._name}.commands"), flags.command)
        if "preset" not in flags:
            command(flags)
            return
        flags.preset = choose_preset(self._presets, vars(flags))
        flags.settings = updated(self._presets[flags.preset], vars(flags))
        with recording(flags.preset, flags.run):
            command(flags)

    def _complete(self, flags: argparse.Namespace) -> None:
        """Checks the machine, and fills in the defaults that depend on it or on other flags."""
        if missing := [name for name in _NEEDED if not importlib.util.find_spec(name)]:
            raise NewsmillError(f"{missing[0]} is missing: install newsmill's `train` extra.")
        for name in ("run", "cache", "output"):
            if "://" in (getattr(flags, name, None) or ""):
                raise NewsmillError(f"--{name} must be on this machine, not a URL.")
        bundled = getattr(flags, "bundled", False)
        flags.run = Path(flags.run or f"output/{self._name}{'-bundled' * bundled}").expanduser()
        flags.trained = bundled_folder(self._name) if bundled else flags.run
        for name, default in (("cache", "cache"), ("output", "predictions.jsonl")):
            path = Path(getattr(flags, name, None) or flags.run / default)
            setattr(flags, name, path.expanduser())
        if flags.command == "predict":
            check_replaceable(flags.output)
        import torch

        if flags.device == "cuda" and not torch.cuda.is_available():
            raise NewsmillError("--device cuda: PyTorch finds no GPU.")
        flags.device = flags.device or ("cuda" if torch.cuda.is_available() else "cpu")
