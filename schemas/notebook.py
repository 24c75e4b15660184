"""How a document shows itself in a notebook. All of its text is escaped."""

from html import escape
from typing import TYPE_CHECKING

from schemas.roles import roles_of

if TYPE_CHECKING:
    from schemas.records import Document, Event

# These classes keep MathJax from reading what lies between two dollar signs as a formula.
_BOX = (
    '<div class="tex2jax_ignore mathjax_ignore" '
    'style="max-width: 50em; max-height: 32em; overflow-y: auto; line-height: 1.7">{}</div>'
)


def boxed(markup: str) -> str:
    """Markup in a box of a readable size."""
    return _BOX.format(markup)


def as_text(text: str) -> str:
    """Text as markup. JupyterLab's MathJax cannot pair dollar signs that have elements around."""
    return escape(text).replace("$", "<span>$</span>")


def document_html(document: "Document") -> str:
    """The article with its events underlined, and its summary. An event's tooltip has its roles."""
    counts = f"EDUs: {len(document.edus)}, events: {len(document.events)}"
    title = f"<b>{as_text(document.title)}</b><br>" if document.title else ""
    pieces, offset = [], 0
    for event in document.events:
        start, word = document.token_starts[event.trigger.start], document.span_text(event.trigger)
        if start >= offset:
            marked = f"<b>{as_text(word)}</b>" if event.salient else as_text(word)
            pieces.append(as_text(document.text[offset:start]))
            pieces.append(f'<u title="{escape(_tooltip(document, event))}">{marked}</u>')
            offset = start + len(word)
    pieces.append(as_text(document.text[offset:]))
    summary = "".join(f"<li>{as_text(sentence.text)}</li>" for sentence in document.summary)
    return boxed(
        f"<p>{title}<code>{as_text(document.doc_id)}</code> {counts}</p>"
        f'<p style="white-space: pre-wrap">{"".join(pieces)}</p>'
        + (f"<ul>{summary}</ul>" if summary else "")
    )


def _tooltip(document: "Document", event: "Event") -> str:
    roles = [f"{role}: {document.span_text(span)}" for role, span in roles_of(event)]
    return "\n".join([f"{event.lemma}: {event.frame or 'no frame'}", *roles])
