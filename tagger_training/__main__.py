"""Trains a tagger, or scores one: `python -m tagger_training {train,evaluate} --gold DIR`."""

import argparse
import json
import logging
import shutil
import sys
from pathlib import Path

from schemas.command import guarded
from schemas.flags import number
from tagger_training import distilling, joint
from tagger_training.end_to_end import evaluate_end_to_end
from tagger_training.evaluation import evaluate
from tagger_training.export import FLOAT_FOLDER, export_network
from tagger_training.frame_head import train_frame_head
from tagger_training.framenet import read_lexicon
from tagger_training.subevent_head import train_subevent_head
from tagger_training.tuning import tune
from transforms.annotation.annotator import Annotator
from transforms.annotation.settings import AnnotationSettings

logger = logging.getLogger("tagger_training")


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    shared.add_argument("--gold", type=Path, required=True, metavar="DIR", help="the gold data")
    shared.add_argument("--srl", default="ewt", metavar="NAME", help="the SRL corpus to score on")
    shared.add_argument("--skip", choices=["parents"], help="leave out the subevent head")
    parser = argparse.ArgumentParser(prog="python -m tagger_training", description=__doc__)
    commands = parser.add_subparsers(required=True)

    train = commands.add_parser("train", parents=[shared], help="train, export and tune a tagger")
    train.add_argument("--run", type=Path, default=Path("runs/tagger"), metavar="DIR")
    train.add_argument("--encoder", default=joint.Recipe.encoder, help="a BERT-style model")
    train.add_argument("--epochs", type=int, default=joint.Recipe.epochs)
    train.add_argument("--teacher", default=distilling.TEACHER, help="for the EDU head, or none")
    train.add_argument("--teacher_epochs", type=number(int, 1), default=distilling.TEACHER_EPOCHS)
    train.add_argument("--seed", type=int, default=joint.Recipe.seed)
    train.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    train.set_defaults(command=_train)

    score = commands.add_parser("evaluate", parents=[shared], help="score a tagger's int8 files")
    score.add_argument("--tagger", metavar="DIR", help="default: the bundled one")
    score.add_argument("--split", choices=["dev", "test"], default="dev")
    score.add_argument("--skip_raw_text", action="store_true", help="no end-to-end scores")
    score.add_argument("--output", type=Path, metavar="FILE", help="also write the scores as JSON")
    score.set_defaults(command=_evaluate)
    return parser


def _train(flags: argparse.Namespace) -> None:
    recipe = joint.Recipe(encoder=flags.encoder, epochs=flags.epochs, seed=flags.seed)
    folder = flags.run / "weights"
    flags.run.mkdir(parents=True, exist_ok=True)
    network = joint.train_jointly(flags.gold, flags.run, recipe, flags.device)
    logger.info("Exporting to %s", folder)
    export_network(network, joint.load_tokenizer(recipe), folder)
    if flags.teacher != "none":
        teaching = (flags.teacher, flags.teacher_epochs, flags.seed, flags.device)
        distilling.distil_edus(flags.gold, folder, *teaching)
    logger.info("Chose %s", tune(flags.gold, folder, flags.srl))
    logger.info("Training the frame head")
    train_frame_head(flags.gold, folder, read_lexicon(flags.gold), network.frames.weight.detach())
    if flags.skip != "parents":
        logger.info("Training the subevent head")
        annotator = Annotator(AnnotationSettings(tagger=str(folder), parents=False))
        train_subevent_head(flags.gold, folder, annotator)
    for path in folder.iterdir():
        if path.suffix != ".onnx":
            shutil.copy(path, flags.run / FLOAT_FOLDER)
    print(f"Annotate with --tagger {folder}")


def _evaluate(flags: argparse.Namespace) -> None:
    annotator = Annotator(AnnotationSettings(tagger=flags.tagger, parents=flags.skip != "parents"))
    task = (flags.gold, flags.split, annotator, flags.srl)
    scores = {"gold_inputs": evaluate(*task)}
    scores["raw_text"] = {} if flags.skip_raw_text else evaluate_end_to_end(*task)
    print(f"{flags.split:<24}{'gold inputs':>12}{'raw text':>12}")
    for name in scores["gold_inputs"] | scores["raw_text"]:
        cells = (f"{part[name]:12.2f}" if name in part else " " * 12 for part in scores.values())
        print(f"{name:<24}{''.join(cells)}".rstrip())
    if flags.output:
        flags.output.write_text(json.dumps(scores, indent=1) + "\n")


def main() -> int:
    """Runs the command, and returns its exit status."""
    flags = _parser().parse_args()
    return guarded(lambda: flags.command(flags))


if __name__ == "__main__":
    sys.exit(main())
