"""Which preset a command means. A run keeps its own, and so does a command written for 0.2.0."""

import contextlib
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from models.common.checkpoints import BEST, LAST, Checkpoint
from models.common.files import write_text
from models.common.pretrained import is_summariser
from models.common.settings import flatten, updated
from schemas import NewsmillError

_RECORD = "preset.txt"
_RELEASED = ("cpu", "paper")  # Those of release 0.2.0, whose runs do not name theirs.

logger = logging.getLogger(__name__)


def choose_preset(presets: Mapping[str, Any], flags: Mapping[str, Any]) -> str:
    """`--preset`, or else the run's, or else the first that can follow all the flags."""
    own = {name: flatten(settings).keys() for name, settings in presets.items()}
    given = {flag for names in own.values() for flag in names if flags[flag] is not None}
    chosen: str | None = flags["preset"] or _earlier(presets, flags)
    if not chosen:
        released = flags.get("encoder") and not is_summariser(flags["encoder"])
        candidates = _RELEASED if released else presets
        chosen = min(candidates, key=lambda name: len(given - own[name]))
    if unknown := sorted(given - own[chosen]):
        owners = " or ".join(name for name in presets if unknown[0] in own[name])
        raise NewsmillError(f"--{unknown[0]} is for --preset {owners}, not {chosen}.")
    if not flags["preset"] and chosen != next(iter(presets)):
        logger.info("Using --preset %s, which suits this run and these flags.", chosen)
    return chosen


@contextlib.contextmanager
def recording(preset: str, run: Path) -> Iterator[None]:
    """Names the preset in the run's folder. An earlier run's name stays if training fails."""
    if not (before := _checkpoints(run)):
        write_text(run / _RECORD, preset)
    try:
        yield
    finally:
        if _checkpoints(run) != before:
            write_text(run / _RECORD, preset)


def _checkpoints(run: Path) -> dict[Path, int]:
    paths = (path for name in (BEST, LAST) for at in ("", "*/") for path in run.glob(at + name))
    return {path: path.stat().st_mtime_ns for path in paths}


def _earlier(presets: Mapping[str, Any], flags: Mapping[str, Any]) -> str | None:
    run = flags["run"]
    if not (paths := _checkpoints(run)):
        return None
    if (run / _RECORD).exists():
        named = (run / _RECORD).read_text(errors="replace").strip()
        return named if named in presets else None
    stored: dict[str, Any] = {}
    for path in paths:
        with contextlib.suppress(NewsmillError):  # Training names the damage, or replaces it.
            stored |= Checkpoint.read(path).settings

    def differences(name: str) -> int:
        values = flatten(updated(presets[name], flags))
        return sum(values.get(key) != value for key, value in stored.items())

    return min(presets, key=lambda name: (differences(name), name not in _RELEASED))
