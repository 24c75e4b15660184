"""Reads what the trainers' `predict` commands wrote."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from schemas.errors import NewsmillError
from schemas.records import Document
from transforms.readers.decoding import decompressed, lines
from transforms.readers.files import naming_faults
from transforms.support import storage

_MAX_LINE = 32 * 2**20

_MALFORMED = (LookupError, OverflowError, RecursionError, TypeError, ValueError)


class Generated(NamedTuple):
    """A system's summary: each sentence with the EDUs that it came from."""

    system: str
    sentences: list[tuple[str, list[int]]]


@dataclass
class Predicted:
    """All that the runs said of one document."""

    scores: dict[int, float] = field(default_factory=dict)  # By the event's index.
    summaries: list[Generated] = field(default_factory=list)


class Predictions:
    """Files, or run folders that hold `predictions.jsonl`. They are read twice, not held."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = [f"{p}/predictions.jsonl" if os.path.isdir(p) else p for p in paths]
        self._ids = {path: {r["doc_id"] for _, r in _records(path)} for path in self._paths}
        self.ids: set[str] = set().union(*self._ids.values())
        self._unmatched = set(self._paths)

    def notice(self, ids: Sequence[str]) -> None:
        """Is told of each of the dataset's ids."""
        self._unmatched = {path for path in self._unmatched if self._ids[path].isdisjoint(ids)}

    def of(self, documents: Sequence[Document]) -> dict[str, Predicted]:
        """Raises `NewsmillError` for predictions that were made from other shards."""
        for path in sorted(self._unmatched):
            raise NewsmillError(f"{path} has no prediction for any document of these shards.")
        by_id = {document.doc_id: document for document in documents}
        found = {doc_id: Predicted() for doc_id in by_id}
        for where, record in (item for path in self._ids for item in _records(path)):
            if document := by_id.get(record["doc_id"]):
                try:
                    _add(found[document.doc_id], record, document)
                except _MALFORMED as error:
                    raise NewsmillError(f"{where} does not fit these shards: {error}.") from error
        return found


def _records(path: str) -> Iterator[tuple[str, dict[str, Any]]]:
    with storage.open_binary(path) as file, naming_faults(path):
        for number, line in enumerate(lines(decompressed(file), _MAX_LINE), 1):
            if line is None:
                raise NewsmillError(f"{path}:{number} has over {_MAX_LINE:,} characters.")
            if line.strip():
                yield f"{path}:{number}", _parse(line, f"{path}:{number}")


def _parse(line: str, where: str) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(line)
        if isinstance(record["doc_id"], str) and record.keys() & {"events", "sentences"}:
            return record
    except _MALFORMED:
        pass
    raise NewsmillError(f"{where} is not a line that a trainer's `predict` wrote.")


def _add(predicted: Predicted, record: dict[str, Any], document: Document) -> None:
    if "events" in record:
        if predicted.scores:
            raise ValueError("the page shows one run's salience scores, and this is a second")
        indexed = sorted((event["index"], event["lemma"]) for event in record["events"])
        if indexed != list(enumerate(event.lemma for event in document.events)):
            raise ValueError("the document has other events")
        predicted.scores = {event["index"]: float(event["score"]) for event in record["events"]}
        if not all(map(math.isfinite, predicted.scores.values())):
            raise ValueError("a score is not a number")
    if "sentences" in record:
        edus = dict(enumerate(map(document.span_text, document.edus)))
        for sentence in record["sentences"]:
            if [edus.get(number) for number in sentence["edus"]] != sentence["sources"]:
                raise ValueError("the document has other EDUs")
        sentences = [(str(sentence["text"]), sentence["edus"]) for sentence in record["sentences"]]
        predicted.summaries.append(Generated(str(record["system"]), sentences))
