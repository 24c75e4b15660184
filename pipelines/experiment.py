"""From raw stories to both models' scores and a report: `python -m pipelines.experiment --help`.

Each step is one of the other commands, in a process of its own.
"""

import argparse
import importlib.util
import logging
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from schemas import NewsmillError
from schemas.command import command_name, guarded
from schemas.manifest import MANIFEST_NAME

_MODELS = ("salience", "edusum")

logger = logging.getLogger("pipelines.experiment")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    parser = argparse.ArgumentParser(
        command_name("pipelines.experiment"),
        description="Annotates, trains both models, evaluates them and writes the report. A "
        "rerun skips what is done.",
        epilog="Other flags, such as --input and --limit, go to annotate.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--output", default="output/experiment", metavar="DIR", help="default: %(default)s")
    add("--overwrite", action="store_true", help="do every step afresh")
    for model in _MODELS:
        add(
            f"--{model}_flags",
            type=shlex.split,
            default=[],
            metavar="FLAGS",
            help=f"for {model} train, as in --{model}_flags='--preset large'",
        )
    flags, annotate_flags = parser.parse_known_args(argv)
    return guarded(lambda: _experiment(flags, annotate_flags))


def _experiment(flags: argparse.Namespace, annotate_flags: Sequence[str]) -> None:
    if not importlib.util.find_spec("torch"):
        raise NewsmillError("Training needs PyTorch: install newsmill's `train` extra.")
    if "://" in flags.output:
        raise NewsmillError("--output must be on this machine, not a URL.")
    root, afresh = Path(flags.output).expanduser().resolve(), ["--overwrite"] * flags.overwrite
    shards, cache, report = root / "shards", root / "cache", root / "report.html"
    runs = {model: root / model for model in _MODELS}
    ours = [*runs.values(), cache, report, _stamp(report)]  # They may lie inside the input.
    _run("annotate", *annotate_flags, "--output", shards, "--exclude", *ours, *afresh)
    for model, run in runs.items():
        places: list[str | Path] = ["--shards", shards, "--run", run, "--cache", cache]
        _run(model, "train", *places, *getattr(flags, f"{model}_flags"), *afresh)
        inputs = [shards / MANIFEST_NAME, *run.glob("**/best.safetensors")]
        _update(run / "metrics.json", inputs, model, "evaluate", *places)
        _update(run / "predictions.jsonl", inputs, model, "predict", *places, "--split", "test")
    shown = [run / "predictions.jsonl" for run in runs.values()]
    _update(report, shown, "report", "--shards", shards, "--output", report, "--run", *shown)
    print(f"Scores are in {root}/*/metrics.json, and the report is {report}")


def _stamp(product: Path) -> Path:
    return product.with_name(f".{product.name}.done")


def _update(product: Path, inputs: Iterable[Path], *command: str | Path) -> None:
    """Runs a step unless neither its inputs nor its product have changed since it last did. The
    user may have rewritten the product with other flags.
    """
    stamp = _stamp(product)
    if product.exists() and stamp.exists():
        changed = max(path.stat().st_mtime_ns for path in (product, *inputs))
        if changed <= stamp.stat().st_mtime_ns:
            logger.info("%s is up to date.", product)
            return
    _run(*command)
    stamp.touch()


def _run(*command: str | Path) -> None:
    words = list(map(str, command))
    logger.info("\n$ newsmill %s", shlex.join(words))
    # -P keeps a `models.py` in the current folder from shadowing ours.
    finished = subprocess.run([sys.executable, "-P", "-m", "newsmill", *words], check=False)
    if status := finished.returncode:
        raise NewsmillError(f"{words[0]} ended with status {status}. The same command resumes.")


if __name__ == "__main__":
    sys.exit(main())
