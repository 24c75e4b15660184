"""Assigns each article to train, validation or test."""

import functools
import hashlib
import re
from collections.abc import Mapping
from enum import StrEnum

from transforms.articles import Article
from transforms.readers.names import TRAIN_AND_VALIDATION, split_named
from transforms.readers.split_lists import SplitLists

NYT_VALIDATION_FROM, NYT_TEST_FROM = "20060701", "20070101"
_CARVED_SHARE = 0.1  # Jindal et al. (2020) validate on 9.4% of their `train_val` list.


class Method(StrEnum):
    """What decided a split."""

    LIST = "list"
    UNLISTED = "not_held_out_by_lists"
    COLUMN = "column"
    FILE_NAME = "file_name"
    FOLDER_NAME = "folder_name"
    DATE = "date"
    HASH = "hash"
    CARVED = "carved_from_training"


Choice = tuple[str, Method]

_WORDS = {
    Method.LIST: "the split lists",
    Method.UNLISTED: "absence from the held-out lists",
    Method.COLUMN: "the split column",
    Method.FILE_NAME: "the file's name",
    Method.FOLDER_NAME: "the folder's name",
    Method.DATE: "date",
    Method.HASH: "a hash of the id",
    Method.CARVED: "carving validation from training",
}


def describe_methods(counts: Mapping[str, int]) -> str:
    """A line that says which rules chose the splits of how many rows, or nothing if none did."""
    rules = [f"{words} ({counts[m]:,})" for m, words in _WORDS.items() if counts.get(m)]
    return f"Splits were chosen by {', by '.join(rules)}" if rules else ""


def split_of_place(name: str, is_table: bool, outer_split: str | None) -> Choice | None:
    """What a file's name says, or its folders and archives, or the folder that is the input."""
    cut = max(name.rfind("/"), name.rfind("!"))
    file = name[cut + 1 :] if is_table else ""
    candidates = (
        (file and split_named(file, exactly=True), Method.FILE_NAME),
        (_split_of_folders(name[: max(cut, 0)]), Method.FOLDER_NAME),
        (file and split_named(file), Method.FILE_NAME),
        (outer_split, Method.FOLDER_NAME),
    )
    return next(((split, method) for split, method in candidates if split), None)


def choose_split(
    article: Article, lists: SplitLists, place: Choice | None, validation_share: float | None = None
) -> Choice:
    """The article's split, and what decided it."""
    split, method = _first_rule(article, lists, place)
    if split not in ("train", TRAIN_AND_VALIDATION):
        return split, method
    if validation_share is None:
        validation_share = 0 if split == "train" else _CARVED_SHARE
    if _hash(f"validation {article.doc_id}") < validation_share * 2**64:
        return "validation", Method.CARVED
    return "train", method


def hash_split(doc_id: str) -> str:
    """90% train, 5% validation and 5% test, by the id alone."""
    return {0: "validation", 1: "test"}.get(_hash(doc_id) % 20, "train")


def _first_rule(article: Article, lists: SplitLists, place: Choice | None) -> Choice:
    listed = lists.get(article.doc_id)
    if listed and lists.named_by_user:
        return listed, Method.LIST
    if article.split:
        return article.split, Method.COLUMN
    if place and (place[1] is Method.FILE_NAME or not listed):
        return place
    if listed:
        return listed, Method.LIST
    if lists.splits_like(article.doc_id) - {"train"}:  # A listed held-out split never grows.
        return "train", Method.UNLISTED
    if article.corpus == "nyt" and article.date:
        late = "test" if article.date >= NYT_TEST_FROM else "validation"
        return "train" if article.date < NYT_VALIDATION_FROM else late, Method.DATE
    return hash_split(article.doc_id), Method.HASH


@functools.lru_cache(maxsize=8)
def _split_of_folders(folders: str) -> str | None:
    names = reversed(re.split("[/!]", folders))
    return next((split for name in names if (split := split_named(name, exactly=True))), None)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
