"""Links to other pages. Their text is a headline: one short line that has no full stop."""

import functools
import re
from collections import Counter

MAX_CHARS = 170

_SITE = r"(?:[A-Z]\w+ ){0,2}[\w-]+\.(?i:com|org|net)|iReport(?:ers?)?"
# These are links even with a full stop, which some copies add to every line.
_POINTER = re.compile(
    r"(?:READ|(?i:read (?:more|also|related|next)|see also|watch more|also read"
    r"|related (?:story|stories|articles?|content|gallery|video))) ?: |VIDEO:? [A-Z][a-z]"
)
_SECTION = re.compile(
    r"(?i:opinion|related|(?:see )?more|watch|read(?: this)?|video|also see|sound off) ?: "
)
# Elsewhere these may label a caption, but CNN's stories have none that lacks a full stop.
_CNN_SECTION = re.compile(
    r"(?:(?i:(?:\w+ )?(?:blog|photos|gallery|interactive|timeline|map|quiz|explainer|infographic)"
    r"|news|analysis|fact check|q&a|explore|review|profile|in pictures|by the numbers|transcript"
    r"|listen|from the archives|(?:complete|full) coverage|overheard on cnn\S*|cnn ?\w[\w ]*"
    r"|eatocracy|mental floss|real simple|the frisky|aol autos|budget travel|this old house|wired"
    r"|lonely planet|departures|parenting|fortune|mashable|travel \+ leisure|rolling stone)"
    r"|(?:More|Also|Previously) (?:from|on) (?![A-Z][a-z]+day)[A-Z][\w. ]{2,20}"
    r"|[KW][A-Z]{3}|RS|THR|HLN) ?: "
)
_SITE_LABEL = re.compile(rf"(?:{_SITE}) ?: ")
_ANY_LABEL = re.compile(r"[A-Z][\w .'-]{0,30}: ")
_VERB = r"(?:Watch|See|Read|View|Listen|Hear|Explore|Check out|Learn(?! to)|Look at)"
_INVITES = re.compile(
    rf"(?:{_VERB}|Follow) (?:more\b|(?:[^:]* )?(?:photos|pictures|images|videos?|gallery|coverage"
    r"|story|stories|reports?|ruling|statement|remarks|transcript|documents?|indictment|complaint"
    r"|map|timeline|latest|blog|interview|PDF|iReport\w*|CNN\S*)\b)"
    r"|(?:Complete|Full) (?:coverage\b|story \|)|More from [A-Z]"
)
_COMMAND = re.compile(
    rf"{_VERB} (?!out\b)(?!.*\byour?\b).*[^?!]$"
    r"|(?:Share|Send us|Send|Submit|Tell us) (?:your|photos|pictures|stories) "
)
_AFTER_A_STOP = r"(?:(?<=[.?!\u00bb] )|(?<=[.?!][\"'\u2019\u201d)] ))"
_ARROWED = re.compile(
    rf"(?:{_AFTER_A_STOP}|^)(?:(?:{_VERB}|Look|Take|Check|Find|Go|Follow|Track|Get)\b|(?:{_SITE}) ?:)"
    r"(?:(?!(?<=[a-z]{3})\.[\"']? [A-Z])[^\u00ab\u00bb]){0,160}\u00bb ?"
    r"|(?:(?<=[a-z]{4}[.?!] )|(?<=[.?!]\" ))[A-Z][^.\"\u00ab\u00bb]{10,70} \u00bb$"
)
_FULL_STOP = re.compile(r"(?:(?<![A-Z]\.[A-Z])(?<!\.\.)\.|[:;,])[\"'\u2019\u201d) ]*$")
_INNER_STOP = re.compile(r"[a-z]{3}\.[\"']? [A-Z]")
_WORD = re.compile(r"[a-z]{4,}")
# What prose, lists and headings have, and headlines go without.
_PROSE = re.compile(
    r"^(?:[^A-Z\d'\"]|\d+[.):]|No\. |Wh\w+:|['\"].*['\"]$"
    r"|(?:The|An?|And|But|So|If|It|I|We|He|She|They|This|From|In|On|For|Look|Don't)\b)"
    r"|\b(?:said|was|were|had|been|I|you|your)\b|(?:[?!()\d$]|\.\.)\W*$|[;|\u2022(]| --? |\.com"
)


