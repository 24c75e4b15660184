"""One parsed sentence of an article, and what makes it unfit to stand in a summary."""

import functools
import re
from collections.abc import Iterable

from models.edusum.sentences import word_set
from schemas import Document, Span

SUBJECTS = frozenset(["nsubj", "nsubjpass", "csubj", "expl"])
REPORTING = word_set(
    "accuse add admit allege appear argue ask believe claim deny explain fear hear insist predict "
    "read recall report say seem state suggest suspect tell testify think tweet understand warn "
    "write"
)

_HELPERS = ("aux", "auxpass")
_OPENERS = word_set("But He It She The They This")
_FINITE = frozenset(["VBD", "VBP", "VBZ", "MD"])
_QUOTES = {"\u201c": '"', "\u201d": '"', '"': '"', "\u2018": "'", "\u2019": "'", "'": "'", "`": "'"}
_SPEAKERS = word_set("I We You My Our Your we you me my our your")
_STOP = re.compile(r"[.!][\"'\u201d\u2019)\]]*$")
_SIDE = (
    r"(?:far |second |third |top |bottom )?(?:from )?(?:left|right|cent(?:re|er)|above|below|inset)"
)
# An aside that points into a picture. The rest of its sentence may still tell the story.
_POINTER = re.compile(
    rf"\([^()]*\b(?:pictured|circled|file|stock|{_SIDE})\b[^()]*\)|\([LRC]\)"
    rf"|, (?:pictured\b[^,.]{{0,60}}|{_SIDE})(?:,|(?=\.?$))"
)
_FURNITURE = re.compile(
    r"\b(?:pictured|(?:is|are|be) (?:seen|shown)|(?:seen|shown) (?:here|above))\b"
    r"|\bposes? (?:for|with)\b|\bas (?:seen|shown) in\b|\b(?:tool|video|table) (?:above|below)\b"
    r"|\b(?:this|these|file|stock|above) (?:\w+ )?(?:photo|picture|image|map|graph|chart)"
    rf"|, {_SIDE} (?:and|with|in)\b|\bclick here\b|\bscroll down\b|https?://|\bwww\.|[|\u2022\u00bb]",
    re.I,
)
# Verbs whose simple present states a fact. With others, beside a time, it describes a picture.
_LASTING = REPORTING | word_set(
    "affect allow be begin call come contain continue cost describe end expect face feature feel "
    "follow happen have hope host include involve know live mean meet need offer open plan play "
    "promise remain replace require resume run set start suffer travel use want work"
)
_VISIBLE = word_set(
    "applaud arrive attend battle carry celebrate challenge chat embrace gather gesture greet head "
    "hold hug kiss lie lift photograph pose react score shake sit smile speak stand talk walk "
    "watch wave wear"
)
_MOMENT = re.compile(r"after|ahead|as|before|during|following|while|last|\w+(?<!to)day")
_LABEL_TOKENS = 8
_MAX_QUOTATION = 4  # Sentences. A mark that is still open then was never closed.
_MIN_UNSTOPPED = 11  # Tokens. A shorter line without a stop is a heading.


