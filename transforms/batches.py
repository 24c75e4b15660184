"""The stages of annotation, as functions from a batch to a batch.

A document that breaks a stage becomes a reject, and its neighbours go on.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from schemas.records import Document
from transforms.annotation.settings import AnnotationSettings
from transforms.articles import Article, Reason, Reject, vet
from transforms.cleaning import clean_article
from transforms.labelling.labels import label_document
from transforms.labelling.rouge import load_stemmer
from transforms.labelling.settings import LabelSettings
from transforms.support.lean_imports import hiding
from transforms.support.stopwatch import Stopwatch

Item = TypeVar("Item", Article, Document)


@dataclass(frozen=True)
class Batch(Generic[Item]):
    """Articles, or later their rows, that travel together with the rejects from among them."""

    items: Sequence[Item]
    rejects: Sequence[Reject] = ()
    name: str = ""
    sources: dict[str, str] = field(default_factory=dict)  # By id, since rows do not hold them.
    seconds: dict[str, float] = field(default_factory=dict)


def clean_batch(batch: Batch[Article]) -> Batch[Article]:
    """Applies `clean_article`."""
    watch = Stopwatch()
    return _each(batch, watch.time("clean")(clean_article), watch)


def annotate_batch(batch: Batch[Article], settings: AnnotationSettings) -> Batch[Document]:
    """Applies `Annotator.annotate`, loading the models on first use."""
    watch = Stopwatch()
    if batch.items:
        with watch.time("start_up"):
            with hiding("torch"):  # Imported here, so that a driver never imports spaCy.
                from transforms.annotation.annotator import shared_annotator
            annotator = shared_annotator(settings)

    def annotate(article: Article) -> Document | Reject:
        vetted = vet(article)  # A user's own pipeline may not have used our readers.
        return vetted if isinstance(vetted, Reject) else annotator.annotate(vetted, watch)

    return _each(batch, annotate, watch)


def label_batch(
    batch: Batch[Document], oracle_min_gain: int = 1, **choices: Any
) -> Batch[Document]:
    """Applies `label_document`, with its keyword `choices`."""
    watch = Stopwatch()
    with watch.time("start_up"):
        load_stemmer()
    label = watch.time("oracles")(label_document)
    settings = LabelSettings(oracle_min_gain, **choices)
    return _each(batch, lambda document: label(document, settings), watch)


def _each(batch: Batch[Any], step: Callable[[Any], Any], watch: Stopwatch) -> Batch[Any]:
    sources = batch.sources or {item.doc_id: getattr(item, "source", "") for item in batch.items}
    items, rejects = [], list(batch.rejects)
    for item in batch.items:
        try:
            result = step(item)
        except (MemoryError, OSError):
            raise  # The machine's fault, not the document's: a rerun may succeed.
        except Exception as error:
            detail = f"{type(error).__name__}: {error}"[:500]
            result = Reject(sources[item.doc_id], Reason.ANNOTATION_FAILED, detail, item.doc_id)
        if isinstance(result, Reject):
            rejects.append(result)
        else:
            items.append(result)
    for stage, seconds in batch.seconds.items():
        watch.seconds[stage] += seconds
    return Batch(items, rejects, batch.name, sources, dict(watch.seconds))
