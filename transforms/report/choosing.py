"""Chooses the documents to show, while the shards stream past."""

import hashlib
from collections.abc import Container, Sequence

import pyarrow as pa

from schemas.arrow import to_documents
from schemas.errors import NewsmillError
from schemas.records import Document


class Chooser:
    """Keeps the given ids, or else a sample that is the same every time.

    The sample is the documents whose ids have the least hashes, taking `preferred` ones first.
    """

    def __init__(
        self, ids: Sequence[str], size: int, split: str | None, preferred: Container[str]
    ) -> None:
        self._places = {doc_id: place for place, doc_id in enumerate(dict.fromkeys(ids))}
        self._size, self._split, self._preferred = len(self._places) or size, split, preferred
        self._kept: dict[tuple[int, str], Document] = {}

    def add(self, rows: pa.RecordBatch) -> None:
        """Converts only the rows that would be shown if no more came."""
        names = zip(rows["doc_id"].to_pylist(), rows["split"].to_pylist(), strict=True)
        new = {
            self._rank(doc_id): index
            for index, (doc_id, split) in enumerate(names)
            if self._split in (None, split) and (doc_id in self._places or not self._places)
        }
        self._kept = {
            rank: self._kept.get(rank) or next(to_documents(rows.slice(new[rank], 1)))
            for rank in sorted(self._kept.keys() | new.keys())[: self._size]
        }

    def _rank(self, doc_id: str) -> tuple[int, str]:
        place = self._places.get(doc_id, int(doc_id not in self._preferred))
        return place, hashlib.sha256(doc_id.encode()).hexdigest()

    def documents(self, where: str) -> list[Document]:
        """Raises `NewsmillError` if a given id never came."""
        found = {document.doc_id for document in self._kept.values()}
        if missing := [doc_id for doc_id in self._places if doc_id not in found]:
            kind = f"{self._split} document" if self._split else "document"
            raise NewsmillError(f"{where} has no {kind} with the id {', '.join(missing[:5])}.")
        return list(self._kept.values())
