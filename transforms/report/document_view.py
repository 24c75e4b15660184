"""Cuts a document into the paragraphs, EDUs and pieces of text that the page marks up."""

import itertools
import json
from typing import Any, NamedTuple

from schemas.records import Document, Event, Span
from schemas.roles import SLOT_ROLES, roles_of
from transforms.report.predictions import Predicted

_SLOTS = {role: slot for slot, role in SLOT_ROLES.items()}
_ROLE_NAMES = _SLOTS | {
    "ARGM-ADJ": "adjective",
    "ARGM-ADV": "adverbial",
    "ARGM-CAU": "cause",
    "ARGM-COM": "companion",
    "ARGM-DIR": "direction",
    "ARGM-DIS": "connective",
    "ARGM-EXT": "extent",
    "ARGM-GOL": "goal",
    "ARGM-LVB": "light verb",
    "ARGM-MNR": "manner",
    "ARGM-MOD": "modal",
    "ARGM-NEG": "negation",
    "ARGM-PRD": "predicate",
    "ARGM-PRP": "purpose",
}
_FACTS = ("kind", "frame", "salient", "negated", "modal", "confidence", "frame_confidence")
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
    parents: list[list[tuple[int, float | None]]] = [[] for _ in document.events]
    for index, event in enumerate(document.events):
        for child, confidence in _children(event):
            parents[child].append((index, confidence))
    top: dict[str, int] = {}
    for index in sorted(predicted.scores, key=lambda index: (-predicted.scores[index], index)):
        top.setdefault(document.events[index].lemma, index)
    return {
        "document": document,
        "heading": document.title or document.text[:200],
        "metadata": _metadata(document),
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


def _metadata(document: Document) -> dict[str, str]:
    try:
        values = json.loads(document.metadata or "{}")
        return {
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in values.items()
            if value is not None
        }
    except RecursionError:
        return {"metadata": str(document.metadata)}


def _children(event: Event) -> list[tuple[int, float | None]]:
    return list(itertools.zip_longest(event.children or [], event.child_confidences or []))


def _event(document: Document, event: Event) -> dict[str, Any]:
    marks = [mark for mark in ("salient", "negated", "modal") if getattr(event, mark)]
    return {
        "trigger": document.span_text(event.trigger),
        "look": " ".join(["trigger", *marks]),
        **{name: getattr(event, name) for name in _FACTS},
        "children": _children(event),
        "arguments": [
            _role(role) | {"start": span.start, "end": span.end, "text": document.span_text(span)}
            for role, span in roles_of(event)
        ],
    }


def _role(role: str) -> dict[str, Any]:
    """A relative pronoun (`R-`) or a continuation (`C-`) looks like the role that it is part of."""
    whole = role.removeprefix("R-").removeprefix("C-")
    kind = "modifier" if whole.startswith("ARGM") else "numbered"
    name = _ROLE_NAMES.get(whole, "modifier" if kind == "modifier" else f"argument {whole[3:]}")
    return {"role": role, "name": name, "colour": _SLOTS.get(whole, kind)}


def _paragraphs(document: Document) -> list[list[Edu]]:
    spans = [span for e in document.events for _, span in [("V", e.trigger), *roles_of(e)]]
    cuts = {edge for span in spans for edge in (span.start, span.end)}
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
