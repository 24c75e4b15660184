"""Annotates text in this process, without Beam."""

from collections.abc import Sequence

from schemas.errors import NewsmillError
from schemas.records import Document
from transforms.annotation.settings import AnnotationSettings
from transforms.articles import Article, Reject
from transforms.batches import Batch, annotate_batch, clean_batch, label_batch

__all__ = ["AnnotationSettings", "Article", "Batch", "Reject", "annotate_text"]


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
    batch = Batch([Article(doc_id, text, summary if isinstance(summary, str) else list(summary))])
    batch = clean_batch(batch) if clean else batch
    rows = label_batch(annotate_batch(batch, settings or AnnotationSettings()))
    for reject in rows.rejects:
        raise NewsmillError(f"Cannot annotate {doc_id}: {reject.detail}")
    return rows.items[0]
