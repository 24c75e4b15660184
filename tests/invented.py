"""Rows written out in full, for tests that must not depend on what a tagger makes of a text."""

import itertools
import re

from schemas import Argument, Document, Event, Span, SummarySentence
from schemas.roles import SLOT_ROLES
from transforms.labelling.labels import label_document

_TOKEN = re.compile(r"\w+|\S")


def event(trigger, lemma=None, roles=None, **fields):
    """`trigger` and the roles' values are words of the text. Other fields are `Event`'s."""
    return trigger, lemma or trigger.lower(), roles, fields


def invent(text, *events, doc_id="invented", summary=(), **fields):
    """A full stop ends a sentence, and a comma an EDU. Give the events in text order."""
    tokens = _TOKEN.findall(text)
    sentences, edus = _cut_after(tokens, "."), _cut_after(tokens, ".,")
    built = []
    for trigger, lemma, roles, given in events:
        span = _find(tokens, trigger, built[-1].trigger.end if built else 0)
        sentence, edu = (sum(s.end <= span.start for s in spans) for spans in (sentences, edus))
        found = {r: _find(tokens, w, sentences[sentence].start) for r, w in (roles or {}).items()}
        arguments = [Argument(role, s.start, s.end) for role, s in found.items()]
        children = given.get("children", [])
        usual = {"kind": "verbal", "frame": None, "salient": None, "named_argument": False}
        usual |= {"sentence_location": 0, "trigger_frequency": 1, "argument_frequency": 0}
        usual |= {"arguments": arguments, "negated": "ARGM-NEG" in found}
        usual |= {slot: found.get(role) for slot, role in SLOT_ROLES.items()}
        places = {"trigger": span, "lemma": lemma, "sentence": sentence, "edu": edu}
        built.append(
            Event(**places, parent_score=len(children), **usual | {"children": []} | given)
        )
    row = {"corpus": "other", "split": "test", "title": None, "entities": []}
    row |= {"oracle_groups": [], "oracle_sentences": [], "event_oracle_sentences": []}
    document = Document(
        doc_id=doc_id,
        text=text,
        tokens=tokens,
        lemmas=[token.lower() for token in tokens],
        token_starts=[match.start() for match in _TOKEN.finditer(text)],
        sentences=sentences,
        edus=edus,
        events=built,
        summary=[SummarySentence(s, _TOKEN.findall(s), _TOKEN.findall(s.lower())) for s in summary],
        **row | fields,
    )
    return label_document(document)


def parsed(analysis, *events, **fields):
    """One sentence from `word/TAG/dependency/head` items. A head is the first such word."""
    words, tags, deps, heads = zip(*(item.split("/") for item in analysis.split()), strict=True)
    text = re.sub(r" ([,.])", r"\1", " ".join(words))
    syntax = {"tags": list(tags), "deps": list(deps), "heads": list(map(words.index, heads))}
    return invent(text, *events, **syntax, **fields)


def _cut_after(tokens, marks):
    ends = {at + 1 for at, token in enumerate(tokens) if token in marks} | {0, len(tokens)}
    return [Span(*edges) for edges in itertools.pairwise(sorted(ends))]


def _find(tokens, phrase, start):
    words = _TOKEN.findall(phrase)
    at = next(i for i in range(start, len(tokens)) if tokens[i : i + len(words)] == words)
    return Span(at, at + len(words))
