"""Cuts a document into the paragraphs, EDUs and pieces of text that the page marks up."""

import itertools
from typing import Any, NamedTuple

from schemas.records import Document, Event, Span
from transforms.report.predictions import Predicted

_ROLES = ("subject", "object", "time", "location")
_COLOURS = 8
_TOP_EVENTS = 5


class Piece(NamedTuple):
    """Tokens that no trigger or argument begins or ends within, and the space before them."""

    space: str
    text: str
    token: int
    event: int | None  # The event whose trigger begins here.


class Edu(NamedTuple):
    """`colour` is that of the first oracle group that holds it."""

    number: int
    space: str
    pieces: list[Piece]
    colour: int | None


def document_view(document: Document, predicted: Predicted) -> dict[str, Any]:
    """What the template shows. The text of the pieces and spaces is exactly the article's."""
    parents: list[list[int]] = [[] for _ in document.events]
    for index, event in enumerate(document.events):
        for child in event.children or []:
            parents[child].append(index)
    top: dict[str, int] = {}
    for index in sorted(predicted.scores, key=lambda index: (-predicted.scores[index], index)):
        top.setdefault(document.events[index].lemma, index)
    return {
        "document": document,
        "heading": document.title or document.text[:200],
        "paragraphs": _paragraphs(document),
        "events": [
            _event(document, event) | {"parents": parents[i], "score": predicted.scores.get(i)}
            for i, event in enumerate(document.events)
        ],
        "summary": [
            (sentence.text, group, number % _COLOURS)
            for number, (sentence, group) in enumerate(
                zip(document.summary, document.oracle_groups, strict=True)
            )
        ],
        "top_events": list(top.values())[:_TOP_EVENTS],
        "generated": predicted.summaries,
    }


def _event(document: Document, event: Event) -> dict[str, Any]:
    spans = {role: span for role in _ROLES if (span := getattr(event, role))}
    return {
        "trigger": document.span_text(event.trigger),
        **{name: getattr(event, name) for name in ("kind", "frame", "salient", "children")},
        "arguments": [[role, s.start, s.end, document.span_text(s)] for role, s in spans.items()],
    }


def _paragraphs(document: Document) -> list[list[Edu]]:
    spans = [getattr(event, slot) for event in document.events for slot in ("trigger", *_ROLES)]
    cuts = {edge for span in spans if span for edge in (span.start, span.end)}
    triggers = {event.trigger.start: index for index, event in enumerate(document.events)}
    groups = reversed(list(enumerate(document.oracle_groups)))
    colours = {edu: number % _COLOURS for number, group in groups for edu in group.edus}
    paragraphs: list[list[Edu]] = []
    offset = 0
    for number, edu in enumerate(document.edus):
        edges = [edu.start, *(i for i in range(edu.start + 1, edu.end) if i in cuts), edu.end]
        pieces = []
        for start, end in itertools.pairwise(edges):
            text, begins = document.span_text(Span(start, end)), document.token_starts[start]
            pieces.append(Piece(document.text[offset:begins], text, start, triggers.get(start)))
            offset = begins + len(text)
        space, pieces[0] = pieces[0].space, pieces[0]._replace(space="")
        if not paragraphs or space.count("\n") > 1:
            paragraphs.append([])
        paragraphs[-1].append(Edu(number, space, pieces, colours.get(number)))
    return paragraphs
