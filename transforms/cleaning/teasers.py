"""Links to other pages. Their text is a headline: one short line that has no full stop."""

import re
from collections import Counter

from transforms.cleaning.headlines import Headlines
from transforms.cleaning.wording import LABEL, ends_as_prose, reads_as_a_headline

MAX_CHARS = 170

_SITE = r"(?:[A-Z]\w+ ){0,2}[\w-]+\.(?i:com|org|net)|i[Rr]eport(?:ers?)?"
# These are links even with a full stop, which some copies add to every line.
_POINTER = re.compile(
    r"(?:READ|OPINION|INTERACTIVE|(?i:read (?:more|also|related|next|this)|see also|watch more"
    r"|also read|watch this|related (?:story|stories|articles?|content|gallery|video))) ?: "
    r"|VIDEO:? ['\u2018]?[A-Z][a-z]|People we(?:'ve)? lost in \d{4}\.?$"
)
_SECTION = re.compile(r"(?i:opinion|related|(?:see )?more|watch|read|video|also see|sound off) ?: ")
# Elsewhere these may label a caption, but CNN's stories have none that lacks a full stop.
_CNN_SECTION = re.compile(
    r"(?:(?i:(?:\w+ )?(?:blog|photos|gallery|interactive|timeline|map|quiz|explainer|infographic)"
    r"|news|analysis|fact check|q&a|explore|review|profile|in pictures|(?:by the|in) numbers"
    r"|transcript|bleacher report|postcard|talk back|your take|have your say|sports illustrated"
    r"|new york times"
    r"|listen|from the archives|(?:complete|full) coverage|overheard on cnn\S*|cnn ?\w[\w ]*"
    r"|mnn|ew review"
    r"|eatocracy|mental floss|real simple|the frisky|aol autos|budget travel|this old house|wired"
    r"|lonely planet|departures|parenting|fortune|mashable|travel \+ leisure|rolling stone"
    r"|upwave|cosmopolitan|dailyburn|executive travel|martha stewart living|washington post"
    r"|\w+ magazine|(?:mother nature|matador) network|maps)"
    r"|(?:More|Also|Previously) (?:from|on) (?![A-Z][a-z]+day)[A-Z][\w. ]{2,30}"
    r"|[KW][A-Z]{3}|ELLE|T\+L|EW|SI|RS|THR|HLN) ?: "
)
_MORE_FROM = re.compile(r"More from [A-Z][\w ]{2,25}:")
_SITE_LABEL = re.compile(rf"(?:{_SITE}) ?:(?: |(?=[A-Z\d]))")
_VERB = r"(?:Watch|See|Read|View|Listen|Hear|Explore|Check out|Learn(?! to)|Look at)"
_INVITES = re.compile(
    rf"(?:{_VERB}|Follow) (?:more\b|(?:[^:]* )?(?:photos|pictures|images|videos?|gallery|coverage"
    r"|story|stories|reports?|ruling|statement|remarks|transcript|documents?|indictment|complaint"
    r"|map|timeline|latest|blog|interview|PDF|iReport\w*|CNN\S*)\b)"
    r"|(?:Complete|Full) (?:coverage\b|story \|)|More from [A-Z]|Join the (?:debate|discussion)"
    r"|Get the latest |Q ?& ?A (?:on|with) |iReport(?:ers?)? [a-z]|[^.]{0,40} Fast Facts$"
    r"|(?:Complete|Full|Special) \w+ coverage$|Read [A-Z]\w+'s? \w+$"
    r"|(?:[\w ]{5,30}\? )?Don't miss [A-Z]|More [\w ]{1,30} from CNN|Impact Your World$"
    r"|(?=[^.]* \| [^.]*$)[^.]*\b(?i:coverage|photos|map|timeline|how to help|are you there)\b"
    r"|[^.]{0,60}\b(?:[Aa]re you there\?|an iReport)$"
)
_COMMAND = re.compile(
    rf"{_VERB} (?!out\b)(?!.*\byour?\b).*[^?!]$"
    r"|(?:(?:[AW]e?re you there\? )?(?:Share|Send us|Send|Submit|Tell us))"
    r" (?:your|photos|pictures|stories)\b"
)
_AFTER_A_STOP = r"(?:(?<=[.?!\u00bb] )|(?<=[.?!][\"'\u2019\u201d)] ))"
_ARROWED = re.compile(
    rf"(?:{_AFTER_A_STOP}|^)(?:(?:{_VERB}|Look|Take|Check|Find|Go|Follow|Track|Get)\b"
    rf"|(?:{_SITE}) ?:)"
    r"(?:(?!(?<=[a-z]{3})\.[\"']? [A-Z])[^\u00ab\u00bb]){0,160}\u00bb ?"
    r"|(?:(?<=[a-z]{4}[.?!] )|(?<=[.?!]\" ))[A-Z][^.\"\u00ab\u00bb]{10,70} \u00bb$"
)
_INNER_STOP = re.compile(r"[a-z]{3}\.[\"']? [A-Z]|\? [A-Z]\w+: ")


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
        asking = (LABEL.match(line) for line in lines if line.endswith("?"))
        self._questions = Counter(label[0] for label in asking if label)
        self._prose = {number for number, line in enumerate(lines) if ends_as_prose(line)}
        short = ((number, line) for number, line in enumerate(lines) if len(line) <= MAX_CHARS)
        self._marked = {number for number, line in short if self._is_marked(line, number)}
        self._headlines = Headlines(lines, self._marked) if from_cnn else ()

    def is_teaser(self, text: str, number: int) -> bool:
        """Whether `text`, which is line `number` or its last sentences, links to another page."""
        if len(text) < len(self._lines[number]):
            return self._is_marked(text, number)
        return number in self._marked or (
            number in self._headlines and not _INNER_STOP.search(text)
        )

    def _is_marked(self, text: str, number: int) -> bool:
        if _POINTER.match(text):
            return not _INNER_STOP.search(text)
        whole = len(text) == len(self._lines[number])
        if number in self._prose:
            heads_links = whole and self._from_cnn and number + 1 not in self._prose
            return heads_links and bool(_MORE_FROM.fullmatch(text))
        if _INNER_STOP.search(text) and not (whole and len(text) < 80 and LABEL.match(text)):
            return False
        if _SECTION.match(text) or _INVITES.match(text):
            return True
        if label := _SITE_LABEL.match(text) or (self._from_cnn and _CNN_SECTION.match(text)):
            return not (whole and self._is_a_question(label[0], number))
        if not self._from_cnn:
            return False
        if whole:
            return text.count(" ") >= 4 and bool(_COMMAND.match(text))
        if len(self._lines[number]) - len(text) < 40:  # Such as a list's number, or a heading.
            return False
        return bool(_COMMAND.match(text) or (LABEL.match(text) and reads_as_a_headline(text)))

    def _is_a_question(self, label: str, number: int) -> bool:
        """In an interview, the site's name labels what it asks."""
        if not self._lines[number].endswith("?"):
            return False
        after = "".join(self._lines[number + 1 : number + 2])
        answered = number + 1 in self._prose and LABEL.match(after)
        return bool(answered or (self._questions[label] > 2 and not _is_heading(after)))


def _is_heading(line: str) -> bool:
    return line[-1:].isalnum() and len(line) < 60 and not LABEL.match(line)
