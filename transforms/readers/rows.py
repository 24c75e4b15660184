"""Turns a table's rows into articles, whatever the table's file format."""

import datetime
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from transforms.articles import Article, Reason, Reject
from transforms.readers.dates import parse_date
from transforms.readers.decoding import decode
from transforms.readers.names import split_named
from transforms.readers.notes import Note
from transforms.readers.saved_summaries import printed_list, storable, summary_sentences
from transforms.readers.settings import ReadingSettings, find_columns
from transforms.readers.sources import Source
from transforms.readers.split_lists import SHA1

# A row number, or a line number in a text file, with the row or the reason that there is none.
Rows = Iterator[tuple[int, dict[str, Any] | Reject]]

# The likeliest first.
_SUMMARY_NAMES = ("summar", "highlight", "abstract", "target", "tgt", "tl;?dr", "descri", "headl")


def table_articles(
    rows: Rows, source: Source, settings: ReadingSettings
) -> Iterator[Article | Reject]:
    """The article in each row. A table with no summary at all is noted."""
    header: dict[str, None] = {}
    summarised = False
    for count, (number, row) in enumerate(rows, 1):
        if isinstance(row, Reject):
            yield row
            continue
        item = row_article(row, settings, source, number, source.id_at(count))
        if isinstance(item, Article):
            summarised = summarised or bool(item.summary)
            if len(header) < 1000:
                header.update(dict.fromkeys(row))
        yield item
    if header and not summarised:
        source.notes.add(Note.NO_SUMMARY, _about_summary(header, source, settings))


def row_article(
    row: Mapping[str, Any], settings: ReadingSettings, source: Source, number: int, default_id: str
) -> Article | Reject:
    """The article in one row. A row with no id gets `default_id`."""
    cells = {role: row[name] for role, name in settings.columns.locate(row).items()}
    doc_id = default_id
    try:
        doc_id = _scalar(cells.get("id")) or default_id
        summary = _texts(cells.get("summary"), "summary")
        text = _texts(cells.get("article"), "article")
        split = _scalar(cells.get("split"))
        if split and not split_named(split):
            raise ValueError(f"the split {split!r} is not train, validation or test")
        kept = find_columns(settings.keep_columns, row)
        metadata = {name: row.get(kept.get(name, name)) for name in settings.keep_columns}
        written = _scalar(cells.get("date"))
        article = Article(
            doc_id=doc_id,
            text=_paragraphs(text),
            summary=summary_sentences(summary),
            title=_scalar(cells.get("title")) or None,
            corpus="cnndm" if SHA1.fullmatch(doc_id) else "other",
            split=split_named(split),
            date=parse_date(written) if written else None,
            source=source.at(number),
            metadata=as_metadata(metadata),
        )
    except (ValueError, RecursionError) as error:
        return Reject(source.at(number), Reason.UNREADABLE, str(error), doc_id)
    if written and not article.date:
        source.notes.add(Note.UNCLEAR_DATE, f"{written[:40]!r} in {article.source}")
    return article


def as_metadata(kept: dict[str, Any]) -> str | None:
    """Kept columns as strict JSON, in which a time is ISO text and NaN is null."""
    return storable(json.dumps(_plain(kept), ensure_ascii=False)) if kept else None


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {_string(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value if value is None or isinstance(value, int | str) else _string(value)


def _about_summary(header: Iterable[str], source: Source, settings: ReadingSettings) -> str:
    others = [name for name in header if name not in settings.columns.locate(header).values()]
    likely = (n for word in _SUMMARY_NAMES for n in others if re.search(word, n, re.IGNORECASE))
    if name := next(likely, None):
        return f"{source.name}. If {name[:40]!r} holds them, pass --summary_column {name[:40]!r}."
    return f"{source.name}. Name their column, if there is one, with --summary_column."


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _scalar(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():  # pandas turns ids with a gap into floats.
        cell = int(cell)
    return "" if _is_empty(cell) else _string(cell).strip()


def _string(cell: Any) -> str:
    return decode(cell) if isinstance(cell, bytes) else storable(str(cell))


def _texts(cell: Any, role: str) -> list[str] | str:
    items = [item for item in (cell if isinstance(cell, list) else [cell]) if not _is_empty(item)]
    if not all(isinstance(item, str | bytes) for item in items):
        raise ValueError(f"the {role} is {str(cell)[:40]!r}, not text or a list of texts")
    texts = list(map(_string, items))
    return texts if isinstance(cell, list) else "".join(texts)


def _paragraphs(saved: list[str] | str) -> str:
    parts = printed_list(saved) if isinstance(saved, str) else saved
    return str(saved) if parts is None else "\n\n".join(part for part in parts if part.strip())
