"""Finds the sources on disk, and fetches the git repositories that are missing."""

import logging
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from schemas.errors import NewsmillError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Repository:
    """A commit on GitHub, and the paths in it that a converter reads."""

    name: str  # OWNER/REPOSITORY
    commit: str
    paths: tuple[str, ...]
    suffix: str = ""  # Tells apart the folders of two commits of one repository.

    @property
    def folder(self) -> str:
        """The name of the checkout."""
        return self.name.split("/")[1] + self.suffix


@dataclass(frozen=True)
class Sources:
    """Where the checkouts are kept, and FrameNet if NLTK is not to look for it."""

    folder: Path
    framenet: Path | None = None
    host: str = "https://github.com"

    def checkout(self, repository: Repository) -> Path:
        """The repository's folder: as it is if it exists, else freshly fetched."""
        target = self.folder / repository.folder
        if target.exists():
            return target
        url = f"{self.host}/{repository.name}"
        logger.info("Fetching %s into %s", url, target)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            # Renamed last, so that an interrupted fetch is never taken for a checkout.
            with tempfile.TemporaryDirectory(prefix=".fetching-", dir=self.folder) as scratch:
                clone = Path(scratch, repository.folder)
                clone.mkdir()
                _clone(url, repository, clone)
                clone.rename(target)
        except subprocess.CalledProcessError as error:
            cause = " ".join(error.stderr.split())
            raise NewsmillError(f"Cannot fetch {url} into {target}: {cause}") from error
        except OSError as error:
            raise NewsmillError(f"Cannot fetch {url} into {target}: {error}") from error
        return target


def _clone(url: str, repository: Repository, folder: Path) -> None:
    """Downloads only the wanted files of one commit: the repositories whole take gigabytes."""
    for arguments in (
        ["init"],
        ["config", "core.autocrlf", "false"],
        ["remote", "add", "origin", url],
        ["sparse-checkout", "set", "--no-cone", *(f"/{path}" for path in repository.paths)],
        ["fetch", "--depth=1", "--filter=blob:none", "origin", repository.commit],
        ["checkout", "--detach", repository.commit],
    ):
        subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            check=True,
            capture_output=True,
            text=True,
            errors="replace",
        )