def without_arrowed(line: str) -> str:
    """Without links such as "Watch the flood \u00bb", and any such arrow that is left alone."""
    if "\u00bb" not in line:
        return line
    line = _ARROWED.sub("", line)
    return (line if "\u00ab" in line else line.replace(" \u00bb", "")).strip()


class Teasers:
    """Judges the ends of a story's lines, by their wording and by the rest of the story."""

    def __init__(self, lines: list[str], from_cnn: bool) -> None:
        self._lines = lines
        self._from_cnn = from_cnn
        asking = (_ANY_LABEL.match(line) for line in lines if line.endswith("?"))
        self._questions = Counter(label[0] for label in asking if label)
        self._prose = {number for number, line in enumerate(lines) if _FULL_STOP.search(line[-8:])}
        self._last = max(self._prose, default=0)

    def is_teaser(self, text: str, number: int) -> bool:
        """Whether `text`, which is line `number` or its last sentences, links to another page."""
        if _POINTER.match(text):
            return not _INNER_STOP.search(text)
        if number in self._prose or _INNER_STOP.search(text):
            return False
        whole = len(text) == len(self._lines[number])
        if _SECTION.match(text) or _INVITES.match(text):
            return True
        if label := _SITE_LABEL.match(text) or (self._from_cnn and _CNN_SECTION.match(text)):
            return not (whole and self._is_a_question(label[0], number))
        if not self._from_cnn:
            return False
        if whole:
            commands = text.count(" ") >= 4 and _COMMAND.match(text)
            return bool(commands) or self._is_a_headline(text, number)
        if len(self._lines[number]) - len(text) < 40:  # Such as a list's number, or a heading.
            return False
        return bool(_COMMAND.match(text) or (_ANY_LABEL.match(text) and _reads_as_a_headline(text)))

    def _is_a_question(self, label: str, number: int) -> bool:
        """In an interview, the site's name labels what it asks."""
        answered = number + 1 in self._prose and _ANY_LABEL.match(self._lines[number + 1])
        return self._lines[number].endswith("?") and bool(answered or self._questions[label] > 2)

    def _is_a_headline(self, text: str, number: int) -> bool:
        """A link with no label. A heading is short, and takes its words from what it heads."""
        if len(self._prose) < 5 or not _reads_as_a_headline(text):
            return False
        if number > self._last:
            return len(self._lines) - self._last <= 5 and self._lines[self._last][-1] != ":"
        above, below = (
            next((number + step * n for n in (1, 2, 3) if number + step * n in self._prose), None)
            for step in (-1, 1)
        )
        if above is None or below is None or self._lines[above][-1] == ":":
            return False
        if any(line.count(" ") < 3 for line in self._lines[above + 1 : below]):  # A list.
            return False
        words, size = _stems(text), len(text.split())
        section = set(_stems(" ".join(line[:600] for line in self._lines[below : below + 3])))
        if size not in (7, 8):
            return size > 8
        if 2 * sum(word in section for word in words) > len(words):
            return False
        return self._headless or sum(self._counts[word] == 1 for word in words) > 1

    @functools.cached_property
    def _counts(self) -> Counter[str]:
        return Counter(_stems(" ".join(self._lines)))

    @functools.cached_property
    def _headless(self) -> bool:
        """Whether no line is as short as most headings, so that the story likely has none."""
        others = (line for number, line in enumerate(self._lines) if number not in self._prose)
        return not any(line.count(" ") < 4 and ":" not in line for line in others if line)


def _reads_as_a_headline(text: str) -> bool:
    words = text.split()
    lower = sum(word.islower() for word in words)
    return 4 <= len(words) <= 16 and lower >= max(2, len(words) / 3) and not _PROSE.search(text)


def _stems(text: str) -> list[str]:
    return [word[:5] for word in _WORD.findall(text.lower())]
