"""A training run's folder, which remembers what it learns from and which stages are done."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from schemas.errors import NewsmillError

logger = logging.getLogger(__name__)


class Run:
    """Refuses a folder that was begun with other data or settings, whose stages would not fit."""

    def __init__(self, folder: Path, identity: Mapping[str, Any]) -> None:
        self.folder, path = folder, folder / "run.json"
        if path.exists():
            try:
                earlier = json.loads(path.read_text())
            except ValueError as error:
                raise NewsmillError(f"{path} is damaged. Use another --run.") from error
            if changed := [name for name in identity if earlier.get(name) != identity[name]]:
                raise NewsmillError(
                    f"{folder} was begun with another {' and '.join(changed)}. Use another --run."
                )
        elif folder.is_dir() and any(folder.iterdir()):
            raise NewsmillError(f"{folder} holds files of something else. Use another --run.")
        (folder / "done").mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(identity, indent=1) + "\n")

    def stage(self, name: str, work: Callable[[], object]) -> None:
        """Does `work`, unless an earlier run finished it."""
        if not (self.folder / "done" / name).exists():
            logger.info("Stage: %s", name)
            work()
            (self.folder / "done" / name).touch()


def digest(files: Iterable[Path]) -> str:
    """A checksum of some files' names and contents."""
    total = hashlib.sha256()
    for path in sorted(files):
        total.update(path.name.encode() + path.read_bytes())
    return total.hexdigest()[:16]
