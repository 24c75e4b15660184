"""The trainers' view of a dataset."""

import hashlib
import itertools
from collections.abc import Iterator

from models.common.progress import Progress
from schemas import Dataset, Document, Manifest, NewsmillError, Shard


class Shards(Dataset):
    """A finished dataset."""

    manifest: Manifest

    def of(self, split: str | None) -> list[Shard]:
        """The shards of a split, or of all. Having none is an error."""
        shards = [shard for shard in self.manifest.shards if split in (None, shard.split)]
        if not shards:
            counts = ", ".join(f"{rows:,} {name}" for name, rows in self.manifest.rows.items())
            what = f"{split} documents" if split else "documents"
            raise NewsmillError(f"{self.path} has no {what}. Its rows: {counts}.")
        return shards

    def digest(self) -> str:
        """Identifies the data that training sees, wherever it is stored."""
        checksums = [shard.sha256 for split in ("train", "validation") for shard in self.of(split)]
        return hashlib.sha256(" ".join(checksums).encode()).hexdigest()[:16]

    def chunks(self, split: str | None, limit: int | None, size: int) -> Iterator[list[Document]]:
        """The first `limit` documents, `size` at a time, showing progress."""
        total = sum(shard.rows for shard in self.of(split))
        documents = itertools.islice(self.documents(split), limit)
        with Progress("documents", min(total, limit or total)) as progress:
            while chunk := list(itertools.islice(documents, size)):
                yield chunk
                progress.advance(len(chunk))
