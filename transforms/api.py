"""Annotates text in this process, without Beam."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NoReturn

from schemas.errors import NewsmillError
from schemas.records import Document
from transforms.annotation.settings import AnnotationSettings
from transforms.articles import Article, Reason, Reject, vet
from transforms.batches import Batch, annotate_batch, clean_batch, label_batch
from transforms.readers.saved_summaries import summary_sentences

__all__ = ["AnnotationSettings", "Article", "Batch", "Reject", "annotate_text", "annotate_texts"]


def annotate_text(
    text: str,
    summary: str | Sequence[str] = (),
    *,
    doc_id: str = "text",
    clean: bool = True,
    settings: AnnotationSettings | None = None,
) -> Document:
    """The row that the job would write for an article. The models load on the first call.

    `summary` is a list of sentences, or prose to be split. Raises `NewsmillError` where the job
    would write a reject.
    """
    given = Article(doc_id, text, summary if isinstance(summary, str) else list(summary))
    return next(annotate_texts([given], clean=clean, settings=settings))


def annotate_texts(
    texts: str | Iterable[str | Article],
    *,
    clean: bool = True,
    settings: AnnotationSettings | None = None,
    on_reject: Callable[[Reject], object] | None = None,
) -> Iterator[Document]:
    """The row of each text in turn, made when it is asked for. A bare string is one text.

    A string's id is its position. An `Article` brings its own, and may have a summary. Where the
    job would write a reject, this raises `NewsmillError`, or calls `on_reject` and goes on.
    """
    for article in as_articles(texts):
        row = annotate_article(article, clean, settings or AnnotationSettings())
        if isinstance(row, Reject):
            (on_reject or refuse)(row)
        else:
            yield row


def as_articles(texts: str | Iterable[str | Article]) -> Iterator[Article | Reject]:
    """What the readers would make of a table of these."""
    for position, item in enumerate([texts] if isinstance(texts, str | Article) else texts):
        article = item if isinstance(item, Article) else Article(str(position), item)
        if isinstance(article.text, str):
            yield vet(replace(article, summary=summary_sentences(article.summary)))
        else:  # Such as the NaN of an empty cell.
            kind = type(article.text).__name__
            yield article.reject(Reason.UNREADABLE, f"the article is of type {kind}, not str")


def annotate_article(
    article: Article | Reject, clean: bool, settings: AnnotationSettings
) -> Document | Reject:
    """Takes one article through the job's stages. A reject stays one."""
    if isinstance(article, Reject):
        return article
    batch = clean_batch(Batch([article])) if clean else Batch([article])
    rows = label_batch(annotate_batch(batch, settings))
    return rows.items[0] if rows.items else rows.rejects[0]


def refuse(reject: Reject) -> NoReturn:
    """Raises a reject as an error."""
    raise NewsmillError(f"Cannot annotate {reject.doc_id!r}: {reject.detail}")
