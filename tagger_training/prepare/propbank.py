"""PropBank's skeleton files, which hold tags and propositions but no words."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tagger_training.gold import Record
from tagger_training.prepare.files import reading
from tagger_training.prepare.sources import Repository

RELEASE = Repository(
    "propbank/propbank-release",
    "4abade0b53ce4a181e1d98b3518101c1a44d395a",
    ("data/google/ewt", "data/oanc/masc"),
)

_AUXILIARIES = {"be.03", "do.01", "get.03", "have.01"}
_WORD_CLASSES = {"NN": "noun", "JJ": "adj"}
_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
    "`": "'",
}
_TAG, _LEMMA, _ROLESET, _FIRST_PROPOSITION = 4, 6, 7, 8  # Columns.


class Skeleton(NamedTuple):
    """A sentence. It is not `complete` if a malformed proposition was dropped."""

    tags: list[str]
    predicates: list[Record]
    complete: bool


def unescape(word: str) -> str:
    """A treebank token as it would be written."""
    return _ESCAPES.get(word, word).replace("\\/", "/")


def word_class(tag: str) -> str:
    """The `pos` of a predicate with this Penn tag."""
    return _WORD_CLASSES.get(tag[:2], "verb")


def predicate_record(
    index: int, words: Sequence[int], lemma: str, roleset: str, pos: str, args: list[Record]
) -> Record:
    """A predicate in the `srl` format. `words` are all its tokens."""
    record = {"index": index, "lemma": lemma, "roleset": roleset, "pos": pos, "args": args}
    if len(words) > 1:
        record["words"] = list(words)
    if roleset in _AUXILIARIES:
        record["aux"] = True
    return record


def read_skeletons(path: Path) -> list[Skeleton]:
    """The sentences of a `.gold_skel` file."""
    with reading(path):
        blocks = re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip())
        return [_skeleton([line.split() for line in block.split("\n")]) for block in blocks]


def _skeleton(rows: list[list[str]]) -> Skeleton:
    tags = [row[_TAG] for row in rows]
    if len({len(row) for row in rows}) > 1:
        return Skeleton(tags, [], complete=False)
    indices = [index for index, row in enumerate(rows) if row[_ROLESET] != "-"]
    predicates = []
    for column, index in enumerate(indices, _FIRST_PROPOSITION):
        spans = _spans([row[column] for row in rows])
        own = [span for span in spans if span["role"] in ("V", "C-V")]
        words = [word for span in own for word in range(span["start"], span["end"])]
        if index in words:
            args = [span for span in spans if span not in own]
            lemma, roleset, pos = (
                rows[index][_LEMMA],
                rows[index][_ROLESET],
                word_class(tags[index]),
            )
            predicates.append(predicate_record(index, words, lemma, roleset, pos, args))
    return Skeleton(tags, predicates, complete=len(predicates) == len(indices))


def _spans(cells: Sequence[str]) -> list[Record]:
    """The bracketed spans of one proposition; none if they nest or do not balance."""
    spans: list[Record] = []
    role, start = None, 0
    for index, cell in enumerate(cells):
        match = re.fullmatch(r"(?:\(([^(*]+))?\*(\))?", cell)
        if not match or (match[1] and role):
            return []
        if match[1]:
            role, start = match[1].removesuffix("-DSP"), index
        if match[2]:
            if not role:
                return []
            spans.append({"role": role, "start": start, "end": index + 1})
            role = None
    return [] if role else spans
