"""Writes a unit's shard, rejects and receipt, and recognises finished ones."""

import contextlib
import functools
import hashlib
import json
import platform
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from importlib import metadata
from typing import Any

import pyarrow as pa

from schemas.arrow import to_documents, to_parquet, to_table
from schemas.dataset import parse_shard
from schemas.manifest import REJECTS_FOLDER, Shard
from schemas.records import Document
from transforms.batches import Batch
from transforms.job.output import Output, read_if_sound, unit_of
from transforms.job.repeats import text_key
from transforms.support import storage
from transforms.support.stopwatch import Stopwatch

_LIBRARIES = ("onnxruntime", "onnxruntime-gpu", "numpy", "spacy", "tokenizers", "ftfy", "nltk")


@dataclass(frozen=True)
class Receipt:
    """What became of a unit. It has no shard if all its documents were rejected."""

    shard: Shard | None
    reject_files: dict[str, str]  # The checksum of its one file of rejects, if it has one.
    rejects: dict[str, int]
    keys: dict[str, str]  # Each row's `text_key`, by id, so that an append reads no old text.
    words: int
    events: int
    seconds: dict[str, float]
    libraries: dict[str, str]


def write_shard(
    output: Output, batch: Batch[Document], layer_columns: Iterable[pa.Field] = ()
) -> Receipt:
    """Writes the shard last, so that a visible shard always has its rejects and receipt."""
    watch, shard, content, reject_files = Stopwatch(), None, b"", {}
    with watch.time("write"):
        if batch.items:
            content, split = to_parquet(to_table(batch.items, layer_columns)), batch.items[0].split
            path = f"{split}/{batch.name}.parquet"
            shard = Shard(path, split, len(batch.items), len(content), _checksum(content))
        if batch.rejects:
            lines = "".join(json.dumps(asdict(reject)) + "\n" for reject in batch.rejects).encode()
            path = f"{REJECTS_FOLDER}/{batch.name}.jsonl"
            output.write(f"{output.place}/{path}", lines)
            reject_files[path] = _checksum(lines)
        keys = {document.doc_id: text_key(document.text) for document in batch.items}
    receipt = Receipt(
        shard,
        reject_files,
        rejects=dict(Counter(reject.reason for reject in batch.rejects)),
        keys=keys,
        words=sum(len(document.text.split()) for document in batch.items),
        events=sum(len(document.events) for document in batch.items),
        seconds={**batch.seconds, **watch.seconds},
        libraries=_libraries(),
    )
    if shard:
        output.write_json(receipt_path(output, batch.name, shard.sha256), asdict(receipt))
    output.write_json(receipt_path(output, batch.name), asdict(receipt))
    if shard:
        output.write(f"{output.place}/{shard.path}", content)
    return receipt


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@functools.cache
def _libraries() -> dict[str, str]:
    versions = {"python": platform.python_version(), "pyarrow": pa.__version__}
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def receipt_path(output: Output, name: str, checksum: str = "") -> str:
    """Where a unit's latest receipt lies or, given a checksum, that of one particular shard.

    A runner may give a unit to two workers, and unlike processors round differently. Whichever
    shard is left, its own receipt is there too.
    """
    return f"{output.receipts}/{name}{checksum and '.'}{checksum[:16]}.json"


def _read_receipt(path: str) -> Receipt | None:
    def build(fields: Any) -> Receipt:
        return Receipt(**fields | {"shard": fields["shard"] and Shard(**fields["shard"])})

    return read_if_sound(path, build)


def finished_receipt(output: Output, name: str) -> Receipt | None:
    """A unit's receipt, if it and the files that it describes are there and undamaged."""
    receipt = _read_receipt(receipt_path(output, name))
    if receipt and receipt.shard:
        (found,) = storage.checksums([f"{output.place}/{receipt.shard.path}"])
        if found != receipt.shard.sha256:
            receipt = _read_receipt(receipt_path(output, name, found)) if found else None
    return receipt if receipt and are_intact(output.place, receipt.reject_files) else None


def are_intact(folder: str, checksums: dict[str, str]) -> bool:
    """Whether files exist and match their checksums. Remote ones are not downloaded."""
    return storage.checksums(f"{folder}/{name}" for name in checksums) == list(checksums.values())


def read_shard(
    folder: str, shard: Shard, columns: list[str] | None = None
) -> Iterator[pa.RecordBatch]:
    """A shard's rows, through the job's own storage clients."""
    path = f"{folder}/{shard.path}"
    return parse_shard(storage.read_bytes(path), path, shard.sha256, columns)


def read_rows(folder: str, shard: Shard) -> list[Document]:
    """A shard's documents."""
    return [document for rows in read_shard(folder, shard) for document in to_documents(rows)]


def stored_keys(root: str, shards: Iterable[Shard]) -> Iterator[dict[str, str]]:
    """`Receipt.keys` for each of a dataset's shards. Only one that lost its receipt is read."""

    def keys(shard: Shard) -> dict[str, str]:
        if receipt := _read_receipt(receipt_path(Output(root), unit_of(shard.path), shard.sha256)):
            return receipt.keys
        batches = read_shard(root, shard, ["doc_id", "text"])
        return {row["doc_id"]: text_key(row["text"]) for b in batches for row in b.to_pylist()}

    return storage.map_ahead(keys, shards)
