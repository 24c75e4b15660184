"""Tells the bare headline of another story from a heading, a list's item or a question.

CNN's stories keep the text of such links as lines of their own, with nothing to mark them. The
evidence is where a line stands, how long it is, and whether the story uses its words.
"""

import functools
import re
from collections import Counter

from transforms.cleaning.furniture import is_furniture

LABEL = re.compile(r"[A-Z][\w .'-]{0,30}: ")

_MAX_RUN = 6  # More lines in a row with no full stop are a list.
_FULL_STOP = re.compile(r"(?:(?<![A-Z]\.[A-Z])(?<!\.\.)\.|[:;,])[\"'\u2019\u201d) ]*$")
_WORD = re.compile(r"[a-z]{4,}")
_COMMON = frozenset(
    {"about", "after", "could", "does", "from", "have", "into", "more", "over", "says", "than"}
    | {"that", "their", "this", "what", "when", "where", "will", "with", "would", "your"}
)
# What sentences, items of lists and addresses have, and headlines go without.
_NO_HEADLINE = re.compile(
    r"^(?:[^A-Z\d'\"]|\d+[.):]|No\. |Wh\w+:|['\"].*['\"]$|(?:And|But|So|Or|If|It|I|We|This|That)\b)"
    r"|[!.)]\W*$|[|\u2022(#]"
    r"|\.com|http|www|\d{3}[ -]\d{3}|\d:\d"
)
_NARRATES = re.compile(
    r"\b(?:said|was|were|had|been|(?<!says )(?:[Hh]e|[Ss]he|[Tt]hey)"
    r"|[a-z]{2,}ed (?:an?|the|that|his|her)|on [A-Z][a-z]+day|yesterday)\b"
)
# Headlines have these too, but less often than headings and sentences that lack their stop.
_DOUBTFUL = re.compile(r"^(?:The|An?|From|In|On|For|Look|Don't)\b|\b(?:I|you|your)\b| --? |[\d$]$")
_REFERS_BACK = re.compile(
    r"(?i:\b(?:it|its|that|this|these|those|then|there|he|she|they|him|his|her|them|their|I|we|us"
    r"|our|you|your|question|asked)\b(?!\.S))|[,\"]|\?."
)


def ends_as_prose(line: str) -> bool:
    """Whether it ends with a full stop, or as if more were to follow."""
    return bool(_FULL_STOP.search(line[-8:]))


def reads_as_a_headline(text: str) -> bool:
    """Whether its wording alone makes it likely to be one."""
    return _could_be_one(text) and not _DOUBTFUL.search(text) and "?" not in text[-2:]


