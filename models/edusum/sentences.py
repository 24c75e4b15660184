"""Turns EDUs, or fusion's lower-cased words, back into sentences fit to read."""

import re
from collections.abc import Sequence

from models.edusum.summary import Edu
from models.edusum.vocabulary import Vocabulary

_JOINS_LEFT = re.compile(
    r"[.,;:!?%)\]\u201d/-]|\.{2,}|n['\u2019]t|['\u2019](s|re|ve|d|ll|m)?", re.I
)
_JOINS_RIGHT = re.compile(r"[(\[$£€#\u201c\u2018/-]")
_LOOSE_START = re.compile(r"^[\s,;:!?\u2013\u2014]+|^[.-]+(?!\d)\s*")
_LOOSE_END = re.compile(r"[\s,;:\u2013\u2014-]+$")
_ENDED = re.compile(r"[.!?][\"'\u201d\u2019)]*$")


def word_set(words: str) -> frozenset[str]:
    """The words of a text, for lists of them that read as one."""
    return frozenset(words.split())


def joined(group: Sequence[Edu]) -> str:
    """A group's EDUs as they stand, as one sentence."""
    return tidied(" ".join("".join(edu).strip() for edu in group))


def detokenised(words: Sequence[str], group: Sequence[Edu], vocabulary: Vocabulary) -> str:
    """A word that the group has takes its case from there, and a copied run its spacing too."""
    tokens = [token for edu in group for token in edu]
    opens = [position == 0 for edu in group for position in range(len(edu))]
    lowered = [token.strip().lower() for token in tokens]
    text, place, previous, quoted = "", None, "", False
    for word in words:
        follows = place is not None and lowered[place + 1 : place + 2] == [word]
        if place is not None and follows:
            place += 1
        else:
            place = lowered.index(word) if word in lowered else None
        form = usual = vocabulary.forms[vocabulary.id(word)]
        if place is not None:
            first = opens[place] or not lowered[place - 1][-1].isalnum()
            name_follows = "".join(tokens[place + 1 : place + 2]).istitle()
            if not (first and usual.islower() and tokens[place].istitle() and not name_follows):
                form = tokens[place].strip()
        if place is not None and follows and not opens[place]:
            spaced = tokens[place].startswith(" ")
        else:
            closes = _JOINS_LEFT.fullmatch(word) or (word == '"' and quoted)
            spaced = not (
                closes or _JOINS_RIGHT.fullmatch(previous) or (previous == '"' and quoted)
            )
        text += f" {form}" if spaced else form
        previous, quoted = word, quoted != (word == '"')
    return tidied(text)


def tidied(text: str) -> str:
    """Drops marks that have lost their partner, and gives a capital and a full stop."""
    if text.count('"') % 2:
        text = text.replace('"', "")
    for left, right in ("()", "[]", "\u201c\u201d"):
        if text.count(left) != text.count(right):
            text = text.replace(left, " ").replace(right, " ")
    text = re.sub(r" (?=[,.;:!?](?:\s|$))", "", " ".join(text.split()))
    text = _LOOSE_END.sub("", _LOOSE_START.sub("", text))
    text = re.sub(r"[,;:]+(\"?)\.?$", r".\1", text)
    text = re.sub(
        r"^(\W*)(\w+)", lambda m: m[1] + (m[2].capitalize() if m[2].islower() else m[2]), text
    )
    return text if not text or _ENDED.search(text) else f"{text}."
