"""What `analyse` gives for an article."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from newsmill.phrasing import phrase
from newsmill.words import Words
from schemas import Document, Event
from schemas.notebook import as_text, boxed, document_html
from schemas.roles import SLOT_ROLES, roles_of

TOP_EVENTS = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class RankedEvent(Event):
    """The event at `index` in its document, with its salience from 0 to 1, and in words."""

    index: int
    score: float
    text: str

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"RankedEvent(lemma={self.lemma!r}, score={self.score:.2f}, text={self.text!r})"


@dataclass(frozen=True)
class Analysis:
    """`sentences` are the summary's. `events` has each lemma's best mention, the best first."""

    sentences: list[str]
    events: list[RankedEvent]
    document: Document = field(repr=False)

    @property
    def summary(self) -> str:
        """The sentences as one text."""
        return " ".join(self.sentences)

    def to_dict(self, events: int | None = None) -> dict[str, Any]:
        """A line of `newsmill summarise --json`, with at most that many events."""
        document = self.document
        return {
            "doc_id": document.doc_id,
            **{name: getattr(document, name) for name in ("title", "date", "metadata")},
            "summary": self.summary,
            "events": [_plain(document, event) for event in self.events[:events]],
        }

    def _repr_html_(self) -> str:
        lines = (f"<li>{as_text(event.text)}</li>" for event in self.events[:TOP_EVENTS])
        article = f"<details><summary>Article</summary>{document_html(self.document)}</details>"
        return boxed(f"<p>{as_text(self.summary)}</p><ol>{''.join(lines)}</ol>") + article


def rank_events(document: Document, scores: Iterable[tuple[int, float]]) -> list[RankedEvent]:
    """The first mention of each lemma among `scores`, which pair an event's index with a score."""
    words = Words(document)
    best: dict[str, tuple[int, float]] = {}
    for index, score in scores:
        best.setdefault(document.events[index].lemma, (index, score))
    brief = [phrase(words, document.events[index], brief=True) for index, _ in best.values()]
    ranked = []
    for place, (index, score) in enumerate(best.values()):
        event = document.events[index]
        text = phrase(words, event)
        if text in brief[: max(place, TOP_EVENTS)]:  # A noun need not repeat its verb's line.
            text = brief[place]
        known = {f.name: getattr(event, f.name) for f in fields(event)}
        ranked.append(RankedEvent(**known, index=index, score=score, text=text))
    return ranked


def _plain(document: Document, event: RankedEvent) -> dict[str, Any]:
    names = ("lemma", "text", "score", "frame", "negated", "modal", "confidence", "sentence")
    spans = {slot: getattr(event, slot) for slot in ("trigger", *SLOT_ROLES)}
    return {
        **{name: getattr(event, name) for name in names},
        **{slot: span and document.span_text(span) for slot, span in spans.items()},
        "arguments": [{"role": r, "text": document.span_text(s)} for r, s in roles_of(event)],
    }
