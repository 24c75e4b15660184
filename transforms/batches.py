"""The stages of annotation, as functions from a batch to a batch.

A document that breaks a stage becomes a reject, and its neighbours go on. A fault of the
machine's stops the job.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from schemas.errors import NewsmillError, is_exhaustion
from schemas.records import Document
from transforms.annotation.settings import AnnotationSettings
from transforms.articles import Article, Reason, Reject, vet
from transforms.cleaning import clean_article
from transforms.labelling.labels import label_document
from transforms.labelling.rouge import load_stemmer
from transforms.labelling.settings import LabelSettings
from transforms.layers import Layer
from transforms.support.lean_imports import hiding
from transforms.support.stopwatch import Stopwatch

Item = TypeVar("Item", Article, Document)

# How ONNX Runtime, PyTorch and Python word what they raise as a plain RuntimeError.
_MACHINE_FAULT = re.compile(r"(?i)bad_alloc|allocat|out of memory|cuda|cudnn|cublas|new thread")


@dataclass(frozen=True)
class Batch(Generic[Item]):
    """Articles, or later their rows, that travel together with the rejects from among them."""

    items: Sequence[Item]
    rejects: Sequence[Reject] = ()
    name: str = ""
    sources: dict[str, str] = field(default_factory=dict)  # By id, for rejects.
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


def label_batch(batch: Batch[Document], settings: LabelSettings | None = None) -> Batch[Document]:
    """Applies `label_document`."""
    watch = Stopwatch()
    with watch.time("start_up"):
        load_stemmer()
    label = watch.time("oracles")(label_document)
    return _each(batch, lambda document: label(document, settings), watch)


def layer_batch(batch: Batch[Document], layer: Layer) -> Batch[Document]:
    """Adds a layer's value to each row's `layers`."""
    watch = Stopwatch()

    @watch.time("layers")
    def add(document: Document) -> Document:
        try:
            value = layer.value(document)
        except (Exception, SystemExit) as error:
            # Anything else that a user's code raises, even a missing file, may be the document's.
            if is_exhaustion(error):
                raise
            raise _LayerError(f"layer {layer.name}: {_describe(error)}") from error
        return replace(document, layers=document.layers | {layer.name: value})

    return _each(batch, add, watch)


def _each(batch: Batch[Any], step: Callable[[Any], Any], watch: Stopwatch) -> Batch[Any]:
    sources = {item.doc_id: item.source or "" for item in batch.items} | batch.sources
    items, rejects = [], list(batch.rejects)
    for item in batch.items:
        try:
            result = step(item)
        except Exception as error:
            if _is_machines(error):  # A reject would be final, but a rerun may succeed.
                raise NewsmillError(
                    f"The machine failed while working on {item.doc_id}: {_describe(error)}. "
                    "Finished shards are kept: rerun to resume."
                ) from error
            detail = _describe(error)
            result = Reject(sources[item.doc_id], Reason.ANNOTATION_FAILED, detail, item.doc_id)
        if isinstance(result, Reject):
            rejects.append(result)
        else:
            items.append(result)
    for stage, seconds in batch.seconds.items():
        watch.seconds[stage] += seconds
    return Batch(items, rejects, batch.name, sources, dict(watch.seconds))


class _LayerError(Exception):
    """Whatever a layer raised for one document."""


def _describe(error: BaseException) -> str:
    kind = "" if isinstance(error, _LayerError) else f"{type(error).__name__}: "
    return f"{kind}{error}".rstrip(": ")[:500]


def _is_machines(error: BaseException) -> bool:
    """ONNX Runtime's errors have no common class, and only `InvalidArgument` is about its input."""
    kind = type(error)
    if kind.__module__.startswith("onnxruntime"):
        return kind.__name__ != "InvalidArgument"
    if isinstance(error, RuntimeError):
        return bool(_MACHINE_FAULT.search(str(error)))
    return isinstance(error, MemoryError | OSError | ImportError)
