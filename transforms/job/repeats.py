"""Ids and texts that come more than once."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from schemas.terminal import counted
from transforms.job.units import qualified_id

_EXAMPLES = 100
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
SAME_ARTICLE = "another under a different id"


def text_key(text: str) -> str:
    """Equal for articles that differ only in case, spacing and punctuation."""
    letters = _NOT_ASCII.sub(lambda run: "".join(filter(str.isalnum, run[0])).casefold(), text)
    return hashlib.sha256(letters.encode().translate(None, _PUNCTUATION).lower()).hexdigest()[:16]


@dataclass
class IdCensus:
    """Decides, in input order, which documents become rows, and under which ids."""

    taken: set[str] = field(default_factory=set)  # The ids of the dataset that is appended to.
    _seen: dict[str, tuple[str, str]] = field(default_factory=dict)  # Each one's split and text.
    _known: list[str] = field(default_factory=list)
    _repeated: int = 0
    _qualified: list[str] = field(default_factory=list)

    def admit(self, doc_id: str, split: str, key: str) -> str | None:
        """The id of the document's row, or None if it is a repeat.

        Corpora often number each split from the start, so there an id is joined to its split.
        """
        row_id = doc_id
        first_split, first_key = self._seen.get(doc_id, (split, key))
        if first_split != split and first_key != key:
            row_id = qualified_id(split, doc_id)
        if row_id in self.taken:
            self._known.append(row_id)
        elif row_id in self._seen:
            self._repeated += 1
        else:
            self._seen[row_id] = (split, key)
            self._qualified += [row_id] * (row_id != doc_id)
            return row_id
        return None

    def warnings(self) -> list[str]:
        """What the user should hear of the documents so far."""
        warnings = []
        if self._known:
            warnings.append(
                f"Left out {counted(len(self._known), 'document')} with an id that the dataset "
                f"already had, such as {self._known[0]}."
            )
        if self._repeated:
            count = counted(self._repeated, "document repeats", "documents repeat")
            warnings.append(f"{count} an id. The first of each was kept.")
        if self._qualified:
            count = counted(len(self._qualified), "document has", "documents have")
            warnings.append(
                f"{count} an id that another split uses for another article. Such an id gets its "
                f"split in front, as in {self._qualified[0]}."
            )
        return warnings


def same_articles(rows: Iterable[tuple[str, str, str]]) -> tuple[dict[str, Any], list[str]]:
    """The manifest's account of the copies among rows, and a warning if there are any.

    A row is its id, split and `text_key`. Examples that cross splits come first.
    """
    firsts: dict[str, tuple[str, str]] = {}
    copies = []
    for doc_id, split, key in rows:
        first_id, first_split = firsts.setdefault(key, (doc_id, split))
        if first_id != doc_id:
            copies.append({"ids": [first_id, doc_id], "splits": [first_split, split]})
    copies.sort(key=lambda copy: len(set(copy["splits"])) == 1)
    crossing = sum(len(set(copy["splits"])) > 1 for copy in copies)
    account = {
        "same_article": len(copies),
        "same_article_across_splits": crossing,
        "examples": copies[:_EXAMPLES],
    }
    count = counted(len(copies), "article repeats", "articles repeat")
    return account, [
        f"{count} {SAME_ARTICLE}, {crossing:,} of them across splits, such as "
        f"{' and '.join(copy['ids'])}. All were kept."
        for copy in copies[:1]
    ]
