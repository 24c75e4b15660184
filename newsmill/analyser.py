"""Runs the tagger, the detector and the summariser on one article, in memory."""

import functools
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from newsmill.analysis import Analysis, rank_events
from schemas import Document, NewsmillError
from transforms.api import AnnotationSettings, Article, Reject, annotate_article
from transforms.articles import Reason

_NEEDED = ("torch", "transformers")


@dataclass(frozen=True)
class Analyser:
    """Checks its settings and the installation at once, and loads the models when first needed."""

    words: int | None = None
    sentences: int | None = None
    device: str = "cpu"
    clean: bool = True

    def __post_init__(self) -> None:
        for name, wanted in (("words", self.words), ("sentences", self.sentences)):
            if wanted is not None and wanted < 1:
                raise ValueError(f"{name} must be at least 1, not {wanted}.")
        if not all(map(importlib.util.find_spec, _NEEDED)):
            raise NewsmillError(
                "Summaries need the `train` extra, with PyTorch: pip install 'newsmill[train]'"
            )

    def analyse(self, article: Article | Reject) -> Analysis | Reject:
        """A reject stays one."""
        document = annotate_article(article, self.clean, AnnotationSettings(device=self.device))
        if isinstance(document, Reject):
            return document
        detect, summariser = _bundled_models(self.device)
        try:
            scores = [(event["index"], event["score"]) for event in detect(document)["events"]]
            (summary,) = summariser.summarise([document], self.words, self.sentences)
            return Analysis(summary.sentences, rank_events(document, scores), document)
        except (MemoryError, OSError):
            raise  # The machine's fault, which the next article would meet too.
        except Exception as error:
            detail = f"{type(error).__name__}: {error}"
            return Reject(document.source or "", Reason.ANNOTATION_FAILED, detail, document.doc_id)


@functools.cache
def _bundled_models(device: str) -> tuple[Callable[[Document], dict[str, Any]], Any]:
    """They share an encoder, which reads each article once."""
    from models.common.settings import SMALL_ENCODER
    from models.common.summary_encoder import SummaryEncoder
    from models.edusum.bundled import load_summariser
    from models.salience.predictions import predict_documents
    from models.salience.systems import load_bundled

    encoder = SummaryEncoder(SMALL_ENCODER, device)
    detector = load_bundled(encoder)
    return lambda document: next(predict_documents(detector, [document])), load_summariser(encoder)
