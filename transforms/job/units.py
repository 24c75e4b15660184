"""Work units: a few minutes' articles of one split, staged as a file."""

import gzip
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from transforms.articles import Article, Reason, Reject
from transforms.batches import Batch
from transforms.job.job import Job
from transforms.support import storage
from transforms.support.stopwatch import Stopwatch

# What `load_unit` raises for a staged file that was cut short or changed.
DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, ValueError)


@dataclass(frozen=True)
class Unit:
    """A reference to a staged unit. Only these cross a shuffle, never text."""

    name: str
    documents: int  # Rejects included.
    chars: int
    repeats: list[int] = field(default_factory=list)  # Positions of ids that came earlier.
    qualified: list[int] = field(default_factory=list)  # Those of ids that another split uses.


def qualified_id(split: str | None, doc_id: str) -> str:
    """The id of an article whose own belongs to a different article in another split."""
    return f"{split}/{doc_id}"


def unit_path(job: Job, name: str) -> str:
    """Where a unit's documents wait."""
    return job.staged(f"{name}.json.gz")


def write_unit(job: Job, name: str, items: Sequence[Article | Reject]) -> None:
    """Stages documents."""
    content = json.dumps(list(map(vars, items))).encode()
    job.output.write(unit_path(job, name), gzip.compress(content, compresslevel=1, mtime=0))


def load_unit(job: Job, unit: Unit) -> Batch[Article]:
    """A unit's articles and rejects."""
    watch = Stopwatch()
    articles, rejects, repeats, qualified = [], [], set(unit.repeats), set(unit.qualified)
    with watch.time("load"):
        items = json.loads(gzip.decompress(storage.read_bytes(unit_path(job, unit.name))))
        for position, fields in enumerate(items):
            if "reason" in fields:
                rejects.append(Reject(**fields))
            elif position in repeats:
                detail = "an earlier document has this id"
                rejects.append(Article(**fields).reject(Reason.REPEATED_ID, detail))
            else:
                if position in qualified:
                    fields["doc_id"] = qualified_id(fields["split"], fields["doc_id"])
                articles.append(Article(**fields))
    return Batch(articles, rejects, unit.name, seconds=dict(watch.seconds))
