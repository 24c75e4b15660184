"""How some rows were made, which a dataset that is made of them must record in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from schemas.arrow import SCHEMA
from schemas.errors import DatasetError
from schemas.manifest import MANIFEST_NAME, RELEASE, Manifest
from transforms.job.shards import read_shard
from transforms.support import storage


def finished_manifest(dataset: str) -> Manifest:
    """The manifest of a dataset that is an input."""
    path = f"{dataset}/{MANIFEST_NAME}"
    if not storage.exists(path):
        raise DatasetError(f"{dataset} is not a finished dataset: it has no {MANIFEST_NAME}.")
    return Manifest.from_json(storage.read_bytes(path), path, unedited=True)


@dataclass(frozen=True)
class Origin:
    """What is known of it. Anything else is left out."""

    paths: list[str] = field(default_factory=list)
    annotated_from: list[str] = field(default_factory=list)  # If `paths` are datasets.
    settings: dict[str, Any] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)
    layer_columns: tuple[pa.Field, ...] = ()

    @classmethod
    def of_dataset(cls, path: str, manifest: Manifest) -> "Origin":
        """That of a dataset's rows. One shard is read if it has layers, for their types."""
        inputs = [entry["inputs"] for entry in manifest.jobs] or [manifest.inputs]
        raw = [p for i in inputs for p in i.get("annotated_from") or i.get("paths", [])]
        models = manifest.models | {"newsmill": RELEASE}
        if (release := manifest.models.get("newsmill", RELEASE)) != RELEASE:
            models.setdefault("annotated_by", release)
        columns: tuple[pa.Field, ...] = ()
        if manifest.settings.get("layers") and manifest.shards:
            rows = next(read_shard(path, min(manifest.shards, key=lambda shard: shard.bytes)))
            columns = tuple(column for column in rows.schema if column.name not in SCHEMA.names)
        return cls([path], raw, manifest.settings, models, columns)

    @classmethod
    def merged(cls, origins: Sequence["Origin"]) -> "Origin":
        """That of rows from several origins: only what they agree on, and all their layers."""

        def agreed(records: list[dict[str, Any]]) -> dict[str, Any]:
            pairs = (pair for record in records[:1] for pair in record.items())
            return {name: v for name, v in pairs if all(r.get(name) == v for r in records)}

        layers = {k: v for o in origins for k, v in o.settings.get("layers", {}).items()}
        columns = {column.name: column for origin in origins for column in origin.layer_columns}
        return cls(
            list(dict.fromkeys(path for origin in origins for path in origin.paths)),
            list(dict.fromkeys(path for origin in origins for path in origin.annotated_from)),
            agreed([origin.settings for origin in origins]) | {"layers": layers},
            agreed([origin.models for origin in origins]),
            tuple(columns[name] for name in sorted(columns)),
        )

    def then(self, step: "Origin") -> "Origin":
        """That of these rows once a step has read or changed them."""
        return Origin(
            self.paths + step.paths,
            self.annotated_from + step.annotated_from,
            self.settings | step.settings,
            self.models | step.models,
            self.layer_columns + step.layer_columns,
        )
