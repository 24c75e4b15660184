"""Guesses the spacing of ECB+, which splits at every punctuation mark and keeps no offsets."""

import re
from collections.abc import Sequence

_CLOSING = re.compile(r"[.,;:!?%)\]\u201d\u2019/']|''|\.\.\.|n't|'(s|re|ve|ll|d|m|t)", re.I)
_OPENING = re.compile(r"[$\u00a3\u20ac#(\[\u201c\u2018`/]|``")
# Matched against the previous word, this word and the next two: this one is joined to the next.
_JOINED = re.compile(
    r"""
      \S*\d\ [.:]\ \d                     # 9.35, 1:30
    | \S*\d\ ,\ \d{3}\b                   # 2,000
    | [A-Za-z]\ \.\ [A-Za-z]\ \.          # U.S., p.m.
    | \S*\ \u2019\ (s|re|ve|ll|d|m|t)\b   # A clitic after a curly apostrophe.
    | (\S*\ )?\S*\w\ -\ \w                # Either side of a hyphen between two words.
    """,
    re.VERBOSE,
)


def detokenise(words: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """A sentence's text, and the span of each word in it."""
    text, spans = "", []
    quoted, joined = False, True
    padded = ["", *words]
    for index, word in enumerate(words):
        closes, opens = bool(_CLOSING.fullmatch(word)), bool(_OPENING.fullmatch(word))
        if word == '"':
            closes = quoted or index == len(words) - 1
            opens = quoted = not closes
        written = '"' if word in ("``", "''") else word
        text += written if joined or closes else f" {written}"
        spans.append((len(text) - len(written), len(text)))
        joined = opens or bool(_JOINED.match(" ".join(padded[index : index + 4])))
    return text, spans
