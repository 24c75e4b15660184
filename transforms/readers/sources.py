"""An open file or archive member, as a format is handed it."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from transforms.articles import MAX_FILE_BYTES, Reason, Reject
from transforms.readers.decoding import Stream
from transforms.readers.names import without_compression
from transforms.readers.notes import Notes


@dataclass(frozen=True)
class Source:
    """Content to read, and where it lies. In `path` and `name`, `!` leads into an archive."""

    stream: Stream  # Decompressed.
    path: str  # In full, for errors.
    name: str  # Below the folder that all the inputs share, for rows and rejects.
    notes: Notes
    member: str | None = None  # Its name inside its archive.
    target: "Source | None" = None  # The summaries of a file with one article a line.
    file: IO[bytes] | None = None  # As it is stored, unless it lies in an archive.

    @property
    def own_path(self) -> str:
        """Its path on disk or inside its archive, as if it were not compressed."""
        return without_compression(self.member or self.path)

    def at(self, number: int) -> str:
        """The `source` of a line or row."""
        return f"{self.name}:{number}"

    def id_at(self, number: int) -> str:
        """The id of a document that has only its position."""
        return f"{without_compression(self.name)}:{number}"

    @contextlib.contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The content, for formats that are read from their end, as no stream can be."""
        if self.file and self.own_path == self.path:
            self.file.seek(0)
            yield self.file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


def too_large(source: str, doc_id: str | None = None) -> Reject:
    """The reject for a file, member, line or cell that is past the limit, and so is not parsed."""
    detail = f"larger than the limit of {MAX_FILE_BYTES:,} bytes"
    return Reject(source, Reason.TOO_LARGE, detail, doc_id)
