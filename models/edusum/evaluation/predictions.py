"""Reads anyone's summaries: JSON Lines, each with a `doc_id` and a `summary` or `sentences`."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from schemas import Document, NewsmillError

# ROUGE-Lsum needs sentences. An initial or a title such as "Mr." ends none.
_BREAK = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Jr|Lt|No))(?<!\b(?:Mrs|Gov|Sen|Rep|Gen|Sgt|Col))(?<!\bProf)"
    r"(?:([.!?][\"'\u201d\u2019]?)\s+(?=[\"'\u201c\u2018]?[A-Z0-9])|(\s[.!?])\s+)"
)


class Predictions:
    """One file's summaries, by `doc_id`."""

    def __init__(self, path: str) -> None:
        self.summaries: dict[str, list[str]] = {}
        with Path(path).expanduser().open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    doc_id, summary = _parse(line, f"{path}:{number}")
                    if doc_id in self.summaries:
                        raise NewsmillError(f"{path}:{number} is a second summary of {doc_id}.")
                    self.summaries[doc_id] = summary

    def __call__(self, documents: Sequence[Document]) -> list[list[str]]:
        return [self.summaries[document.doc_id] for document in documents]


def _parse(line: bytes, where: str) -> tuple[str, list[str]]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise NewsmillError(f"{where} is not a line of JSON in UTF-8: {error}") from error
    if not isinstance(record, dict) or type(record.get("doc_id")) not in (str, int):
        raise NewsmillError(f"{where} has no doc_id.")
    for name in ("sentences", "summary"):
        if (sentences := _sentences(record.get(name))) is not None:
            return str(record["doc_id"]), sentences
    raise NewsmillError(f"{where} has no summary: a text, or a list of sentences.")


def _sentences(value: Any) -> list[str] | None:
    """A text's sentences are its lines, or if it has only one, end at its stops."""
    if isinstance(value, str):
        return (value if "\n" in value.strip() else _BREAK.sub(r"\1\2\n", value)).split("\n")
    if not isinstance(value, list):
        return None
    texts = [item.get("text") if isinstance(item, dict) else item for item in value]
    return texts if all(isinstance(text, str) for text in texts) else None  # type: ignore[return-value]
