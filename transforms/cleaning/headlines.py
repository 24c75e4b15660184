"""Tells the bare headline of another story from a heading, a list's item or a question.

CNN's stories keep the text of such links as lines of their own, with nothing to mark them. No one
sign settles it, so each adds to a score. A link can be understood without the story and interrupts
it. A heading is short, and brings in what follows. A writer's question leans on its neighbours.
"""

import functools
import math
import re
from collections import Counter
from collections.abc import Iterable

from transforms.cleaning.furniture import is_furniture
from transforms.cleaning.wording import (
    LABEL,
    NAME,
    asks,
    could_be_a_headline,
    ends_as_prose,
    wording_signs,
)

# What each sign adds to the log-odds of a link: a logistic regression on 5,500 model-labelled
# lines. `wording_signs` and `Headlines` say what the signs are.
_WEIGHTS: dict[str, float] = {
    "words": 0.38,
    "words past eleven": -1.25,
    "explains": 1.51,
    "has a verb": 0.57,
    "addresses the reader": 0.43,
    "question": 1.78,
    "question refers back": -1.24,
    "offers something": 1.63,
    "is a quotation": -1.87,
    "all in capitals": -2.56,
    "names": 0.70,
    "possessive": 0.66,
    "number": 0.54,
    "first": -1.76,
    "lines above": -0.68,
    "last": 2.15,
    "below a link": -1.96,
    "above a heading": 1.21,
    "interrupts": 1.12,
    "answered": -0.98,
    "story's length": 0.18,
    "story has links": 0.77,
    "headings": -0.70,
    "short headings": -2.22,
    "tiny headings": -1.45,
    "other questions": -1.49,
    "story labels its sections": -1.83,
    "opens like other lines": -2.08,
    "words with a topic": 0.25,
    "words the story lacks": 0.80,
    "words it brings in": -1.07,
    "words left behind": 0.62,
    "words of the lead": 1.51,
    "words its neighbours share": 0.28,
    "label the story lacks": 0.91,
    "opens with a name": 0.71,
}
_COMPANY = 2.1  # What the story's other lines add, if all are links, or take away.
_SURE = 2.0  # Losing a heading is worse than keeping a link.

_MAX_RUN = 6  # More lines in a row with no full stop are a list.
_WORD = re.compile(r"[a-z]{4,}")
_COMMON = frozenset(
    {"about", "after", "could", "does", "from", "have", "into", "more", "over", "says", "than"}
    | {"that", "their", "this", "what", "when", "where", "will", "with", "would", "your"}
)
_GOES_ON = re.compile(r"[\"\u201c]|(?:But|He|She|They|However|That|It|And)\b")
_ANSWERS = re.compile(r"\"?(?:Yes|No|Not|Well|Because|Probably|Perhaps|Maybe|I|It|That|There)\b")


