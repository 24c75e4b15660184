"""Trains a tagger, or scores one: `python -m tagger_training {train,evaluate} --gold DIR`."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path

from tabulate import tabulate

from schemas.command import guarded
from schemas.errors import NewsmillError
from schemas.flags import number
from tagger_training import gold
from tagger_training.base.stages import train_base
from tagger_training.evaluation import syntax
from tagger_training.evaluation.gold_inputs import evaluate
from tagger_training.evaluation.news import evaluate_news
from tagger_training.evaluation.raw_text import evaluate_raw_text
from tagger_training.fast.stages import FastTraining
from tagger_training.run import Run, digest
from tagger_training.settings import TrainingSettings
from transforms.annotation.annotator import Annotator
from transforms.annotation.parsing import Parser
from transforms.annotation.settings import AnnotationSettings
from transforms.annotation.tagger.settings import TaggerSettings


def _parser() -> argparse.ArgumentParser:
    usual = TrainingSettings()
    shared = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    add = shared.add_argument
    add("--gold", type=Path, required=True, metavar="DIR", help="the gold data")
    add("--srl", default=usual.srl, metavar="NAME", help="the SRL corpus to score on")
    add("--skip", choices=["parents"], help="leave out the subevent head")
    add("--parser", metavar="DIR", help="a spaCy model that teaches syntax, or to compare with")
    parser = argparse.ArgumentParser(prog="python -m tagger_training", description=__doc__)
    commands = parser.add_subparsers(required=True)

    train = commands.add_parser("train", parents=[shared], help="train, export and tune a tagger")
    add = train.add_argument
    add("--run", type=Path, default=Path("runs/tagger"), metavar="DIR")
    add("--base", metavar="DIR", help="a tagger of format 1, in place of the first stages")
    add("--encoder", default=usual.encoder, help="a BERT-style model")
    add("--epochs", type=number(int, 1), default=usual.epochs)
    add("--teacher", default=usual.teacher, help="for the EDU head, or none")
    add("--teacher_epochs", type=number(int, 1), default=usual.teacher_epochs)
    add("--seed", type=int, default=usual.seed)
    add("--device", choices=["cpu", "cuda"], default=usual.device, help="for the first stages")
    train.set_defaults(command=_train)

    score = commands.add_parser("evaluate", parents=[shared], help="score a tagger's int8 files")
    add = score.add_argument
    add("--tagger", metavar="DIR", help="default: the bundled one")
    add("--split", choices=["dev", "test"], default="dev")
    add("--skip_raw_text", action="store_true", help="no end-to-end scores")
    add("--output", type=Path, metavar="FILE", help="also write the scores as JSON")
    score.set_defaults(command=_evaluate)
    return parser


def _train(flags: argparse.Namespace) -> None:
    settings = TrainingSettings(
        **{f.name: getattr(flags, f.name) for f in fields(TrainingSettings)}
    )
    parents = flags.skip != "parents"
    for split in ("train", "dev"):  # Their absence should not show only hours later.
        for task in ("srl", "edu", "triggers", "frames"):
            gold.gold_files(flags.gold, task, split)
        if parents and not gold.subevent_stories(flags.gold, split):
            raise NewsmillError(
                f"{flags.gold}/subevents has no {split} file but HiEve's, which is not trained on. "
                "Add the news labels (docs/gold-data.md), or pass --skip parents."
            )
    identity = asdict(settings) | {"gold data": digest(flags.gold.glob("*/*.jsonl*"))}
    del identity["device"]
    if settings.base:
        if TaggerSettings.load(settings.base).format != 1:
            raise NewsmillError(f"--base must be a tagger of format 1, and {settings.base} is not.")
        identity["base"] = digest(Path(settings.base).glob("*.onnx"))
    teacher = Parser(Path(settings.parser) if settings.parser else None)
    run = Run(flags.run, identity)
    base = Path(settings.base) if settings.base else train_base(flags.gold, run, settings, teacher)
    training = FastTraining(flags.gold, run, base, settings, teacher)
    training.train(parents)
    print(f"Annotate with --tagger {training.folder}")


def _evaluate(flags: argparse.Namespace) -> None:
    annotator = Annotator(AnnotationSettings(tagger=flags.tagger, parents=flags.skip != "parents"))
    data = (flags.gold, flags.split)
    given = evaluate(*data, annotator, flags.srl)
    given |= syntax.score_tags(*data, annotator.parser, flags.srl)
    if flags.parser:
        given |= syntax.score_agreement(*data, annotator.parser, Parser(Path(flags.parser)))
    raw = {}
    if not flags.skip_raw_text:
        raw = evaluate_raw_text(*data, annotator, flags.srl) | evaluate_news(*data, annotator)
    rows = [(name, given.get(name), raw.get(name)) for name in given | raw]
    print(tabulate(rows, [flags.split, "gold inputs", "raw text"], floatfmt=".3f"))
    if flags.output:
        scores = {"gold_inputs": given, "raw_text": raw}
        flags.output.write_text(json.dumps(scores, indent=1) + "\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    flags = _parser().parse_args(argv)
    return guarded(lambda: flags.command(flags))


if __name__ == "__main__":
    sys.exit(main())
