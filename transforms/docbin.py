"""Writes documents as spaCy's `DocBin`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from schemas.exports.trees import sentence_trees
from schemas.records import Document
from schemas.roles import roles_of
from transforms.support.lean_imports import hiding

with hiding("torch"):
    from spacy.tokens import Doc, DocBin, Span
    from spacy.util import get_words_and_spaces
    from spacy.vocab import Vocab

_ATTRIBUTES = ["LEMMA", "TAG", "HEAD", "DEP", "SENT_START", "ENT_IOB", "ENT_TYPE"]
_OF_DOCUMENT = ("doc_id", "corpus", "split", "title", "source", "date", "metadata")
_OF_EVENT = (
    *("lemma", "kind", "frame", "negated", "modal", "salient", "children"),
    *("confidence", "frame_confidence", "child_confidences"),
)


def write_docbin(documents: Iterable[Document], path: Path) -> None:
    """A `DocBin` is built in memory."""
    docs, vocab = DocBin(_ATTRIBUTES, store_user_data=True), Vocab()
    for document in documents:
        docs.add(_to_doc(document, vocab))
    docs.to_disk(path)


def _to_doc(document: Document, vocab: Vocab) -> Doc:
    """Its text is the article's, so it has spaCy's tokens of white space, which rows lack."""
    words, spaces = get_words_and_spaces(document.tokens, document.text)
    places = [place for place, word in enumerate(words) if not word.isspace()]

    def spread(values: Iterable[Any], blanks: Iterable[Any]) -> list[Any]:
        given = dict(zip(places, values, strict=True))
        return [given.get(place, blank) for place, blank in enumerate(blanks)]

    columns: dict[str, Any] = {"lemmas": spread(document.lemmas, words)}
    if document.tags:
        columns["tags"] = spread(document.tags, ["_SP"] * len(words))
    if arcs := sentence_trees(document):  # spaCy finds the sentences from the trees.
        neighbours = [1, *range(len(words) - 1)]
        columns["heads"] = spread((places[head] for head, _ in arcs), neighbours)
        columns["deps"] = spread((label for _, label in arcs), ["dep"] * len(words))
    else:
        starts = {0, *(places[sentence.start] for sentence in document.sentences[1:])}
        columns["sent_starts"] = [place in starts for place in range(len(words))]
    doc = Doc(vocab, words, spaces, **columns)

    def span(tokens: Any, label: str, event: int | str = "") -> Span:
        return Span(
            doc, places[tokens.start], places[tokens.end - 1] + 1, label, span_id=str(event)
        )

    events = list(enumerate(document.events))
    doc.set_ents([span(entity, entity.label) for entity in document.entities])
    doc.spans["edus"] = [span(edu, "EDU") for edu in document.edus]
    doc.spans["events"] = [span(event.trigger, event.frame or "Event", n) for n, event in events]
    doc.spans["arguments"] = [span(s, role, n) for n, e in events for role, s in roles_of(e)]
    doc.user_data = {name: getattr(document, name) for name in _OF_DOCUMENT} | {
        "summary": [sentence.text for sentence in document.summary],
        "events": [{name: getattr(event, name) for name in _OF_EVENT} for _, event in events],
    }
    return doc
