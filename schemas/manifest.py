"""`_manifest.json`: what a finished dataset holds and how it was made."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Any

from schemas.arrow import FORMAT_VERSION
from schemas.errors import DatasetError

RELEASE = "0.3.0"  # Raise it when rows change, so that no dataset mixes two releases' rows.
MANIFEST_NAME = "_manifest.json"
# What a shard or a file of rejects is called, less its suffix.
UNIT_NAME = re.compile(r"part-[0-9a-f]{8}-\d{5,}-\d{5,}")


@dataclass(frozen=True)
class Shard:
    """One Parquet file. `path` is relative to the dataset's folder."""

    path: str
    split: str
    rows: int
    bytes: int
    sha256: str


@dataclass(frozen=True)
class Manifest:
    """Written last, so its presence means that the dataset is whole."""

    inputs: dict[str, Any]
    settings: dict[str, Any]
    models: dict[str, str]
    shards: list[Shard]
    documents_read: int  # Always the sum of `rows` and `rejects`.
    rows: dict[str, int]  # By split.
    rejects: dict[str, int]  # By reason.
    words: int
    events: int
    split_methods: dict[str, int]
    duplicates: dict[str, Any]
    warnings: list[str]
    seconds: dict[str, float]  # By stage, summed over workers.
    format_version: int = FORMAT_VERSION

    def to_json(self) -> bytes:
        """The file's content."""
        return json.dumps(asdict(self), indent=1).encode() + b"\n"

    @classmethod
    def from_json(cls, content: bytes, path: str) -> "Manifest":
        """Reads a manifest, or raises a `DatasetError` that names `path`."""
        try:
            fields = json.loads(content)
            check_version(fields["format_version"], path)
            known = {name: fields[name] for name in cls.__dataclass_fields__}
            known["shards"] = [Shard(**shard) for shard in fields["shards"]]
            return cls(**known)
        except (ValueError, KeyError, TypeError) as error:
            raise DatasetError(f"{path} is damaged, or not newsmill's: {error!r}") from error


def check_version(version: int, path: str) -> None:
    """Refuses a format that this release does not know."""
    if version > FORMAT_VERSION:
        raise DatasetError(
            f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this "
            "release reads. Upgrade newsmill."
        )
