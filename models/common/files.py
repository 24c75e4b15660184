"""Writes files so that a kill leaves the old content or the new, never a part."""

import contextlib
import json
import logging
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from schemas import NewsmillError

_PREDICTION = re.compile(rb'{"doc_id": ".*?", "split": "\w+", "(events|system)": ')

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        temporary.touch()
        mode = temporary.stat().st_mode
        yield temporary
        temporary.chmod(mode)  # safetensors would leave a file that only its owner can read.
        temporary.replace(path)
    except (OSError, SafetensorError) as error:
        raise NewsmillError(f"Cannot write {path}: {error}") from error
    finally:
        temporary.unlink(missing_ok=True)


def write_checked(path: Path, content: bytes) -> None:
    """Writes a file of the cache, behind its checksum."""
    with replacing(path) as temporary:
        temporary.write_bytes(zlib.crc32(content).to_bytes(4) + content)


def read_checked(path: Path) -> bytes | None:
    """What `write_checked` wrote, or `None` if it has to be made again."""
    if not path.exists():
        return None
    stored = path.read_bytes()
    if (content := stored[4:]) and zlib.crc32(content).to_bytes(4) == stored[:4]:
        return content
    logger.warning("warning: %s is damaged, so it is made again.", path)
    return None


def write_text(path: Path, text: str) -> None:
    """Writes UTF-8 with a final newline."""
    with replacing(path) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")


def write_json(path: Path, value: object) -> None:
    """Writes a value for people to read."""
    write_text(path, json.dumps(value, indent=1))


def write_json_lines(path: Path, values: Iterable[object]) -> int:
    """Streams values to a file, and returns their number."""
    count = 0
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        for value in values:
            file.write(json.dumps(value) + "\n")
            count += 1
    return count


def write_metrics(run: Path, found: dict[str, Any]) -> None:
    """Writes `metrics.json`, and for another split than test `metrics-SPLIT.json`. Another
    split's scores never replace the test's.
    """
    latest = run / "metrics.json"
    if found["split"] != "test":
        write_json(run / f"metrics-{found['split']}.json", found)
        if latest.exists() and b'"split": "test"' in latest.read_bytes():
            return
    write_json(latest, found)


def check_replaceable(path: Path) -> None:
    """Predictions replace only an empty file or earlier predictions."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            start = file.readline(4096)
        if not start or _PREDICTION.match(start):
            return
    raise NewsmillError(f"{path} exists, and holds no predictions. Choose another --output.")