class Headlines:
    """Judges a story's lines that do not end as prose. `others` are known to be links."""

    def __init__(self, lines: list[str], others: set[int]) -> None:
        self._lines = lines
        self._bare = {
            number
            for number, line in enumerate(lines)
            if len(line) < 200 and line and not ends_as_prose(line) and number not in others
        }
        self._skipped = others | {number for number, line in enumerate(lines) if not line}
        self._openings = Counter(_opening(lines[number]) for number in self._bare)

    def __contains__(self, number: int) -> bool:
        text = self._lines[number]
        if number not in self._bare or not _could_be_one(text):
            return False
        above, below = self._run(number, -1), self._run(number, 1)
        if len(above) + len(below) >= _MAX_RUN or not self._in_prose:
            return False
        before = self._prose_above(min([number, *above]))
        if before is None:
            return False
        if self._lines[before][-1] == ":":  # It leads into the story's own list, or into links.
            return is_furniture(self._lines[before])
        if self._openings[_opening(text)] > 2:  # A series, such as the turns of an interview.
            return False
        last = max([number, *below]) > self._last
        if text.rstrip("'\"").endswith("?"):
            return self._is_a_linked_question(text, last)
        if any(
            self._lines[other].count(" ") < 2 for other in above + (below if last else below[1:])
        ):
            return False  # A list.
        if last:
            return True
        size, evidence = len(text.split()), self._evidence(number)
        if below and not self._lines[below[0]].rstrip("'\"").endswith(("?", "!")):
            return size > 5 or (size == 5 and evidence > 0)  # Above a heading, it heads nothing.
        alone = len(self._bare) == 1
        if self._labels_its_sections or (_DOUBTFUL.search(text) and (size > 10 or not alone)):
            return False
        if alone or self._headless:
            return size > 8 or (size > 6 and evidence >= 0) or (size > 5 - alone and evidence > 0)
        return size > 8 or (size > 6 and evidence > 0)

    def _is_a_linked_question(self, text: str, last: bool) -> bool:
        """Writers ask questions too, so it must also have a label or end the story with a name."""
        if text.count(" ") < 4 or _REFERS_BACK.search(text):
            return False
        if label := LABEL.match(text):
            return len(label[0]) > 4 and self._labels[label[0]] == 1 and not self._is_an_interview
        return last and any(word[0].isupper() for word in text.split()[1:])

    def _evidence(self, number: int) -> int:
        """A heading brings in words for what follows. A link has words that the story lacks."""
        words = set(_stems(self._lines[number]))
        section = _stems(" ".join(line[:600] for line in self._lines[number + 1 : number + 5]))
        brought = sum(self._first_use[word] == number for word in words.intersection(section))
        return sum(self._counts[word] == 1 for word in words) - 2 * brought

    def _run(self, number: int, step: int) -> list[int]:
        """The bare lines next to it on one side, nearest first."""
        run = []
        for other in range(number + step, number + step * 2 * _MAX_RUN, step):
            if other in self._bare:
                run.append(other)
            elif other not in self._skipped:
                break
        return run

    def _prose_above(self, number: int) -> int | None:
        near = range(number - 1, number - _MAX_RUN, -1)
        return next((other for other in near if self._is_prose(other)), None)

    def _is_prose(self, number: int) -> bool:
        inside = 0 <= number < len(self._lines)
        return inside and number not in self._bare and number not in self._skipped

    @functools.cached_property
    def _last(self) -> int:
        """The last line of prose, before any credits."""
        backwards = filter(self._is_prose, reversed(range(len(self._lines))))
        return next((number for number in backwards if not is_furniture(self._lines[number])), 0)

    @functools.cached_property
    def _in_prose(self) -> bool:
        return len(self._lines) - len(self._bare) - len(self._skipped) >= 5

    @functools.cached_property
    def _headless(self) -> bool:
        """Whether no line is as short as most headings, so that the story likely has none."""
        return all(self._lines[number].count(" ") > 3 for number in self._bare)

    @functools.cached_property
    def _labels(self) -> Counter[str]:
        return Counter(label[0] for label in map(LABEL.match, self._lines) if label)

    @functools.cached_property
    def _is_an_interview(self) -> bool:
        """Whether prose has labels too, as the answers to questions do."""
        spoken = (line for number, line in enumerate(self._lines) if self._is_prose(number))
        return any(map(LABEL.match, spoken))

    @functools.cached_property
    def _labels_its_sections(self) -> bool:
        labelled = sum(bool(LABEL.match(self._lines[number])) for number in self._bare)
        return labelled > 2 and 2 * labelled > len(self._bare)

    @functools.cached_property
    def _counts(self) -> Counter[str]:
        return Counter(_stems(" ".join(self._lines)))

    @functools.cached_property
    def _first_use(self) -> dict[str, int]:
        numbered = reversed(list(enumerate(self._lines)))
        return {word: number for number, line in numbered for word in _stems(line)}


def _could_be_one(text: str) -> bool:
    words = text.split()
    lower = sum(word.islower() for word in words)
    if not 4 <= len(words) <= 15 or lower < max(2, len(words) / 3) or text.count('"') % 2:
        return False
    return not _NO_HEADLINE.search(text) and bool(LABEL.match(text) or not _NARRATES.search(text))


def _opening(line: str) -> str:
    return " ".join(line.partition(":")[0].split()[:2]).lower()


def _stems(text: str) -> list[str]:
    return [word[:5] for word in _WORD.findall(text.lower()) if word not in _COMMON]
