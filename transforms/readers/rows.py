"""Turns a table's rows into articles, whatever the table's file format."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from transforms.articles import Article, Reason, Reject
from transforms.readers.splits import SHA1, split_named


@dataclass(frozen=True)
class Columns:
    """Column names. Case and surrounding space do not matter, and only `article` must exist."""

    id: str = "id"
    article: str = "article"
    summary: str = "highlights"
    title: str = "title"
    split: str = "split"

    def locate(self, header: Iterable[str]) -> dict[str, str]:
        """The header's own name for each of these columns that it has."""
        names = {name.strip().casefold(): name for name in reversed(list(header))}
        wanted = {role: name.strip().casefold() for role, name in vars(self).items()}
        return {role: names[name] for role, name in wanted.items() if name in names}

    def missing(self, header: Iterable[str]) -> str | None:
        """What is wrong with a header, if it lacks the article or a column named by a flag."""
        names = list(header)
        found, defaults = self.locate(names), vars(Columns())
        for role, name in vars(self).items():
            if role not in found and (role == "article" or name != defaults[role]):
                seen = ", ".join(repr(name[:30]) for name in names[:12]) or "none"
                return f"no column {name!r} (found: {seen}). Name it with --{role}_column"
        return None


def row_article(
    row: Mapping[str, Any], columns: Columns, default_id: str, source: str
) -> Article | Reject:
    """The article in one row. A row with no id gets `default_id`."""
    cells = {role: row[name] for role, name in columns.locate(row).items()}
    doc_id = _scalar(cells.get("id")) or default_id
    try:
        summary = _texts(cells.get("summary"), "summary")
        text = "\n\n".join(_texts(cells.get("article"), "article"))
        split = _scalar(cells.get("split"))
        if split and not split_named(split):
            raise ValueError(f"the split {split!r} is not train, validation or test")
    except ValueError as error:
        return Reject(source, Reason.UNREADABLE, str(error), doc_id)
    sentences: list[str] | str = summary
    if summary and isinstance(cells["summary"], str):
        parts = [line.strip() for line in re.split(r"[\r\n]", summary[0]) if line.strip()]
        sentences = parts if len(parts) > 1 else parts[0]
    return Article(
        doc_id=doc_id,
        text=text,
        summary=sentences,
        title=_scalar(cells.get("title")) or None,
        corpus="cnndm" if SHA1.fullmatch(doc_id) else "other",
        split=split_named(split),
        source=source,
    )


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _scalar(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():  # pandas turns ids with a gap into floats.
        cell = int(cell)
    return "" if _is_empty(cell) else _string(cell).strip()


def _string(cell: Any) -> str:
    """JSON can spell half of a surrogate pair, which no UTF-8 file can store."""
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    return str(cell).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _texts(cell: Any, role: str) -> list[str]:
    items = [item for item in (cell if isinstance(cell, list) else [cell]) if not _is_empty(item)]
    if not all(isinstance(item, str | bytes) for item in items):
        raise ValueError(f"the {role} is {str(cell)[:40]!r}, not text or a list of texts")
    return [text for text in map(_string, items) if text.strip()]
