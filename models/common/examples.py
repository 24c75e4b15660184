"""Turns each shard into model inputs once, keeps them on disk, and streams them in batches."""

import hashlib
import json
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from models.common.files import replacing
from models.common.progress import Progress
from models.common.shards import Shards
from schemas import NewsmillError, Shard
from schemas.arrow import to_documents
from schemas.records import Document

# Values are arrays or JSON. `size` says which examples can share a batch with little padding.
Example = dict[str, Any]

_LAYOUT = 2  # Raise it when any recipe's examples change, so that older caches are not read.
_POOL = 1024  # Shards are read until this many examples can be shuffled together.
_SORTED_BATCHES = 8


@dataclass(frozen=True)
class ExampleRecipe:
    """How documents become examples. `key` holds all else that they depend on."""

    key: dict[str, Any]
    make: Callable[[Document], list[Example]]
    needs: str  # What a document must have to yield any, for an error.


Recipe = ExampleRecipe


class Examples:
    """One split's examples. Memory holds a few shards' worth, whatever the split's size."""

    def __init__(self, shards: Shards, split: str, recipe: ExampleRecipe, cache: Path) -> None:
        self._shards, self._recipe = shards, recipe
        key = json.dumps([_LAYOUT, recipe.key], sort_keys=True).encode()
        folder = cache / hashlib.sha256(key).hexdigest()[:12]
        files = {folder / f"{shard.sha256[:24]}.safetensors": shard for shard in shards.of(split)}
        self.documents = sum(shard.rows for shard in files.values())
        self._counts = {path: _count(path) for path in files}
        missing = [path for path, count in self._counts.items() if count < 0]
        with Progress(f"preparing {split}", sum(files[path].rows for path in missing)) as progress:
            for path in missing:
                if _count(path) < 0:  # A run that shares the cache may have made it by now.
                    _save(path, self._make(files[path]))
                self._counts[path] = _count(path)
                progress.advance(files[path].rows)
        if not len(self):
            raise NewsmillError(
                f"None of the {self.documents:,} {split} documents in {shards.path} has "
                f"{recipe.needs}."
            )

    def _make(self, shard: Shard) -> list[Example]:
        rows = self._shards.shard_batches(shard.path)
        documents = (document for batch in rows for document in to_documents(batch))
        return [example for document in documents for example in self._recipe.make(document)]

    def __len__(self) -> int:
        return sum(self._counts.values())

    def __iter__(self) -> Iterator[Example]:
        for path in self._counts:
            yield from _load(path)

    def batches(self, size: int) -> Iterator[list[Example]]:
        """Every example, in the shards' order."""
        for path in self._counts:
            yield from _cut(_load(path), size)

    def shuffled(self, size: int, seed: str) -> Iterator[list[Example]]:
        """An epoch of `steps(size)` batches, in an order that depends only on the seed."""
        shuffler = random.Random(seed)
        paths = shuffler.sample(list(self._counts), len(self._counts))
        pool: list[Example] = []
        for path in paths:
            pool += _load(path)
            if len(pool) < _POOL and path != paths[-1]:
                continue
            shuffler.shuffle(pool)
            ready = len(pool) if path == paths[-1] else len(pool) - len(pool) % size
            batches = [
                batch
                for run in _cut(pool[:ready], size * _SORTED_BATCHES)
                for batch in _cut(sorted(run, key=lambda example: example["size"]), size)
            ]
            pool = [_detached(example) for example in pool[ready:]]
            shuffler.shuffle(batches)
            yield from batches

    def steps(self, size: int) -> int:
        """The number of batches in an epoch."""
        return math.ceil(len(self) / size)


def _cut(examples: Sequence[Example], size: int) -> list[list[Example]]:
    return [list(examples[start : start + size]) for start in range(0, len(examples), size)]


def _detached(example: Example) -> Example:
    """A copy that does not keep its whole shard in memory."""
    return {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in example.items()}


def _save(path: Path, examples: Sequence[Example]) -> None:
    """Each array field becomes one tensor. The arrays' lengths and all else go into JSON."""
    names = [k for first in examples[:1] for k, v in first.items() if isinstance(v, np.ndarray)]
    tensors = {name: np.concatenate([example[name] for example in examples]) for name in names}
    rest = [example | {name: len(example[name]) for name in names} for example in examples]
    tensors["json"] = np.frombuffer(json.dumps(rest).encode(), np.uint8)
    with replacing(path) as temporary:
        save_file(tensors, temporary, {"count": str(len(examples))})


def _count(path: Path) -> int:
    """The examples in a file, or -1 if it is missing or cut short."""
    try:
        with safe_open(path, "numpy") as file:
            return int(file.metadata()["count"])
    except (OSError, SafetensorError):
        return -1


def _load(path: Path) -> list[Example]:
    try:
        tensors = load_file(path)
        examples: list[Example] = json.loads(tensors.pop("json").tobytes())
    except (SafetensorError, ValueError) as error:
        raise NewsmillError(f"{path} is damaged. Delete it, and it will be rebuilt.") from error
    for name, values in tensors.items():
        ends = np.cumsum([example[name] for example in examples])
        for example, part in zip(examples, np.split(values, ends[:-1]), strict=True):
            example[name] = part
    return examples
