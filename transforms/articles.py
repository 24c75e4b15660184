"""Documents before annotation, and those that never become rows."""

import datetime
import re
from dataclasses import dataclass, field
from enum import StrEnum

MAX_ARTICLE_CHARS = 300_000
MAX_SUMMARY_CHARS = 20_000
MAX_FILE_BYTES = 4 * 2**20  # For a file, archive member or line that holds one document.

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


class Reason(StrEnum):
    """Why a document was rejected."""

    UNREADABLE = "unreadable"
    NO_ARTICLE = "no_article"
    TOO_LARGE = "too_large"
    REPEATED_ID = "repeated_id"
    ANNOTATION_FAILED = "annotation_failed"


@dataclass(frozen=True)
class Reject:
    """A line of `_rejects/*.jsonl`."""

    source: str
    reason: str
    detail: str
    doc_id: str | None = None


@dataclass(frozen=True)
class Article:
    """A document as read. `summary` is a list of sentences, or prose that is yet to be split."""

    doc_id: str
    text: str
    summary: list[str] | str = field(default_factory=list)
    title: str | None = None
    corpus: str = "other"
    split: str | None = None
    date: str | None = None  # YYYYMMDD
    source: str = ""
    metadata: str | None = None  # A JSON object of the columns that the user keeps.

    def reject(self, reason: Reason, detail: str) -> Reject:
        """The record that takes this article's place."""
        return Reject(self.source, reason, detail, self.doc_id)


def iso_date(date: str | None) -> str | None:
    """An article's date as YYYY-MM-DD. None also for digits that name no day."""
    try:
        return datetime.date.fromisoformat(date or "").isoformat()
    except ValueError:
        return None


def vet(article: Article) -> Article | Reject:
    """The article, unless it is empty, past a limit or not text."""
    summary_size = sum(map(len, article.summary))
    for part, size, limit in (
        ("article", len(article.text), MAX_ARTICLE_CHARS),
        ("summary", summary_size, MAX_SUMMARY_CHARS),
        ("metadata", len(article.metadata or ""), MAX_FILE_BYTES),
    ):
        if size > limit:
            detail = f"the {part} has {size:,} characters; the limit is {limit:,}"
            return article.reject(Reason.TOO_LARGE, detail)
    start = article.text[:1000]
    if len(_CONTROL.findall(start)) > 1 + len(start) // 20:
        return article.reject(Reason.UNREADABLE, "binary data, or UTF-16 with no byte order mark")
    if not any(map(str.isalnum, article.text)):
        return article.reject(Reason.NO_ARTICLE, "the article has no words")
    return article
