"""A document's ranked events, as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from models.salience.evaluation.metrics import ranking
from models.salience.mentions import SLOTS
from models.salience.systems import Network, score
from schemas import Document


def predict_documents(model: Network, documents: Sequence[Document]) -> Iterator[dict[str, Any]]:
    """One record a document, even if it has no events. No summary is read."""
    scored = score(model, [[model.example(document) for document in documents if document.events]])
    for document in documents:
        events = []
        if document.events:
            _, logits = next(scored)
            scores = torch.as_tensor(logits).double().sigmoid().tolist()
            events = [_describe(document, i, scores[i]) for i in ranking(logits).tolist()]
        yield {"doc_id": document.doc_id, "split": document.split, "events": events}


def _describe(document: Document, index: int, score: float) -> dict[str, Any]:
    event = document.events[index]
    spans = {slot: getattr(event, slot) for slot in SLOTS}
    return {
        "index": index,
        "score": round(score, 6),
        "lemma": event.lemma,
        "frame": event.frame,
        **{slot: span and document.span_text(span) for slot, span in spans.items()},
        "sentence": event.sentence,
        "salient": event.salient,
    }
