"""Tells the bare headline of another story from a heading, a list's item or a question.

CNN's stories keep the text of such links as lines of their own, with nothing to mark them. No one
sign settles it, so each adds to a score. A link can be understood without the story and interrupts
it. A heading is short, and brings in what follows. A writer's question leans on its neighbours.
"""

import functools
import math
import re
from collections import Counter

from transforms.cleaning.furniture import is_furniture

LABEL = re.compile(r"[A-Z][\w .'-]{0,30}: ")

# What each sign adds to the log-odds of a link: a logistic regression on 2,500 model-labelled
# lines. `Headlines` says what the signs are.
_WEIGHTS: dict[str, float] = {
    "statement": -0.8,
    "words": 0.6,
    "explains": 1.7,
    "has a verb": 0.4,
    "early": 1.2,
    "interrupts": 0.7,
    "story has short headings": -1.6,
    "words past eleven": -0.6,
    "label": 0.9,
    "story labels its sections": -2.6,
    "opens like other lines": -0.9,
    "is a quotation": -2.0,
    "refers back": -0.5,
    "articles": -0.7,
    "punctuated": -0.8,
    "mostly capitals": -0.4,
    "first": -0.4,
    "last": 2.7,
    "heads nothing": 2.0,
    "below a link": -2.5,
    "before a speaker": -1.1,
    "story has links": 0.7,
    "story's length": -0.6,
    "words the story lacks": 0.6,
    "words it brings in": -0.9,
    "words left behind": 0.5,
    "names": 0.2,
    "names the subject": 0.8,
    "question": 0.3,
    "short question": -0.4,
    "question refers back": -0.7,
    "asks the reader": -1.4,
    "answered": -0.7,
    "before a quotation": 0.7,
    "other questions": -1.2,
}
_COMPANY = 2.4  # What the story's other lines add, if all are links, or take away.
_SURE = 1.6  # Losing a heading is worse than keeping a link.

