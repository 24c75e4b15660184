"""Turns each shard into model inputs once, keeps them on disk, and streams them in batches."""

import hashlib
import json
import math
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from models.common.files import read_checked, write_checked
from models.common.progress import Progress
from models.common.shards import Shards
from schemas import NewsmillError
from schemas.arrow import to_documents
from schemas.records import Document

# Values are arrays or JSON. `size` says which examples can share a batch with little padding.
Example = dict[str, Any]

_POOL = 1024  # Shards are read until this many examples can be shuffled together.
_SORTED_BATCHES = 8
_COUNT_BYTES = 8


@dataclass(frozen=True)
class ExampleRecipe:
    """How documents become examples. `key` holds all that they depend on but the code."""

    key: dict[str, Any]
    make: Callable[[Document], list[Example]]
    needs: str  # What a document must have to yield any, for an error.


class Examples:
    """One split's examples. Memory holds a few shards' worth, whatever the split's size."""

    def __init__(self, shards: Shards, split: str, recipe: ExampleRecipe, cache: Path) -> None:
        self._shards, self._recipe = shards, recipe
        key = json.dumps([_code_digest(recipe), recipe.key], sort_keys=True).encode()
        folder = cache / f"examples-{hashlib.sha256(key).hexdigest()[:12]}"
        self._files = files = {folder / shard.sha256[:24]: shard for shard in shards.of(split)}
        self.documents = sum(shard.rows for shard in files.values())
        missing = [path for path in files if not path.exists()]
        with Progress(f"preparing {split}", sum(files[path].rows for path in missing)) as progress:
            for path in missing:
                if not path.exists():  # A run that shares the cache may have made it by now.
                    self._make(path)
                progress.advance(files[path].rows)
        self._counts = {path: int.from_bytes(self._read(path)[:_COUNT_BYTES]) for path in files}
        if not len(self):
            raise NewsmillError(
                f"None of the {self.documents:,} {split} documents in {shards.path} has "
                f"{recipe.needs}."
            )

    def _make(self, path: Path) -> bytes:
        rows = self._shards.shard_batches(self._files[path].path)
        documents = (document for batch in rows for document in to_documents(batch))
        content = _packed([e for document in documents for e in self._recipe.make(document)])
        write_checked(path, content)
        return content

    def _read(self, path: Path) -> bytes:
        return read_checked(path) or self._make(path)

    def _load(self, path: Path) -> list[Example]:
        return _unpacked(self._read(path))

    def __len__(self) -> int:
        return sum(self._counts.values())

    def __iter__(self) -> Iterator[Example]:
        for path in self._counts:
            yield from self._load(path)

    def batches(self, size: int) -> Iterator[list[Example]]:
        """Every example, in the shards' order."""
        for path in self._counts:
            yield from _cut(self._load(path), size)

    def shuffled(self, size: int, seed: str) -> Iterator[list[Example]]:
        """An epoch of `steps(size)` batches, in an order that depends only on the seed."""
        shuffler = random.Random(seed)
        paths = shuffler.sample(list(self._counts), len(self._counts))
        pool: list[Example] = []
        for path in paths:
            pool += self._load(path)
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


def _code_digest(recipe: ExampleRecipe) -> str:
    """Changes with the source of this package, and of the trainer whose recipe it is."""
    module = sys.modules[getattr(recipe.make, "func", recipe.make).__module__]
    own = Path(module.__file__ or "")
    trainer = [folder for folder in own.parents if folder.parent == Path(__file__).parents[1]]
    files = [own, *(f for d in (Path(__file__).parent, *trainer) for f in sorted(d.rglob("*.py")))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _packed(examples: Sequence[Example]) -> bytes:
    """The count, and a tensor for each array field. The arrays' lengths and all else are JSON."""
    names = [k for first in examples[:1] for k, v in first.items() if isinstance(v, np.ndarray)]
    tensors = {name: np.concatenate([example[name] for example in examples]) for name in names}
    rest = [example | {name: len(example[name]) for name in names} for example in examples]
    tensors["json"] = np.frombuffer(json.dumps(rest).encode(), np.uint8)
    contiguous = {name: np.ascontiguousarray(values) for name, values in tensors.items()}
    return len(examples).to_bytes(_COUNT_BYTES) + save(contiguous)


def _unpacked(content: bytes) -> list[Example]:
    tensors = load(content[_COUNT_BYTES:])
    examples: list[Example] = json.loads(tensors.pop("json").tobytes())
    for name, values in tensors.items():
        ends = np.cumsum([example[name] for example in examples])
        for example, part in zip(examples, np.split(values, ends[:-1]), strict=True):
            example[name] = part
    return examples
