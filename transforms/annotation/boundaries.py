"""Where a sentence must, may and cannot begin. The parser decides only the doubtful places."""

import re
from collections.abc import Sequence

from transforms.annotation.abbreviations import EXCLAIMED, TITLES

BEGINS, DOUBTFUL, CONTINUES = 1, 0, -1  # spaCy's values for SENT_START.

# A longer run with no sure boundary, such as a flattened table, is cut to keep costs linear.
MAX_SENTENCE_TOKENS = 250

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r[^\S\r]*\r|\u2029")
_NOTE_MARK = re.compile(r"\[(?:\d{1,3}|\.\.\.|\u2026)\]")  # It closes the sentence before it.
_STOPS = ".?!\u2026"
_STRAIGHT = frozenset("'\"")
_OPENERS = frozenset(["`", "``", *"\u2018\u201c([\u00ab"])
_CLOSERS = frozenset(["''", *"\u2019\u201d)]\u00bb"])
_TITLES = frozenset(map(str.lower, TITLES))
# With a capital, these begin a sentence: they are no part of a name.
_STARTERS = re.compile(
    "The|A|An|This|That|These|Those|There|Here|He|She|It|They|We|You|His|Her|Its|Their|Our|My|Your"
    "|But|And|Or|Yet|So|If|When|While|After|Before|As|Although|Though|Because|Since|However|Then"
    "|Meanwhile|Now|In|On|At|For|With|By|From|To|Of|Some|Many|Most|Both|All|Each|One|Other|Others"
    "|Another|What|Why|How|Who|Where|Despite|During|According|Instead|Still|Also|Even|Not|No|Last"
)
_AFTER_A_TIME = re.compile(
    r"[A-Z]{1,4}|\w+day|Eastern|Central|Mountain|Pacific|Greenwich|[A-Z][a-z]{2,3}\.|January"
    "|February|March|April|May|June|July|August|September|October|November|December|Christmas|New"
)
_SPEAKER = r"(?:[^\s,\"\u201c\u201d]+ ){1,5}?(?:, (?:[^\s,]+ ){1,12}, )?"
_CALLS = re.compile(
    _SPEAKER + r"(?:(?:ask|demand|shout|yell|scream|exclaim|wonder|[ie]nquir|whisper|roar|bellow"
    r"|retort|jok|quipp?|tweet|plead|snapp?|bark|gasp|mus|chant)(?:e?s|ed)|(?:cr|repl|quer)ie[sd]) "
)
_SAYS = re.compile(
    _SPEAKER + r"(?:(?:said|says|wrote|writes|added|adds|recalled|recalls|called|responded) "
    r"(?:[.,]|(?:in|on|at|to|of|as|with|during|after|when|out|\w+ly|\w+day) )|told |tells )"
)


def sentence_starts(text: str, words: Sequence[str], starts: Sequence[int]) -> list[int]:
    """One of `BEGINS`, `DOUBTFUL` and `CONTINUES` for each token of `text`."""
    marks = [CONTINUES] * len(words)
    uncased = text.islower()
    quoted = dict.fromkeys(_STRAIGHT, False)
    first, stop, end = 0, None, 0  # The run's first token, a stop not yet judged, and an offset.
    note_end = 0
    for index, (word, start) in enumerate(zip(words, starts, strict=True)):
        if index == 0 or (start > end and _PARAGRAPH_BREAK.search(text, end, start)):
            marks[index], first, stop = BEGINS, index, None
            quoted = dict.fromkeys(_STRAIGHT, False)
        spaced, end = start > end or index == first, start + len(word)
        closes = word in _CLOSERS
        if stop is not None and word == "[" and (note := _NOTE_MARK.match(text, start)):
            note_end = note.end()
        closes |= start < note_end
        if word in _STRAIGHT:
            closes = _closes(spaced, text[end : end + 1], quoted[word])
            quoted[word] = not closes
        if stop is not None and not closes:
            if word[0] not in ",;:.?!" and (spaced or _may_be_glued(words, stop, index)):
                marks[index] = _after_a_stop(words, first, stop, index, uncased)
            first, stop = index if marks[index] == BEGINS else first, None
        if word[-1] in _STOPS:
            stop = index
        if index - first >= MAX_SENTENCE_TOKENS:
            first = _best_cut(words, marks, index)
            marks[first] = BEGINS
    return marks


def _closes(spaced: bool, following: str, is_open: bool) -> bool:
    """Whether a straight quote closes: by the side on which it has a space, or else by turn."""
    free = not following or following.isspace() or following in ",;:?!)"
    return free if spaced != free else is_open


