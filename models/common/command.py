"""The command line that both trainers share. PyTorch is imported only once the flags are good."""

import argparse
import importlib
import importlib.util
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from models.common.settings import add_flags, updated
from schemas import SPLITS, NewsmillError
from schemas.command import guarded
from schemas.flags import number

_NEEDED = ("torch", "transformers", "tensorboard", "rouge_score")
_COMMANDS = {
    "train": "train a model, or resume its training",
    "evaluate": "print a table of scores, and write metrics.json",
    "predict": "write each document's predictions as JSON Lines",
    "tables": "train every system that is missing, and print the paper's tables",
}


class CommandLine:
    """`python -m models.NAME COMMAND`, which calls COMMAND in `models.NAME.commands`."""

    def __init__(self, name: str, description: str, presets: Mapping[str, Any]) -> None:
        self._name, self._presets = name, presets
        self._parser = argparse.ArgumentParser(f"python -m models.{name}", description=description)
        commands = self._parser.add_subparsers(dest="command", required=True)
        self._commands = {
            command: commands.add_parser(command, help=text, description=text, allow_abbrev=False)
            for command, text in _COMMANDS.items()
        }
        every, training = "train evaluate predict tables", "train tables"
        self.add(every, "--shards", "a finished dataset", default="output/sample", metavar="DIR")
        self.add(every, "--run", "the run's folder", default=f"output/{name}", metavar="DIR")
        self.add(every, "--device", "default: a GPU if there is one", choices=["cpu", "cuda"])
        self.add(
            "train evaluate tables",
            "--cache",
            "for prepared examples, which runs may share (default: RUN/cache)",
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
        getattr(importlib.import_module(f"models.{self._name}.commands"), flags.command)(flags)

    def _complete(self, flags: argparse.Namespace) -> None:
        """Checks the machine, and fills in the defaults that depend on it or on other flags."""
        if missing := [name for name in _NEEDED if not importlib.util.find_spec(name)]:
            raise NewsmillError(f"{missing[0]} is missing: install newsmill's `train` extra.")
        for name in ("run", "cache", "output"):
            if "://" in (getattr(flags, name, None) or ""):
                raise NewsmillError(f"--{name} must be on this machine, not a URL.")
        flags.run = Path(flags.run).expanduser()
        for name, default in (("cache", "cache"), ("output", "predictions.jsonl")):
            setattr(flags, name, Path(getattr(flags, name, None) or flags.run / default))
        if "preset" in flags:
            flags.settings = updated(self._presets[flags.preset], vars(flags))
        import torch

        if flags.device == "cuda" and not torch.cuda.is_available():
            raise NewsmillError("--device cuda: PyTorch finds no GPU.")
        flags.device = flags.device or ("cuda" if torch.cuda.is_available() else "cpu")