class Sentence:
    """A sentence's tree. Tokens are numbered from its start, and ranges' ends are exclusive."""

    def __init__(self, document: Document, span: Span, entities: dict[int, str]) -> None:
        assert document.tags and document.deps and document.heads
        own = slice(span.start, span.end)
        self.start, self.text = span.start, document.span_text(span)
        first = document.token_starts[span.start]
        self.tokens, self.tags = document.tokens[own], document.tags[own]
        self.deps = document.deps[own]
        self.words = [token.lower() for token in self.tokens]
        self.lemmas = [lemma.lower() for lemma in document.lemmas[own]]
        self.spaced = [document.text[at - 1 : at].isspace() for at in document.token_starts[own]]
        self.entities = [entities.get(token, "") for token in range(span.start, span.end)]
        self.dates = {t for t, label in enumerate(self.entities) if label in ("DATE", "TIME")}
        self.edu_starts = {edu.start - span.start for edu in document.edus}
        self.heads = [
            head - span.start if span.start <= head < span.end else token
            for token, head in enumerate(document.heads[own])
        ]
        self.children: list[list[int]] = [[] for _ in self.tokens]
        for token, head in enumerate(self.heads):
            self.children[head] += [token] * (token != head)
        self.roots = [token for token, head in enumerate(self.heads) if token == head]
        self.quoted, self.unpaired = self._quotations()
        self.pointers = self._pointers([at - first for at in document.token_starts[own]])
        self.topic = ""  # The last noun to be a subject before it: a pronoun's likeliest meaning.
        self.in_speech = False  # Whether an earlier sentence's quotation is still open.

    def content(self, tokens: Iterable[int]) -> frozenset[str]:
        """The lemmas of those tokens that carry meaning."""
        lemmas = (
            self.lemmas[t] for t in tokens if self.tags[t].startswith(("NN", "VB", "JJ", "CD"))
        )
        return frozenset(lemmas) - {"be", "do", "have", "say"}

    def is_word(self, token: int) -> bool:
        """Whether it is more than punctuation."""
        return any(map(str.isalnum, self.tokens[token]))

    def word(self, token: int) -> str:
        """In lower case, or nothing outside the sentence."""
        return self.words[token] if 0 <= token < len(self.words) else ""

    def dependents(self, token: int, labels: Iterable[str]) -> list[int]:
        """Its children with one of the labels."""
        return [child for child in self.children[token] if self.deps[child] in labels]

    @functools.cached_property
    def phrases(self) -> list[range]:
        """Each token's subtree from its first word to its last, with its quotation marks."""
        first, last = list(range(len(self.tokens))), list(range(len(self.tokens)))
        order = list(self.roots)
        for token in order:
            order += self.children[token]
        for token in reversed(order):
            if self.is_word(token) or self.children[token] or self.tags[token] in ("$", "NN"):
                head = self.heads[token]
                first[head], last[head] = (
                    min(first[head], first[token]),
                    max(last[head], last[token]),
                )
        return [self._with_marks(a, b + 1) for a, b in zip(first, last, strict=True)]

    def _with_marks(self, start: int, end: int) -> range:
        while start and self.word(start - 1) in _QUOTES and not self.spaced[start]:
            start -= 1
        while (self.word(end) in _QUOTES or self.word(end) == ")") and not self.spaced[end]:
            if self.word(end) == ")" and "(" not in self.words[start:end]:
                break
            end += 1
        return range(start, end)

    def is_clause(self, verb: int) -> bool:
        """Whether it has a subject and a tense."""
        helpers = self.dependents(verb, _HELPERS)
        tensed = any(self.tags[token] in _FINITE for token in (verb, *helpers))
        return tensed and bool(self.dependents(verb, SUBJECTS))

    def _quotations(self) -> tuple[set[int], dict[int, bool]]:
        """The tokens between paired quotation marks, and whether each mark without a pair opens."""
        marks = [token for token, word in enumerate(self.words) if word in _QUOTES]
        opens = {
            token: not token
            or self.words[token] in "\u201c\u2018`"
            or (
                (self.spaced[token] or self.words[token - 1] in "([")
                and not all(self.spaced[token + 1 : token + 2])
            )
            for token in marks
        }
        quoted, unpaired, pending = set[int](), {}, list[int]()
        for token, following in zip(marks, [*marks[1:], None], strict=False):
            kind = _QUOTES[self.words[token]]
            pairs = bool(pending) and _QUOTES[self.words[pending[-1]]] == kind
            possessive = kind == "'" and self.word(token - 1).endswith(("s", "in"))
            if opens[token]:
                pending.append(token)
            elif possessive and (not pairs or (following is not None and not opens[following])):
                continue
            elif pairs:
                quoted.update(range(pending.pop() + 1, token))
            else:
                unpaired[token] = False
        return quoted, unpaired | dict.fromkeys(pending, True)

    def _pointers(self, offsets: list[int]) -> set[int]:
        """The tokens of a bullet, of a caption's label, and of asides such as *(pictured left)*."""
        spans = [range(*found.span()) for found in _POINTER.finditer(self.text)]
        found = {token for token, at in enumerate(offsets) if any(at in span for span in spans)}
        if ":" in self.words[:_LABEL_TOKENS]:
            colon = self.words.index(":")
            if (
                colon == 1 or REPORTING.isdisjoint(self.lemmas[:colon])
            ) and colon not in self.quoted:
                found.update(range(colon + 1))
        return found | ({0} if self.words[0] == "*" else set())

    @functools.cached_property
    def verb(self) -> int | None:
        """The main clause's verb, unless the parse shows none."""
        tops = [*self.roots[:1], *(c for r in self.roots[:1] for c in self.children[r])]
        tops = tops if self.pointers.issuperset(self.roots) else tops[:1]
        clauses = [top for top in tops if top not in self.pointers and self.is_clause(top)]
        return clauses[0] if clauses and len(self.roots) == 1 else None

    @functools.cached_property
    def doubts(self) -> int:
        """The signs that it is a caption or a fragment, though it reads as prose."""
        return bool(self.pointers) + (not _STOP.search(self.text)) + (self.verb is None)

    def is_prose(self) -> bool:
        """False for a heading, a question, a fragment, speech with no speaker, two sentences run
        together, or the description of a picture.
        """
        own = [token for token in range(len(self.tokens)) if token not in self.pointers]
        words, stopped = [self.words[token] for token in own], bool(_STOP.search(self.text))
        if not own or self.in_speech or self.unpaired or self.quoted.issuperset(own[1:-2]):
            return False
        if "?" in words[-2:] or words.count("(") != words.count(")"):
            return False
        if _FURNITURE.search(_POINTER.sub("", self.text)):
            return False
        unquoted = [token for token in range(len(self.tokens)) if token not in self.quoted]
        if any(self.tokens[token] in _SPEAKERS or self._runs_on(token) for token in unquoted):
            return False
        if self.tokens[own[0]].islower() and not self.text.islower():
            return False
        if sum(self.tokens[token].islower() for token in own) < len(own) / 5:
            return False
        if not stopped and (len(own) < _MIN_UNSTOPPED or words[-1] == ":"):
            return False
        if self.verb is None:  # Then the parser is more often wrong than the writer.
            long = stopped and not self.pointers and len(own) >= _MIN_UNSTOPPED
            return long and any(map(self._may_be_main, own))
        return not self._describes(self.verb)

    def _may_be_main(self, token: int) -> bool:
        """Whether it is a past tense that no subordinate clause holds."""
        verb = self.heads[token] if self.deps[token] in _HELPERS else token
        return self.tags[token] == "VBD" and self.deps[verb] not in ("acl", "advcl", "relcl")

    def _runs_on(self, token: int) -> bool:
        """Whether a caption ends here without a stop, and the article goes on."""
        following = "".join(self.tokens[token + 1 : token + 2])
        if self.words[token] == ")" and token in self.pointers:
            return following.istitle()
        goes_on = following in _OPENERS and "".join(self.tokens[token + 2 : token + 3]).islower()
        return goes_on and (self.is_word(token) or self.words[token] == ")")

    def _describes(self, verb: int) -> bool:
        """Whether it tells of one moment in the simple present, as only a caption does."""
        helpers = self.dependents(verb, _HELPERS)
        passive = self.dependents(verb, ("auxpass",)) == helpers[:1]
        tense = self.tags[helpers[0] if helpers and passive else verb]
        if tense not in ("VBZ", "VBP") or self.lemmas[verb] in _LASTING:
            return False
        if self.lemmas[verb] in _VISIBLE or self.pointers:
            return True
        timed = self.start > 0 and any(map(_MOMENT.fullmatch, self.words)) and not helpers
        return bool(self.doubts or timed) and not self.dependents(verb, ("ccomp", "xcomp"))


def sentences(document: Document, tokens: int) -> list[Sentence]:
    """The sentences that begin among a document's first tokens."""
    entities = {
        t: found.label for found in document.entities for t in range(found.start, found.end)
    }
    found = [
        Sentence(document, span, entities) for span in document.sentences if span.start < tokens
    ]
    topic, speech = "", 0
    for sentence in found:
        bare = not (sentence.unpaired or sentence.quoted or _STOP.search(sentence.text))
        sentence.in_speech = speech > 0 and not bare  # A caption cuts a quotation short.
        if sentence.unpaired:
            speech = _MAX_QUOTATION * sentence.unpaired[max(sentence.unpaired)]
        else:
            speech = 0 if sentence.quoted or bare else speech - 1
        subjects = [] if sentence.verb is None else sentence.dependents(sentence.verb, SUBJECTS)
        names = [t for t in subjects if sentence.tags[t][:2] == "NN" and t not in sentence.quoted]
        sentence.topic = topic
        topic = sentence.lemmas[names[0]] if names else topic
    return found
