"""Writes a unit's shard, rejects and receipt, and recognises finished ones."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict, dataclass

from schemas.arrow import to_parquet, to_table
from schemas.manifest import UNIT_NAME, Shard
from schemas.records import SPLITS, Document
from transforms.batches import Batch
from transforms.job.job import REJECTS_FOLDER, Job, Output, read_json
from transforms.support import storage
from transforms.support.stopwatch import Stopwatch


@dataclass(frozen=True)
class Receipt:
    """What became of a unit. It has no shard if all its documents were rejected."""

    shard: Shard | None
    rejects: dict[str, int]
    words: int
    events: int
    seconds: dict[str, float]


def write_shard(output: Output, batch: Batch[Document]) -> Receipt:
    """Writes the shard last, so that a visible shard always has its rejects and receipt.

    The bytes depend only on the rows, so a retry or a rival run replaces them with the same.
    """
    watch, shard, content = Stopwatch(), None, b""
    with watch.time("write"):
        if batch.items:
            content, split = to_parquet(to_table(batch.items)), batch.items[0].split
            checksum = hashlib.sha256(content).hexdigest()
            path = f"{split}/{batch.name}.parquet"
            shard = Shard(path, split, len(batch.items), len(content), checksum)
        rejects_path = f"{output.root}/{REJECTS_FOLDER}/{batch.name}.jsonl"
        if batch.rejects:
            lines = "".join(json.dumps(asdict(reject)) + "\n" for reject in batch.rejects)
            output.write(rejects_path, lines.encode())
        else:
            storage.delete([rejects_path])  # An interrupted run may have had some.
    receipt = Receipt(
        shard,
        rejects=dict(Counter(reject.reason for reject in batch.rejects)),
        words=sum(len(document.text.split()) for document in batch.items),
        events=sum(len(document.events) for document in batch.items),
        seconds={**batch.seconds, **watch.seconds},
    )
    output.write_json(f"{output.receipts}/{batch.name}.json", asdict(receipt))
    if shard:
        output.write(f"{output.root}/{shard.path}", content)
    return receipt


def read_receipt(output: Output, name: str) -> Receipt:
    """The receipt of a unit that has one."""
    fields = read_json(f"{output.receipts}/{name}.json")
    return Receipt(**fields | {"shard": fields["shard"] and Shard(**fields["shard"])})


def finished_receipt(output: Output, name: str) -> Receipt | None:
    """A unit's receipt, if the shard that it describes is there and undamaged."""
    if not storage.exists(f"{output.receipts}/{name}.json"):
        return None
    receipt = read_receipt(output, name)
    return receipt if receipt.shard is None or is_intact(output, receipt.shard) else None


def is_intact(output: Output, shard: Shard) -> bool:
    """Whether a shard exists and matches its checksum."""
    path = f"{output.root}/{shard.path}"
    return storage.exists(path) and (
        hashlib.sha256(storage.read_bytes(path)).hexdigest() == shard.sha256
    )


def our_files(output: Output) -> list[str]:
    """The shards and files of rejects that any newsmill job wrote here, and no others."""
    suffixes = dict.fromkeys(SPLITS, ".parquet") | {REJECTS_FOLDER: ".jsonl"}
    return [
        file.path
        for folder, suffix in suffixes.items()
        for file in storage.walk(f"{output.root}/{folder}")
        if file.path.endswith(suffix)
        and UNIT_NAME.fullmatch(file.path[len(f"{output.root}/{folder}/") : -len(suffix)])
    ]


def other_jobs_files(job: Job) -> list[str]:
    """Those of `our_files` that a job with other input, settings or weights wrote."""
    mark = f"-{job.identity.fingerprint()}-"
    return [path for path in our_files(job.output) if mark not in path.rpartition("/")[2]]
