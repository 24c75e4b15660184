"""`_manifest.json`: what a finished dataset holds and how it was made."""

import functools
import hashlib
import json
import re
import typing
from dataclasses import asdict, dataclass, field
from typing import Any

from schemas.arrow import FORMAT_VERSION
from schemas.errors import DatasetError, NewerFormatError

RELEASE = "0.3.0"  # Raise it when rows change, so that no dataset mixes two releases' rows.
MANIFEST_NAME = "_manifest.json"
REJECTS_FOLDER = "_rejects"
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
    # Format 1 has none of the rest.
    reject_files: dict[str, str] = field(default_factory=dict)  # Checksums, by path.
    libraries: dict[str, str] = field(default_factory=dict)  # The workers' versions.
    # The job that made the dataset, then each that appended to it, with its inputs and counts.
    jobs: list[dict[str, Any]] = field(default_factory=list)

    def job(self, fingerprint: str) -> dict[str, Any] | None:
        """The entry of the job whose shards' names hold this fingerprint."""
        return next((entry for entry in self.jobs if entry["fingerprint"] == fingerprint), None)

    def to_json(self) -> bytes:
        """The file's content."""
        fields = asdict(self)
        return json.dumps(fields | {"checksum": _checksum(fields)}, indent=1).encode() + b"\n"

    @classmethod
    def from_json(cls, content: bytes, path: str, *, unedited: bool = False) -> "Manifest":
        """Reads a manifest, or raises a `DatasetError` that names `path`.

        With `unedited`, it must also match its checksum, if it has one.
        """
        try:
            fields = json.loads(content)
            check_version(fields["format_version"], path)
            checksum = fields.pop("checksum", None)
            if unedited and checksum not in (None, _checksum(fields)):
                raise ValueError("its checksum differs")
            return cls.from_fields(fields)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise DatasetError(
                f"{path} is damaged, or not newsmill's ({type(error).__name__}: {error}). "
                "Rerun the job that made it, which rebuilds it."
            ) from error

    @classmethod
    def from_fields(cls, fields: Any) -> "Manifest":
        """The manifest in parsed JSON. Raises `KeyError` or `TypeError` if there is none."""
        known = _typed(cls, fields)
        known["shards"] = [Shard(**_typed(Shard, shard)) for shard in known["shards"]]
        return cls(**known)


@functools.cache
def _types(record: type) -> dict[str, type]:
    return {name: typing.get_origin(h) or h for name, h in typing.get_type_hints(record).items()}


def _typed(record: type, fields: Any) -> dict[str, Any]:
    """Those of the fields that a record has."""
    known = {name: fields[name] for name in _types(record) if name in fields}
    for name, value in known.items():
        if not isinstance(value, _types(record)[name]):
            raise TypeError(f"{name} has the wrong type")
    return known


def _checksum(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:16]


def check_version(version: int, path: str) -> None:
    """Refuses a format that this release does not know."""
    if version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this "
            "release reads. Upgrade newsmill."
        )
