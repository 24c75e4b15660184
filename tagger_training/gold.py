"""Reads the gold JSON Lines files, whose format `docs/gold-data.md` gives."""

import bisect
import gzip
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from schemas.errors import NewsmillError
from transforms.annotation.sentence import Sentence
from transforms.annotation.tokens import Tokens, shared_tokeniser

Record = dict[str, Any]
NO_EVENT = "NOT"  # In `event_frames`, the label of a word that is no event.


def read_records(path: Path) -> list[Record]:
    """The objects in a JSON Lines file, gzipped or not."""
    records = []
    try:
        with (gzip.open if path.suffix == ".gz" else open)(
            path, "rt", encoding="utf-8-sig"
        ) as file:
            for number, line in enumerate(file, 1):
                try:
                    records += [json.loads(line)] if line.strip() else []
                except json.JSONDecodeError as error:
                    raise NewsmillError(f"{path}, line {number}: {error.msg}") from error
    except (OSError, EOFError, UnicodeError) as error:
        raise NewsmillError(f"Cannot read {path}: {error}") from error
    return records


def _files(gold: Path, task: str, split: str, name: str) -> list[Path]:
    pattern = f"{task}/{name}.{split}.jsonl"
    return sorted([*gold.glob(pattern), *gold.glob(f"{pattern}.gz")])


def gold_files(gold: Path, task: str, split: str, name: str = "*") -> list[Path]:
    """The files `GOLD/task/name.split.jsonl[.gz]`. There must be at least one."""
    if paths := _files(gold, task, split, name):
        return paths
    raise NewsmillError(f"No {task}/{name}.{split}.jsonl[.gz] in {gold}. See docs/gold-data.md.")


def gold_records(gold: Path, task: str, split: str, name: str = "*") -> list[Record]:
    """All the records of `gold_files`."""
    return [record for path in gold_files(gold, task, split, name) for record in read_records(path)]


def optional_records(gold: Path, task: str, split: str, name: str = "*") -> list[Record]:
    """Like `gold_records`, but none if there is no such file."""
    return [record for path in _files(gold, task, split, name) for record in read_records(path)]


def subevent_stories(gold: Path, split: str) -> list[Record]:
    """The stories with subevents, without HiEve, which is non-commercial and so only a check."""
    paths = (p for p in _files(gold, "subevents", split, "*") if corpus_name(p) != "hieve")
    return [record for path in paths for record in read_records(path)]


def parent_links(record: Record) -> list[tuple[Any, Any]]:
    """The ids of each parent and child in a `subevents` record."""
    return [(r["head"], r["tail"]) for r in record["relations"] if r["type"] == "parent_of"]


def by_document(records: Sequence[Record]) -> Iterator[list[Record]]:
    """Runs of sentences from one document, since the pipeline tags a document at a time."""
    return (list(run) for _, run in itertools.groupby(records, lambda record: record.get("doc")))


def corpus_name(path: Path) -> str:
    """`ewt` for `srl/ewt.train.jsonl.gz`."""
    return path.name.split(".")[0]


def srl_tokens(record: Record) -> Tokens:
    """An SRL sentence's tokens, with offsets in `spaced_text`."""
    words = record["tokens"]
    spaces = record.get("space_after") or [
        not re.fullmatch(r"[,.;:?!%)]|n't|'\w+", following) and word not in ("(", "$")
        for word, following in zip(words, [*words[1:], ""], strict=True)
    ]
    starts = [0]
    for word, space in zip(words[:-1], spaces, strict=False):
        starts.append(starts[-1] + len(word) + bool(space))
    return Tokens.one_sentence(words, starts)


def spaced_text(words: Sequence[str], starts: Sequence[int]) -> str:
    """The text in which each word stands at its offset from the first."""
    text = ""
    for word, start in zip(words, starts, strict=True):
        text = text.ljust(start - starts[0]) + word
    return text


def edu_tokens(record: Record) -> Iterator[Tokens]:
    """The gold tokens of each gold sentence of an EDU document."""
    starts = [start for start, _ in record["tokens"]]
    for start, end in record["sentences"]:
        spans = record["tokens"][
            bisect.bisect_left(starts, start) : bisect.bisect_left(starts, end)
        ]
        yield Tokens.one_sentence([record["text"][a:b] for a, b in spans], [a for a, _ in spans])


def text_tokens(text: str, span: Sequence[int] | None = None) -> Tokens:
    """Our tokens for a span of `text`, or all of it, as one sentence."""
    start, end = span or (0, len(text))
    words, starts = shared_tokeniser().tokenise(text[start:end])
    return Tokens.one_sentence(words, [start + offset for offset in starts])


def covered_tokens(sentence: Sentence, mention: Record) -> list[int]:
    """The tokens that overlap a mention's characters, or those of its `parts`."""
    parts = mention.get("parts") or [(mention["start"], mention["end"])]
    return [
        index
        for index, (word, at) in enumerate(zip(sentence.words, sentence.starts, strict=True))
        if any(at < end and start < at + len(word) for start, end in parts)
    ]


def head_token(sentence: Sentence, tokens: Sequence[int]) -> int:
    """The syntactic head of some tokens, preferring a verb or noun."""

    def rank(token: int) -> tuple[bool, bool]:
        inner = sentence.heads[token] != token and sentence.heads[token] in tokens
        return not sentence.tags[token].startswith(("VB", "NN")), inner

    return min(tokens, key=rank)
