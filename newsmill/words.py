"""Stretches of a parsed document, trimmed and joined for reading."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from schemas import Document, Event
from schemas.roles import roles_of

Word = int | str  # A token of the document, or a word that the document lacks.
Roles = list[tuple[str, range]]

CONDITIONS = ("if", "unless", "whether")
_MOST_TOKENS = 16
_ASIDES = ("appos", "relcl", "acl", "advcl", "parataxis")
_BEYOND_A_NOUN = ("relcl", "appos", "advcl", "parataxis", "cc", "conj", "preconj", "mark")
_BREAKS = frozenset(",.;:!?()[]-\u2013\u2014") | {"--"}
_JOINTS = frozenset(",:-\u2013\u2014") | {"--"}
_QUOTES = frozenset('"\u201c\u201d')
_CLITIC = re.compile(r"(n['\u2019]t|['\u2019](s|d|ll|re|ve|m))$", re.IGNORECASE)


def spans_by_role(event: Event) -> Roles:
    """Each role with its tokens, in text order."""
    return [(role, range(span.start, span.end)) for role, span in roles_of(event)]


class Words:
    """A document's tokens with their parse."""

    def __init__(self, document: Document) -> None:
        assert document.tags and document.deps and document.heads
        self.document, self.tokens = document, document.tokens
        self.tags, self.deps, self.heads = document.tags, document.deps, document.heads
        self.roles = {event.trigger.start: spans_by_role(event) for event in document.events}
        self._places = {e.end - 1 for e in document.entities if e.label == "GPE"}
        self._openers = {sentence.start for sentence in document.sentences}
        self._children: dict[int, list[int]] = defaultdict(list)
        for token, head in enumerate(self.heads):
            if head != token:
                self._children[head].append(token)

    def children(self, token: int, *labels: str) -> list[int]:
        """Its dependents that have one of the labels."""
        return [child for child in self._children[token] if self.deps[child] in labels]

    def subtree(self, token: int, without: Sequence[str] = ()) -> list[int]:
        """It and all below it, but for its own dependents that have one of the labels."""
        found, waiting = {token}, [c for c in self._children[token] if self.deps[c] not in without]
        while waiting:
            if (below := waiting.pop()) not in found:
                found.add(below)
                waiting += self._children[below]
        return sorted(found)

    def stretch(self, token: int) -> range:
        """From the first token below it to the last."""
        below = self.subtree(token)
        return range(below[0], below[-1] + 1)

    def noun_phrase(self, noun: int, conjoined: bool = False) -> list[int]:
        """A noun with its modifiers, and if `conjoined` with the nouns after *and*."""
        return self.subtree(noun, _BEYOND_A_NOUN[: 4 if conjoined else None])

    def trimmed(self, tokens: Iterable[int], keep: int = -1) -> list[Word]:
        """Without asides and loose punctuation. If long, cut short, though not before `keep`."""
        given = set(tokens)
        for token in sorted(given):
            if self._is_aside(token) and self.heads[token] in given:
                aside = self.subtree(token)
                if keep not in aside and _BREAKS & {*self.tokens[aside[0] - 1 : aside[0] + 1]}:
                    given.difference_update(aside)
        words = {t for t in given if self.tokens[t] not in _BREAKS and not self._is_quote(t)}
        kept = [
            token
            for token in sorted(given)
            if token in words or (self.tokens[token] in _JOINTS and {token - 1, token + 1} <= words)
        ]
        most = max(_MOST_TOKENS, sum(token <= keep for token in kept))
        if len(kept) <= most + 2:
            return [*kept]
        while most > 1 and kept[most - 1] != keep and not self._may_end(kept[most - 1]):
            most -= 1
        return [*kept[:most], "…"]

    def line(self, words: Iterable[Word]) -> str:
        """Spaced as in the article, with a capital at the start and nowhere else by accident."""
        text, starts = "", self.document.token_starts
        previous: Word = ""
        for word in words:
            form, joined = self._form(word), False
            if isinstance(word, int) and previous == word - 1:
                joined = starts[word] == starts[word - 1] + len(self.tokens[word - 1])
            text += form if joined or not text or word == "," or _CLITIC.match(form) else f" {form}"
            previous = word
        return text[:1].upper() + text[1:] if text[1:2].islower() or text[1:2] == " " else text

    def _is_aside(self, token: int) -> bool:
        """Neither a condition nor the state in *Golden, Colorado* is one."""
        marks = {self.tokens[mark].lower() for mark in self.children(token, "mark")}
        place = {token, self.heads[token]} <= self._places
        return self.deps[token] in _ASIDES and marks.isdisjoint(CONDITIONS) and not place

    def _may_end(self, token: int) -> bool:
        modifier = self.deps[token] in ("amod", "compound", "nummod", "poss", "aux", "auxpass")
        modifier = modifier or self.tags[token + 1] == "HYPH"
        return not modifier and self.tags[token].startswith(("NN", "VB", "CD", "PRP", "JJ"))

    def _form(self, word: Word) -> str:
        if isinstance(word, str):
            return word
        form = self.tokens[word]
        opens = word in self._openers or self._is_quote(word - 1)
        common = (form == "A" or form[1:].islower()) and not self.tags[word].startswith("NNP")
        return form.lower() if opens and common and self.tags[word] != "JJ" else form

    def _is_quote(self, token: int) -> bool:
        return self.tokens[token] in _QUOTES or self.tags[token] in ("``", "''")
