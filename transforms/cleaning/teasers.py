"""Links to other pages. Their text is a headline: one short line that has no full stop."""

import re
from collections import Counter

MAX_CHARS = 170

_SITE = r"(?:[A-Z]\w+ ){0,2}[\w-]+\.(?i:com|org|net)|iReport(?:ers?)?"
# These are links even with a full stop, which some copies add to every line.
_POINTER = re.compile(
    r"(?:READ|(?i:read (?:more|also|related|next)|see also|watch more|also read"
    r"|related (?:story|stories|articles?|content|gallery|video))) ?: |VIDEO:? [A-Z][a-z]"
)
_SECTION = re.compile(r"(?i:opinion|related|(?:see )?more|watch|read(?: this)?|video|also see) ?: ")
# On CNN's pages, which have no captions, these are links too.
_CNN_SECTION = re.compile(
    r"(?i:(?:\w+ )?(?:blog|photos|gallery|interactive|timeline|map|quiz|explainer|infographic)|news"
    r"|analysis|fact check|q&a|explore|review|profile|in pictures|by the numbers|transcript|listen"
    r"|from the archives|(?:complete|full) coverage|overheard on cnn\S*|cnn ?(?!:)[\w ]+|eatocracy"
    r"|mental floss|real simple|the frisky|aol autos|budget travel|this old house|lonely planet"
    r"|(?:more|also|previously) (?:from|on) (?-i:(?![A-Z][a-z]+day)[A-Z])[\w. ]{2,20}"
    r"|departures|parenting|fortune|wired|mashable|travel \+ leisure|[KW][A-Z]{3}"
    r"(?<=(?-i:[A-Z]{3}))) ?: "
)
_SITE_LABEL = re.compile(rf"(?:{_SITE}) ?: ")
_ANY_LABEL = re.compile(r"[A-Z][\w .'-]{0,30}: ")
_VERB = (
    r"(?:Watch|See|Read|Learn|View|Listen|Look|Take|Check|Find|Hear|Go|Explore|Follow|Track|Get)"
)
_INVITES = re.compile(
    r"(?:Watch|See|Read|View|Listen to|Hear|Explore|Check out|Learn|Follow) (?:more\b|"
    r"(?:[^:]* )?(?:"
    r"photos|pictures|images|videos?|gallery|coverage|story|stories|report|reports|ruling|statement"
    r"|transcript|documents?|indictment|complaint|map|timeline|latest|blog|interview|PDF|iReport\w*"
    r"|CNN\S*)\b)|(?:Complete|Full) coverage\b|More from [A-Z]"
)
_COMMAND = re.compile(
    r"(?:Watch|See|Read|View|Listen|Hear|Explore|Check out|Learn(?! to)|Look"
    r" at) (?!out\b)(?!.*\byour?\b)"
    r".*[^?!]$|(?:Share|Send us|Send|Submit|Tell us) (?:your|photos|pictures|stories) "
)
_ARROWED = re.compile(
    rf"(?:(?<=[.?!\u00bb] )|(?<=[.?!][\"'\u2019\u201d)] )|^)(?:{_VERB}\b|(?:{_SITE}) ?:)"
    r"(?:(?!(?<=[a-z]{3})\.[\"']? [A-Z])[^\u00ab\u00bb]){0,160}\u00bb ?"
)
_FULL_STOP = re.compile(r"(?:(?<![A-Z]\.[A-Z])(?<!\.\.)\.|[:;,])[\"'\u2019\u201d) ]*$")
_WORD = re.compile(r"[a-z]{4,}")
# What prose and headings have, and headlines go without.
_PROSE = re.compile(
    r"^(?:[^A-Z\d'\"]|\d+[.):]|No\. |(?:The|An?|And|But|So|If|It|I|We|He|She|They|This|From|In|On"
    r"|For|Look|Don't)\b|Wh\w+:)"
    r"|\b(?:said|was|were|had|been|I|you|your|you're)\b|"
    r"(?:[?!]|\.\.)\W*$|[()\d$]\W*$|[;|\u2022(]| --? |\.com|^['\"].*['\"]$"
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
        self._words: Counter[str] | None = None
        asking = (_ANY_LABEL.match(line) for line in lines if line.endswith("?"))
        self._questions = Counter(label[0] for label in asking if label)
        prose = [number for number, line in enumerate(lines) if _FULL_STOP.search(line[-8:])]
        self._prose = frozenset(prose)
        self._last = prose[-1] if len(prose) >= 5 else len(lines)

    def is_teaser(self, text: str, number: int) -> bool:
        """Whether `text`, which is line `number` or its last sentences, links to another page."""
        if _POINTER.match(text):
            return not re.search(r"[a-z]{3}\. [A-Z]", text)
        if number in self._prose or re.search(r"[a-z]{3}\.[\"']? [A-Z]", text):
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
        labelled = _ANY_LABEL.match(text) and self._reads_as_a_headline(text)
        return bool(labelled or _COMMAND.match(text))

    def _is_a_question(self, label: str, number: int) -> bool:
        """In an interview, the site's name labels what it asks."""
        answered = any(map(_ANY_LABEL.match, self._lines[number + 1 : number + 2]))
        return self._lines[number].endswith("?") and (
            self._questions[label] > 2 or (answered and number + 1 in self._prose)
        )

    def _is_a_headline(self, text: str, number: int) -> bool:
        """A link with no label. A heading is short, and takes its words from what it heads."""
        if not self._reads_as_a_headline(text) or self._last == len(self._lines):
            return False
        if number > self._last:
            return len(self._lines) - self._last <= 5 and self._lines[self._last][-1] != ":"
        between = {number - 1, number + 1} <= self._prose and self._lines[number - 1][-1] != ":"
        return between and text.count(" ") >= 6 and self._new_words(text) >= 2

    @staticmethod
    def _reads_as_a_headline(text: str) -> bool:
        words = text.split()
        lower = sum(word.islower() for word in words)
        return 4 <= len(words) <= 16 and lower >= max(2, len(words) / 3) and not _PROSE.search(text)

    def _new_words(self, text: str) -> int:
        if self._words is None:
            self._words = Counter(w[:5] for w in _WORD.findall(" ".join(self._lines).lower()))
        return sum(self._words[word[:5]] == 1 for word in _WORD.findall(text.lower()))
