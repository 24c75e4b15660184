"""Finds spaCy's English model, and fetches it on first use."""

import importlib.util
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from schemas.errors import NewsmillError

NAME = "en_core_web_sm"
VERSION = "3.8.0"
FOLDER = f"{NAME}-{VERSION}"
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    """Where fetched models are kept: `$NEWSMILL_CACHE`, or `newsmill` in the user's cache."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("NEWSMILL_CACHE") or user_cache / "newsmill")


def find_model() -> Path:
    """The model's folder: installed, else cached, else from conda-forge, else from spaCy."""
    spec = importlib.util.find_spec(NAME)
    if spec and spec.origin and (installed := Path(spec.origin).parent / FOLDER).is_dir():
        return installed
    cached = cache_folder() / FOLDER
    if not cached.is_dir():
        _fetch(cached)
    return cached


def _fetch(target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    failures = []
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        for source, prefix, command in _fetch_commands(Path(scratch)):
            logger.info("Fetching %s from %s (13 MB, once)", FOLDER, source)
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            model = next(prefix.rglob(f"{FOLDER}/config.cfg"), None)
            if result.returncode == 0 and model:
                # Conda links files to its own cache, so copy them; then appear all at once.
                copy = shutil.copytree(model.parent, Path(scratch, FOLDER))
                try:
                    copy.rename(target)
                except OSError:
                    if not target.is_dir():  # Otherwise another process was quicker.
                        raise
                return
            last_line = (result.stderr.strip() or "no model in its output").splitlines()[-1]
            failures.append(f"{source}: {last_line}")
    raise NewsmillError(
        f"Could not fetch spaCy's {FOLDER} ({'; '.join(failures)}). "
        f"Install it, or copy the model's folder to {target}."
    )


def _fetch_commands(scratch: Path) -> list[tuple[str, Path, list[str]]]:
    """Each way to fetch the model, as its name, the folder that it fills and its command."""
    ways = []
    if client := next(filter(None, map(shutil.which, _CONDA_CLIENTS)), None):
        prefix = scratch / "conda"
        create = [client, "create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix)]
        package = ["--override-channels", "-c", "conda-forge", f"spacy-model-{NAME}={VERSION}"]
        ways.append(("conda-forge", prefix, create + package))
    prefix = scratch / "pip"
    download = [sys.executable, "-m", "spacy", "download", "--direct", FOLDER]
    ways.append(("spaCy's releases", prefix, [*download, "--no-deps", "--target", str(prefix)]))
    return ways


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        print(find_model())
    except NewsmillError as error:
        sys.exit(f"error: {error}")