_MAX_RUN = 6  # More lines in a row with no full stop are a list.
_FULL_STOP = re.compile(r"(?:(?<![A-Z]\.[A-Z])(?<!\.\.)\.|[:;,])[\"'\u2019\u201d) ]*$")
_WORD = re.compile(r"[a-z]{4,}")
_COMMON = frozenset(
    {"about", "after", "could", "does", "from", "have", "into", "more", "over", "says", "than"}
    | {"that", "their", "this", "what", "when", "where", "will", "with", "would", "your"}
)
_CAPITALISED = re.compile(r"[A-Z]\w+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
# What sentences, items of lists and addresses have, and headlines go without.
_NO_HEADLINE = re.compile(
    r"^(?:[^A-Z\d'\"]|\d{1,3}[.):]|No\. |Wh[a-z]+:|\".*\"$)"
    r"|^(?:And|But|So|Or|If|It|I|We|This|That|As for|Maybe|Here)\b|^CNN: .*\?"
    r"|(?:[!)]|\.\.\.)\W*$|[|\u2022#]| v |[a-z]{3}\.[\"']? [A-Z]|\d\. [A-Z]"
    r"|\.com|http|www|\d{3}[ -]\d{3}|\d:\d|\(\d|, (?:[A-Z][^,]+, [A-Z]|near|\d+ [A-Z]|left,|right,)"
    r"|\b(?:said(?! about)|told|pictured|on [A-Z][a-z]+day|[Ll]ast week|yesterday|question is)\b"
    r"|\b(?:is|was): |; .*\?$"
)
_NARRATES = re.compile(
    r"(?<!says )\b(?:was|were|had|been|is about|[a-z]{2,}ed (?:an?|the|that|his|her))\b"
    r"|^The .*\b(?:is|are|has|have|that)\b"
)
_REFERS_BACK = re.compile(
    r"(?i)\b(?:it|that|this|these|he|she|they|him|his|her|them|their|I|we|there|question|ever)\b"
)
_DOUBTFUL = re.compile(r"^(?:The|An?|From|In|On|For)\b|\b(?:I|you|your)\b|\(| --? |[\d$]$")
_QUOTED = re.compile(r"(?<!\w)'.*'")
_EXPLAINS = re.compile(r"(?:^|: )(?:How|Why|What|When|Who|Meet|Inside|Five|Ten|\d+) ")
_VERB = re.compile(r" (?:[a-z]+(?:[^su' ]s|ed)|to) ")
_SMALL_WORD = re.compile(r"\b(?:the|an?|and)\b")
_PUNCTUATED = re.compile(r"[(;\",]| -- |\.\.\.|\? ")
_GOES_ON = re.compile(r"[\"\u201c]|(?:But|He|She|They|However|That|It|And)\b")
_ANSWERS = re.compile(r"\"?(?:Yes|No|Not|Well|Because|Probably|Perhaps|Maybe|I|It|That|There)\b")


def ends_as_prose(line: str) -> bool:
    """Whether it ends with a full stop, or as if more were to follow."""
    return bool(_FULL_STOP.search(line[-8:]))


def reads_as_a_headline(text: str) -> bool:
    """Whether its wording alone makes it likely to be one."""
    return _could_be_one(text) and not _asks(text) and not _DOUBTFUL.search(text)


class Headlines:
    """Judges a story's lines that do not end as prose. `others` are known to be links."""

    def __init__(self, lines: list[str], others: set[int]) -> None:
        self._lines = lines
        self._others = others
        rest = [number for number, line in enumerate(lines) if line and number not in others]
        self._bare = {number for number in rest if _is_bare(lines[number])}
        self._prose = [number for number in rest if number not in self._bare]

    def __contains__(self, number: int) -> bool:
        return number in self._bare and self._scores.get(number, 0) > _SURE

    @functools.cached_property
    def _scores(self) -> dict[int, float]:
        """A story tends to have either headings or links, so each line's score sways the others."""
        own = {
            number: sum(_WEIGHTS[sign] * value for sign, value in self._signs(number).items())
            for number in self._bare
            if self._may_go(number)
        }
        votes = {number: math.tanh(own[number] / 2) for number in own.keys() & self._heading_like}
        total = sum(votes.values())
        return {
            number: score
            + _COMPANY * (total - votes.get(number, 0)) / (len(votes) + (number not in votes))
            for number, score in own.items()
        }

    def _may_go(self, number: int) -> bool:
        """Whether it could be a headline, stands in prose, and is in no list of the story's own."""
        text = self._lines[number]
        if len(self._prose) < 5 or number < self._prose[0] or not _could_be_one(text):
            return False
        above, below = self._run(number, -1), self._run(number, 1)
        before = self._lines[min([number, *above]) - 1]
        if before.endswith(":"):
            return is_furniture(before)
        if _asks(text) and not (above or below or LABEL.match(text) or _NAME.search(text)):
            return False  # The writer's own question, such as "Was it worth the price?"
        items = above + (below if number > self._last else below[1:])
        return len(above) + len(below) < _MAX_RUN and all(self._size(item) > 2 for item in items)

    def _signs(self, number: int) -> dict[str, float]:
        text = self._lines[number]
        form = self._as_a_question(number) if _asks(text) else self._as_a_statement(number)
        return form | self._wording(text) | self._place(number) | self._topic(number)

    def _as_a_statement(self, number: int) -> dict[str, float]:
        text, size = self._lines[number], self._size(number)
        heading_like = number in self._heading_like
        short = self._kinds["short"] - (heading_like and size < 6)
        return {
            "statement": 1,
            "words": min(size, 9) - 6,
            "explains": bool(_EXPLAINS.search(text)),
            "has a verb": bool(_VERB.search(text)),
            "early": number < 5,
            "interrupts": bool(_GOES_ON.match(self._after(number))),
            "story has short headings": short / (len(self._heading_like) + (not heading_like)),
        }

    def _as_a_question(self, number: int) -> dict[str, float]:
        text, after = self._lines[number], self._after(number)
        return {
            "question": 1,
            "short question": self._size(number) < 6,
            "question refers back": bool(_REFERS_BACK.search(text)),
            "asks the reader": "you" in text.lower(),
            "answered": 0 < len(after) < 70 or bool(_ANSWERS.match(after)),
            "before a quotation": after.startswith('"'),
            "other questions": min(3, self._kinds["question"] - (number in self._heading_like)),
        }

    def _wording(self, text: str) -> dict[str, float]:
        words, label = text.split(), bool(LABEL.match(text))
        return {
            "words past eleven": max(0, len(words) - 11),
            "label": label,
            "story labels its sections": label
            and self._kinds["label"] > max(2, 0.7 * len(self._heading_like)),
            "opens like other lines": min(2, self._openings[_opening(text)] - 1),
            "is a quotation": text[0] == text[-1] == "'",
            "refers back": bool(_REFERS_BACK.search(_QUOTED.sub("", text))),
            "articles": min(2, len(_SMALL_WORD.findall(text))),
            "punctuated": bool(_PUNCTUATED.search(text)),
            "mostly capitals": sum(word[0].isupper() for word in words) > 0.6 * len(words),
        }

    def _place(self, number: int) -> dict[str, float]:
        last = number > self._last
        heads = number in self._heading_like
        return {
            "first": number < 2,
            "last": last,
            "heads nothing": not last and not heads,
            "below a link": heads and (number - 1 in self._bare or number - 1 in self._others),
            "before a speaker": bool(LABEL.match(self._after(number))),
            "story has links": bool(self._others) or self._kinds["last"] > last,
            "story's length": math.log(min(len(self._prose), 100) / 25),
        }

    def _topic(self, number: int) -> dict[str, float]:
        text = self._lines[number]
        words, capitalised = set(_stems(text)), set(_CAPITALISED.findall(text))
        section = set(_stems(" ".join(line[:600] for line in self._lines[number + 1 : number + 5])))
        used = {word: self._first_use[word] for word in words if word in self._first_use}
        return {
            "words the story lacks": min(3, len(words) - len(used)),
            "words it brings in": min(2, sum(used[word] > number for word in section & set(used))),
            "words left behind": min(2, sum(used[word] < number for word in set(used) - section)),
            "names": bool(_NAME.search(text)),
            "names the subject": bool(capitalised & self._subject),
        }

    def _size(self, number: int) -> int:
        return self._lines[number].count(" ") + 1

    def _after(self, number: int) -> str:
        """The next line, if it is prose."""
        prose = number + 1 not in self._bare and number + 1 not in self._others
        return "".join(self._lines[number + 1 : number + 2]) if prose else ""

    def _run(self, number: int, step: int) -> list[int]:
        """The bare lines next to it on one side, nearest first."""
        run = []
        for other in range(number + step, number + step * 2 * _MAX_RUN, step):
            if other in self._bare:
                run.append(other)
            elif other not in self._others:
                break
        return run

    @functools.cached_property
    def _last(self) -> int:
        """The last line of prose, before any credits."""
        return next((n for n in reversed(self._prose) if not is_furniture(self._lines[n])), 0)

    @functools.cached_property
    def _heading_like(self) -> set[int]:
        """The bare lines that stand above prose."""
        return {number for number in self._bare if number < self._last and self._after(number)}

    @functools.cached_property
    def _kinds(self) -> Counter[str]:
        """How many lines end the story, and how many above prose are of each kind."""
        kinds = Counter(last=sum(number > self._last for number in self._bare))
        for number in self._heading_like:
            asks = _asks(self._lines[number])
            kinds["question"] += asks
            kinds["short"] += not asks and self._size(number) < 6
            kinds["label"] += bool(LABEL.match(self._lines[number]))
        return kinds

    @functools.cached_property
    def _openings(self) -> Counter[str]:
        return Counter(_opening(self._lines[number]) for number in self._bare)

    @functools.cached_property
    def _subject(self) -> set[str]:
        """The names in the first two paragraphs."""
        opening = _CAPITALISED.findall(" ".join(self._lines[n] for n in self._prose[:2]))
        return set(opening) & set(_NAME.findall(" ".join(self._lines[n] for n in self._prose)))

    @functools.cached_property
    def _first_use(self) -> dict[str, int]:
        return {word: n for n in reversed(self._prose) for word in _stems(self._lines[n])}


def _is_bare(line: str) -> bool:
    if len(line) >= 200 or ends_as_prose(line) or line.endswith(('?"', '!"')):
        return False
    return not is_furniture(line)


def _could_be_one(text: str) -> bool:
    words = text.split()
    if not 4 <= len(words) <= 15 or not any(map(str.islower, words)) or text.count('"') % 2:
        return False
    framed = LABEL.match(text) or _EXPLAINS.match(text) or _asks(text)
    return not _NO_HEADLINE.search(text) and bool(framed or not _NARRATES.search(text))


def _asks(line: str) -> bool:
    return line.rstrip("'").endswith("?")


def _opening(line: str) -> str:
    """The first two words, or the last two of a label, which a series has in common."""
    start, colon, _ = line.partition(":")
    words = start.lower().split()
    return re.sub(r"\d", "", " ".join(words[-2:] if colon else words[:2]))


def _stems(text: str) -> list[str]:
    return [word[:5] for word in _WORD.findall(text.lower()) if word not in _COMMON]
