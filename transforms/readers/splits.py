"""Assigns each article to train, validation or test."""

import functools
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from schemas.errors import NewsmillError
from transforms.articles import Article
from transforms.readers.decoding import open_text
from transforms.readers.formats import Format, detect_format
from transforms.support import storage

SHA1 = re.compile(r"[0-9a-f]{40}")
NYT_VALIDATION_FROM, NYT_TEST_FROM = "20060701", "20070101"

_NAMES = {
    "train": ("train", "training"),
    "validation": ("validation", "valid", "val", "dev", "development"),
    "test": ("test", "testing"),
}


class Method(StrEnum):
    """What decided a split."""

    LIST = "list"
    UNLISTED = "not_held_out_by_lists"
    COLUMN = "column"
    FILE_NAME = "file_name"
    DATE = "date"
    HASH = "hash"


def split_named(name: str) -> str | None:
    """The split that a name such as `dev` or `all_val.txt` stands for, if just one."""
    words = set(re.split(r"[^a-z]+", name.lower()))
    found = [split for split, names in _NAMES.items() if words.intersection(names)]
    return found[0] if len(found) == 1 else None


def list_key(doc_id: str) -> str:
    """An id as the lists hold it: NYT's numbers are padded in some lists and not in others."""
    return doc_id.lstrip("0") if _id_kind(doc_id) == "number" else doc_id


def _id_kind(doc_id: str) -> str:
    return "sha1" if SHA1.fullmatch(doc_id) else "number" if doc_id.isdigit() else "other"


@dataclass(frozen=True)
class SplitLists:
    """Splits by `list_key`. Lists that the user named overrule what a table says of itself."""

    splits: dict[str, str] = field(default_factory=dict)
    named_by_user: bool = False

    @classmethod
    def read(cls, paths: Iterable[str], named_by_user: bool) -> "SplitLists":
        """Reads files of URLs or ids, one a line. Each file's name gives its split."""
        splits: dict[str, str] = {}
        for path in paths:
            split = split_named(path.rpartition("/")[2])
            if split is None:
                raise NewsmillError(f"{path}: a split list's name must say train, val or test.")
            for key in _read_keys(path):
                if splits.setdefault(key, split) != split:
                    raise NewsmillError(f"{path} lists {key}, which is also in {splits[key]}.")
        return cls(splits, named_by_user)

    @functools.cached_property
    def _kinds_without_train(self) -> set[str]:
        """Kinds of id for which only the held-out splits are listed: the rest is train."""
        listed = {(_id_kind(key), split) for key, split in self.splits.items()}
        return {kind for kind, _ in listed if (kind, "train") not in listed}

    def assign(self, article: Article, file_path: str) -> tuple[str, Method]:
        """The article's split, and what decided it."""
        listed = self.splits.get(list_key(article.doc_id))
        if listed and self.named_by_user:
            return listed, Method.LIST
        if article.split:
            return article.split, Method.COLUMN
        if named := _split_of_table(file_path):
            return named, Method.FILE_NAME
        if listed:
            return listed, Method.LIST
        if _id_kind(article.doc_id) in self._kinds_without_train:
            return "train", Method.UNLISTED
        if article.date:
            late = "test" if article.date >= NYT_TEST_FROM else "validation"
            return "train" if article.date < NYT_VALIDATION_FROM else late, Method.DATE
        return hash_split(article.doc_id), Method.HASH


def hash_split(doc_id: str) -> str:
    """90% train, 5% validation and 5% test, by the id alone."""
    digest = hashlib.sha256(doc_id.encode()).digest()
    return {0: "validation", 1: "test"}.get(int.from_bytes(digest[:8]) % 20, "train")


@functools.lru_cache(maxsize=8)
def _split_of_table(path: str) -> str | None:
    is_table = detect_format(path) not in (Format.SINGLE, Format.ARCHIVE)
    return split_named(path.rpartition("/")[2]) if is_table else None


def _read_keys(path: str) -> list[str]:
    try:
        with storage.open_binary(path) as file:
            entries = [line.strip() for line in open_text(file) if line.strip()]
    except (OSError, EOFError) as error:
        raise NewsmillError(f"Cannot read the split list {path}: {error}") from error
    if not entries:
        raise NewsmillError(f"The split list {path} is empty.")
    return [
        hashlib.sha1(entry.encode()).hexdigest()
        if entry.startswith(("http://", "https://"))
        else list_key(re.sub(r"(?:.*/)?(.*)\.(?:story|xml|txt)$", r"\1", entry))
        for entry in entries
    ]