class Headlines:
    """Judges a story's lines that do not end as prose. `others` are known to be links."""

    def __init__(self, lines: list[str], others: set[int]) -> None:
        self._lines = lines
        self._others = others
        rest = [n for n, line in enumerate(lines) if line.strip(".") and n not in others]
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
        if len(self._prose) < 5 or number < self._prose[0] or not could_be_a_headline(text):
            return False
        if self._size(number) < 4 and number in self._heading_like:
            return False
        above, below = self._run(number, -1), self._run(number, 1)
        before = min([number, *above]) - 1
        if self._lines[before].endswith(":"):
            return before in self._others or is_furniture(self._lines[before])
        alone = not (above or below or LABEL.match(text))
        if alone and (text.endswith(".") or (asks(text) and not NAME.search(text))):
            return False  # The writer's own question, or a sentence that ends with "U.S."
        items = above + (below if number > self._last else below[1:])
        return len(above) + len(below) < _MAX_RUN and all(self._size(item) > 2 for item in items)

    def _signs(self, number: int) -> dict[str, float]:
        wording = wording_signs(self._lines[number])
        return wording | self._place(number) | self._fellows(number) | self._topic(number)

    def _place(self, number: int) -> dict[str, float]:
        after, question = self._after(number), asks(self._lines[number])
        heads = number in self._heading_like
        return {
            "first": number < 2,
            "lines above": math.log(min(number, 20) + 1),
            "last": number > self._last,
            "below a link": heads and (number - 1 in self._bare or number - 1 in self._others),
            "above a heading": number + 1 in self._heading_like
            and self._size(number + 1) < self._size(number),
            "interrupts": not question and bool(_GOES_ON.match(after)),
            "answered": question and (0 < len(after) < 70 or bool(_ANSWERS.match(after))),
            "story's length": math.log(min(len(self._prose), 100) / 25),
        }

    def _fellows(self, number: int) -> dict[str, float]:
        """What the story's other bare lines are like."""
        text, size, kinds = self._lines[number], self._size(number), self._kinds
        heads, count = number in self._heading_like, len(self._heading_like)
        return {
            "story has links": bool(kinds["link"]),
            "headings": heads * math.log(1 + count),
            "short headings": (kinds["short"] - (heads and size < 6)) / (count + (not heads)),
            "tiny headings": heads and kinds["tiny"] / count,
            "other questions": asks(text) and min(3, kinds["question"] - heads),
            "story labels its sections": bool(LABEL.match(text))
            and kinds["label"] > max(2, 0.7 * count),
            "opens like other lines": min(2, self._openings[_opening(text)] - 1),
        }

    def _topic(self, number: int) -> dict[str, float]:
        text = self._lines[number]
        words, label = _stems(text), LABEL.match(text)
        section = self._stems_in(range(number + 1, number + 5))
        used = {word: self._first_use[word] for word in words if word in self._first_use}
        across = self._stems_in([number - 1]) & self._stems_in([number + 1])
        return {
            "words with a topic": min(6, len(words)),
            "words the story lacks": min(3, len(words) - len(used)),
            "words it brings in": min(2, sum(used[word] > number for word in section & set(used))),
            "words left behind": min(2, sum(used[word] < number for word in set(used) - section)),
            "words of the lead": len(words & self._stems_in(range(2))) / max(1, len(words)),
            "words its neighbours share": min(3, len(across)),
            "label the story lacks": label is not None and not _stems(label[0]) <= used.keys(),
            "opens with a name": text.split()[0].strip(":").removesuffix("'s") in self._names,
        }

    def _size(self, number: int) -> int:
        return self._lines[number].count(" ") + 1

    def _after(self, number: int) -> str:
        """The next line, if it is prose."""
        prose = number + 1 not in self._bare and number + 1 not in self._others
        return "".join(self._lines[number + 1 : number + 2]) if prose else ""

    def _stems_in(self, numbers: Iterable[int]) -> set[str]:
        return {word for number in numbers for word in self._words.get(number, ())}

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
        """How many known links break the prose, and how many lines above it are of each kind."""
        kinds = Counter(link=sum(number < self._last for number in self._others))
        for number in self._heading_like:
            kinds["question"] += asks(self._lines[number])
            kinds["short"] += self._size(number) < 6
            kinds["tiny"] += self._size(number) < 4
            kinds["label"] += bool(LABEL.match(self._lines[number]))
        return kinds

    @functools.cached_property
    def _openings(self) -> Counter[str]:
        return Counter(_opening(self._lines[number]) for number in self._bare)

    @functools.cached_property
    def _names(self) -> set[str]:
        return set(NAME.findall(" ".join(self._lines[number] for number in self._prose)))

    @functools.cached_property
    def _words(self) -> dict[int, set[str]]:
        """The stems in each line of prose."""
        return {number: _stems(self._lines[number]) for number in self._prose}

    @functools.cached_property
    def _first_use(self) -> dict[str, int]:
        return {word: number for number in reversed(self._prose) for word in self._words[number]}


def _is_bare(line: str) -> bool:
    if len(line) >= 200 or ends_as_prose(line) or line.endswith(('?"', '!"')):
        return False
    return not is_furniture(line)


def _opening(line: str) -> str:
    """The first two words, or the last two of a label, which a series has in common."""
    start, colon, _ = line.partition(":")
    words = start.lower().split()
    return re.sub(r"\d", "", " ".join(words[-2:] if colon else words[:2]))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in _WORD.findall(text.lower()) if word not in _COMMON}
