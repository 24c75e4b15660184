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
from schemas.command import guarded
from schemas.manifest import MANIFEST_NAME

_MODELS = ("salience", "edusum")

logger = logging.getLogger("pipelines.experiment")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    parser = argparse.ArgumentParser(
        "python -m pipelines.experiment",
        description="Annotates, trains both models, evaluates them and writes the report. A "
        "rerun skips what is done.",
        epilog="Other flags, such as --input and --limit, go to pipelines.annotate.",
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
            help=f"for models.{model} train, as in --{model}_flags='--preset paper'",
        )
    flags, annotate_flags = parser.parse_known_args(argv)
    return guarded(lambda: _experiment(flags, annotate_flags))


def _experiment(flags: argparse.Namespace, annotate_flags: Sequence[str]) -> None:
    if not importlib.util.find_spec("torch"):
        raise NewsmillError("Training needs PyTorch: install newsmill's `train` extra.")
    if "://" in flags.output:
        raise NewsmillError("--output must be on this machine, not a URL.")
    root, afresh = Path(flags.output).expanduser().resolve(), ["--overwrite"] * flags.overwrite
    shards, report = root / "shards", root / "report.html"
    _run("pipelines.annotate", "--output", shards, *annotate_flags, *afresh)
    predictions = []
    for model in _MODELS:
        run, module = root / model, f"models.{model}"
        places = ["--shards", str(shards), "--run", str(run)]
        _run(module, "train", *places, *getattr(flags, f"{model}_flags"), *afresh)
        inputs = [shards / MANIFEST_NAME, *run.glob("**/best.safetensors")]
        predictions.append(run / "predictions.jsonl")
        if _is_stale(run / "metrics.json", inputs):
            _run(module, "evaluate", *places)
        if _is_stale(predictions[-1], inputs):
            _run(module, "predict", *places, "--split", "test")
    if _is_stale(report, predictions):
        _run("pipelines.report", "--shards", shards, "--output", report, "--run", *predictions)
    print(f"Scores are in {root}/*/metrics.json, and the report is {report}")


def _is_stale(product: Path, inputs: Iterable[Path]) -> bool:
    if product.exists() and all(i.stat().st_mtime <= product.stat().st_mtime for i in inputs):
        logger.info("%s is up to date.", product)
        return False
    return True


def _run(module: str, *flags: str | Path) -> None:
    command = ["-m", module, *map(str, flags)]
    logger.info("\n$ python %s", shlex.join(command))
    if status := subprocess.run([sys.executable, *command], check=False).returncode:
        raise NewsmillError(f"{module} ended with status {status}. The same command resumes.")


if __name__ == "__main__":
    sys.exit(main())
