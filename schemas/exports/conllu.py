"""Writes CoNLL-U with its usual ten columns. EDUs, names, events and roles go in the last."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from schemas.exports.trees import sentence_trees
from schemas.records import Document, Span
from schemas.roles import roles_of

_DOCUMENT_COMMENTS = ("corpus", "split", "title", "date", "source", "metadata")


def write_conllu(documents: Iterable[Document], path: Path) -> None:
    """Streams the documents into one file."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for document in documents:
            file.writelines(f"{line}\n" for line in _lines(document))


def _lines(document: Document) -> Iterator[str]:
    yield f"# newdoc id = {_one_line(document.doc_id)}"
    comments = {name: getattr(document, name) for name in _DOCUMENT_COMMENTS}
    comments |= {f"summary_{n}": sentence.text for n, sentence in enumerate(document.summary, 1)}
    yield from (f"# {name} = {_one_line(value)}" for name, value in comments.items() if value)
    arcs, notes = sentence_trees(document), _notes(document)
    for number, sentence in enumerate(document.sentences, 1):
        if number == 1 or _space_after(document, sentence.start - 1).count("\n") > 1:
            yield "# newpar"
        yield f"# sent_id = {quote(document.doc_id, safe='')}-{number}"
        yield f"# text = {_one_line(document.span_text(sentence))}"
        for token in range(sentence.start, sentence.end):
            head, label = "_", "_"
            if arcs:
                governor, label = arcs[token]
                head = str(governor - sentence.start + 1)
                head, label = ("0", "root") if governor == token else (head, label)
            form, lemma = _one_line(document.tokens[token]), _one_line(document.lemmas[token])
            tag = document.tags[token] if document.tags else "_"
            columns = [form, lemma, "_", tag, "_", head, label, "_", "|".join(notes[token])]
            yield "\t".join([str(token - sentence.start + 1), *columns])
        yield ""


def _notes(document: Document) -> list[list[str]]:
    """Each token's items of MISC."""
    notes: list[list[str]] = [[] for _ in document.tokens]
    for number, edu in enumerate(document.edus):
        for token in range(edu.start, edu.end):
            notes[token].append(f"EDU={number}")
    for entity in document.entities:
        for token in range(entity.start, entity.end):
            notes[token].append(f"NER={'B' if token == entity.start else 'I'}-{entity.label}")
    for number, event in enumerate(document.events):
        sentence = document.sentences[event.sentence]
        spans = [("V", event.trigger), *roles_of(event)]
        items = {
            "Event": number,
            "Roles": ",".join(f"{role}:{_ids(s.start, s.end, sentence)}" for role, s in spans),
            "Frame": event.frame,
            "Negated": "Yes" if event.negated else None,
            "Modal": event.modal and quote(event.modal),
            "Confidence": event.confidence,
            "Children": ",".join(map(str, event.children or [])) or None,
            "Salient": None if event.salient is None else ("Yes" if event.salient else "No"),
        }
        notes[event.trigger.start] += [f"{k}={v}" for k, v in items.items() if v is not None]
    for token in range(len(notes) - 1):
        if not _space_after(document, token):
            notes[token].append("SpaceAfter=No")
    return notes


def _ids(start: int, end: int, sentence: Span) -> str:
    """The first and the last token of a span, numbered as in the first column."""
    return f"{start - sentence.start + 1}-{end - sentence.start}"


def _space_after(document: Document, token: int) -> str:
    end = document.token_starts[token] + len(document.tokens[token])
    return document.text[end : document.token_starts[token + 1]]


def _one_line(text: str) -> str:
    return " ".join(text.split()) or "_"