def _may_be_glued(words: Sequence[str], stop: int, index: int) -> bool:
    """Whether a sentence could begin with no space before it, as in "on Monday.Police"."""
    opens = words[index] in _OPENERS or words[index] in _STRAIGHT
    following = words[min(index + opens, len(words) - 1)]
    address = following.lower() in ("com", "org", "net", "gov", "edu")
    letter = len(words[stop - 1]) == 1 and words[stop - 1].isalpha()
    return following[0].isupper() and not address and not letter


def _after_a_stop(words: Sequence[str], first: int, stop: int, index: int, uncased: bool) -> int:
    """The mark of token `index`. Only closing quotes and brackets lie between `stop` and it."""
    mark, before = words[stop], words[stop - 1] if stop > first else ""
    opens = words[index] in _OPENERS or words[index] in _STRAIGHT
    word = words[min(index + opens, len(words) - 1)]
    enclosed = index > stop + 1
    if mark.lower() in _TITLES and mark != "V." and not enclosed:
        return CONTINUES
    if word[0].islower() and word.islower():
        if mark == "." and uncased:
            return BEGINS
        return DOUBTFUL if uncased or (mark == "." and not enclosed) else CONTINUES
    if mark.endswith(("..", "\u2026")) or (mark == "." and before == "."):
        return DOUBTFUL
    starter = bool(_STARTERS.fullmatch(word))
    if mark == ".":
        if stop == first + 1 and before.isdigit():  # The number of a list's item.
            return DOUBTFUL
        aside = words[index] in ("(", "[") and not starter
        return BEGINS if word[0].isalpha() and not aside else _before_a_figure(before, word)
    if mark[-1] == ".":
        if enclosed or words[index] in ("(", "["):
            return BEGINS if starter and words[index - 1] not in (")", "]") else DOUBTFUL
        return _after_an_abbreviation(mark, before, word, stop - first)
    if before in EXCLAIMED and mark == "!" and not enclosed:
        return BEGINS if starter else CONTINUES
    if words[index] in ("(", "[") or not word[0].isupper():
        return DOUBTFUL
    if enclosed and not opens and not starter:
        return _after_a_quoted_question(words, index)
    return BEGINS if words[index - 1] not in (")", "]") else DOUBTFUL


def _before_a_figure(before: str, word: str) -> int:
    """A short word with a capital may be an abbreviation that the lists lack."""
    plain = len(before) > 4 or (len(before) > 2 and before.islower())
    return BEGINS if plain and not before[-1].isdigit() and word[0].isdigit() else DOUBTFUL


def _after_an_abbreviation(abbreviation: str, before: str, word: str, position: int) -> int:
    if not word[0].isalpha():
        return CONTINUES
    initial = len(abbreviation) == 2 and abbreviation.isupper()
    if _STARTERS.fullmatch(word):
        return DOUBTFUL if initial or position == 0 else BEGINS
    if abbreviation.lower() in ("a.m.", "p.m."):
        if _AFTER_A_TIME.fullmatch(word):
            return DOUBTFUL if word == "I" else CONTINUES
        return BEGINS if position > 3 else DOUBTFUL  # Not "At 5 p.m. Ruiz left".
    if initial:
        return CONTINUES if position == 0 or before[0].isupper() else DOUBTFUL
    if abbreviation.lower() in ("dr.", "st.", "ft.") and not abbreviation.islower():
        street = position > 1 and before[0].isupper() | before[0].isdigit()
        return DOUBTFUL if street else CONTINUES
    return CONTINUES if position == 0 else DOUBTFUL


def _after_a_quoted_question(words: Sequence[str], index: int) -> int:
    """The speaker belongs to the quotation: '"Was it locked?" Ruiz asked.'"""
    ahead = words[index : index + 24]
    clause = ahead[: ahead.index(".") + 1] if "." in ahead else ahead
    line = " ".join(clause) + " "
    found = _CALLS.match(line) or _SAYS.match(line)
    quotes_again = found and re.match(r"[,:]? ?[\"'\u2018\u201c] ", line[found.end() :].lstrip())
    return CONTINUES if found and not quotes_again else DOUBTFUL


def _best_cut(words: Sequence[str], marks: Sequence[int], last: int) -> int:
    """Where to end a run that is too long: in its second half, at the likeliest boundary."""
    return max(
        range(last, last - MAX_SENTENCE_TOKENS // 2, -1),
        key=lambda i: (marks[i] == DOUBTFUL, words[i - 1] == ";", words[i - 1] in (",", ":")),
    )
