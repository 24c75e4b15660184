"""Where a sentence must, may and cannot begin. The parser decides only the doubtful places."""

import re
from collections.abc import Sequence

BEGINS, DOUBTFUL, CONTINUES = 1, 0, -1  # spaCy's values for SENT_START.

# A run with no boundary at all, such as a flattened table, is cut here to keep parsing linear.
MAX_SENTENCE_TOKENS = 2000

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r[^\S\r]*\r|\u2029")
_CLOSERS = frozenset(["'", '"', "''", "\u2019", "\u201d", ")", "]"])
_OPENERS = "'\"`\u2018\u201c(["
_ONLY_CLOSE = frozenset(["\u2019", "\u201d", ")", "]"])


def sentence_starts(text: str, words: Sequence[str], starts: Sequence[int]) -> list[int]:
    """One of `BEGINS`, `DOUBTFUL` and `CONTINUES` for each token of `text`."""
    marks = [BEGINS] * len(words)
    last_word, length = "", 0
    for index in range(1, len(words)):
        previous, word = words[index - 1], words[index]
        if previous not in _CLOSERS:
            last_word = previous
        gap = text[starts[index - 1] + len(previous) : starts[index]]
        length += 1
        if length >= MAX_SENTENCE_TOKENS or (len(gap) > 1 and _PARAGRAPH_BREAK.search(gap)):
            last_word, length = "", 0
        elif not gap or not last_word.endswith((".", "?", "!", "\u2026")):
            marks[index] = CONTINUES
        else:
            spaced = text[starts[index] + len(word) : starts[index] + len(word) + 1].isspace()
            marks[index] = _after_a_stop(last_word, previous, word, spaced)
            if marks[index] == BEGINS:
                length = 0
    return marks


def _after_a_stop(stop: str, previous: str, word: str, spaced: bool) -> int:
    if word in _ONLY_CLOSE or word[0] in ",;:.?!":
        return CONTINUES
    if spaced and word in _CLOSERS:  # Tokenised text: the quote may open or close.
        return DOUBTFUL
    if word[0].islower():
        return DOUBTFUL if previous == "." else CONTINUES
    ends_surely = stop == "." or (previous in ("?", "!") and word[0] not in "([")
    return BEGINS if ends_surely and (word[0].isupper() or word[0] in _OPENERS) else DOUBTFUL
