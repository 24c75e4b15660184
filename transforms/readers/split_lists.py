"""Finds and reads lists of the ids in each split, in the forms in which they are published."""

import contextlib
import functools
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from posixpath import dirname

from schemas.errors import NewsmillError
from transforms.readers.decoding import DECOMPRESSION_ERRORS, decode, decompressed
from transforms.readers.names import (
    LIST_FOLDERS,
    OFFICIAL_LISTS,
    PUBLISHED_LISTS,
    TRAIN_AND_VALIDATION,
    is_clutter,
    split_named,
    without_compression,
)
from transforms.support import storage

SHA1 = re.compile(r"[0-9a-f]{40}")

_FAULTS: tuple[type[Exception], ...] = (OSError, ValueError, RecursionError, *DECOMPRESSION_ERRORS)
_NUMBER = re.compile(r"0*([0-9]+)(?:\.0)?")
_FILE_NAME = re.compile(r"(?:.*/)?(.*)\.(?:story|xml|txt)|\d{4}/\d\d/\d\d/(\d+)")


def list_key(doc_id: str) -> str:
    """An id as the lists hold it: a URL is hashed, and only some lists pad NYT's numbers."""
    if doc_id.startswith(("http://", "https://")):
        return hashlib.sha1(doc_id.encode()).hexdigest()
    number = not SHA1.fullmatch(doc_id) and _NUMBER.fullmatch(doc_id)
    return number[1] if number else doc_id


def _id_kind(doc_id: str) -> str:
    return "sha1" if SHA1.fullmatch(doc_id) else "number" if doc_id.isdigit() else "other"


@dataclass(frozen=True)
class SplitLists:
    """Splits by `list_key`. Lists that the user named overrule what a table says of itself."""

    splits: dict[str, str] = field(default_factory=dict)
    named_by_user: bool = False

    @classmethod
    def read(cls, paths: Iterable[str], named_by_user: bool) -> "SplitLists":
        """Reads text files that are named for their split, and JSON objects of lists by split."""
        splits: dict[str, str] = {}
        for path in paths:
            for split, entry in _entries(path):
                key = _key(entry)
                both = {split, splits.setdefault(key, split)}
                if len(both) > 1 and (TRAIN_AND_VALIDATION not in both or "test" in both):
                    raise NewsmillError(f"{path} lists {key}, which is also in {splits[key]}.")
                if split != TRAIN_AND_VALIDATION:
                    splits[key] = split
        if "validation" in splits.values():  # Then none needs carving.
            splits |= {key: "train" for key, s in splits.items() if s == TRAIN_AND_VALIDATION}
        return cls(splits, named_by_user)

    def get(self, doc_id: str) -> str | None:
        """The split that lists an id."""
        return self.splits.get(list_key(doc_id))

    def splits_like(self, doc_id: str) -> set[str]:
        """The splits that list ids of the same kind: hashes, numbers or others."""
        return self._splits_by_kind.get(_id_kind(list_key(doc_id)), set())

    @functools.cached_property
    def _splits_by_kind(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for key, split in self.splits.items():
            found.setdefault(_id_kind(key), set()).add(split)
        return found


def choose_lists(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """The lists among a folder's files, and the files whose names give no split."""
    names = {path: name for path in paths if not is_clutter(name := path.rpartition("/")[2])}
    lists = [path for path, name in names.items() if split_named(name) or _holds_all(name)]
    unnamed = [path for path in names if path not in lists]
    # See et al.'s folder also has a list for each publisher, which `all_*` repeats.
    official = {dirname(path) for path in lists if names[path] in OFFICIAL_LISTS}
    return [p for p in lists if names[p] in OFFICIAL_LISTS or dirname(p) not in official], unnamed


def lists_near(folder: str) -> list[str]:
    """The files of the nearest published lists, in a folder or the two above it."""
    paths: list[str] = []
    with contextlib.suppress(storage.AccessDenied):  # Access may end at the input's own folder.
        for _ in range(3):  # Enough to get from cnn/stories to the folder that holds cnn.
            paths = [
                info.path for name in LIST_FOLDERS for info in storage.walk(f"{folder}/{name}")
            ]
            paths = paths or [p for n in PUBLISHED_LISTS if storage.exists(p := f"{folder}/{n}")]
            if paths or re.fullmatch(r"(\w+://[^/]+)?", folder):
                break
            folder = folder.rpartition("/")[0]
    return paths


def looks_like_list(name: str, text: str) -> bool:
    """Whether a text file is named for a split and holds ids or addresses, and no story."""
    return not re.search(r"\S[^\S\n]+\S", text) and bool(
        re.search(r"[\d/]", text) and split_named(name.rpartition("/")[2])
    )


def _is_json(path: str) -> bool:
    return without_compression(path).lower().endswith(".json")


def _holds_all(name: str) -> bool:
    """As XSum's does."""
    return _is_json(name) and "split" in name.lower()


def _entries(path: str) -> Iterator[tuple[str, str]]:
    name = path.rpartition("/")[2]
    try:
        with storage.open_binary(path) as file:
            text = decode(decompressed(file).read())
        content = json.loads(text) if _is_json(path) else text.split("\n")
    except _FAULTS as error:
        raise NewsmillError(f"Cannot read the split list {path}: {error}") from error
    for label, entries in content.items() if isinstance(content, dict) else [(name, content)]:
        if not (split := split_named(label)) or not isinstance(entries, list):
            raise NewsmillError(f"{path}: a split list's name must say train, val or test.")
        entries = [entry for item in entries if (entry := str(item).strip().strip('"'))]
        if not entries:
            raise NewsmillError(f"The split list {path} is empty.")
        yield from ((split, entry) for entry in entries)


def _key(entry: str) -> str:
    name = "://" not in entry and _FILE_NAME.fullmatch(entry)
    return list_key(name[1] or name[2] or entry if name else entry)
