"""Bylines, datelines and teasers in CNN and Daily Mail stories."""

import re

_HEADER_REACH = 1000  # Characters. Stray summary text can come before a header.

# Tables put " . " where the raw files have a line or paragraph break.
_GAP = r"(?:\s|\.(?=\s)|\|)*"
_TIME = r"\d\d?:\d\d\s(?:[AP]M\s)?(?:[A-Z]{3},?\s|on\s)?\d\d?(?:st|nd|rd|th)?\s[A-Z][a-z]+,?\s\d{4}"
_STAMP = rf"(?:(?:PUBLISHED|UPDATED|CREATED|Published|Updated):|Last updated at){_GAP}{_TIME}{_GAP}"
_WORD = r"(?:[A-Z\u00c0-\u00de][\w'\u2019.@-]{0,30}|and|for|in|at|of|the|de|van|von|&)"
_NAMES = rf"(?=[A-Z\u00c0-\u00de]){_WORD}(?:,? {_WORD}){{0,19}}"
_FOLLOW = r"(?:Follow @{1,2}\w+" + _GAP + ")?"
_HEADERS = [
    # A byline that a time stamp vouches for.
    re.compile(
        rf"(?:(?:^|(?<=\n)|(?<=\. ))By{_GAP}{_NAMES}(?:{_GAP}and{_GAP}{_NAMES}){{0,4}}{_GAP})?"
        rf"{_FOLLOW}(?:{_STAMP})+"
    ),
    # A byline alone: in a table, or as a paragraph with no full stop.
    re.compile(rf"(?:^|(?<=\. ))By \. {_NAMES} \. (?:and (?:\. )?{_NAMES} \. )*{_FOLLOW}"),
    re.compile(rf"^By\s+{_NAMES}(?:\s+and\s+{_NAMES})*(?<![.?!])(?:\n\n|$){_FOLLOW}"),
]

_PLACE = r"(?:[\w'.-]+,? ){0,7}"
_DASH = r"(?:--|[\u2013\u2014-])"
_DATELINES = [
    re.compile(rf"(?:^|(?<=\n)){_PLACE}\(CNN[\w .]{{0,20}}\)(?: ?{_DASH} ?| ?(?![a-z ,.;:]))"),
    re.compile(rf"^{_PLACE}\( ?cnn ?\) ?{_DASH}? ?"),
    re.compile(r"(?:^|(?<=\n))(?:[A-Z][\w'.-]*,? ){0,5}\([A-Z][\w .&'-]{1,30}\) ?(?:--|\u2014) ?"),
    re.compile(r"^[A-Z][A-Z. ]{2,30}(?:, [A-Z][\w. ]{1,25})? (?:--|\u2014) "),
    re.compile(r"(?<=\. )\(CNN\) ?(?:-- ?)?"),
]

_STOP = r"(?:(?<=[.?!] )|(?<=[.?!][\"'\u2019\u201d)] )|^)"
_TEASERS = re.compile(
    "|".join(
        (
            rf"{_STOP}(?:Watch|See|Read|Learn|View|Listen|Look|Take|Check|Find|Hear|Go)\b"
            r"(?:(?!(?<![A-Z])(?<![A-Z]\w)[.?!][\"']? [A-Z])[^\u00bb]){0,160}\u00bb(?: \.)?",
            rf"{_STOP}[^.?!\u00ab\u00bb]{{1,160}}[.?!]?[\"']? ?\u00bb$",
            r"(?i:scroll down for (?:more )?(?:videos?|audio|pictures|photos|more))(?: ?[.!]+|$)",
            rf"{_STOP}(?:VIDEO )?Scroll down (?:for|to) [^.?!]{{0,100}}(?:[.?!]+|$)",
            r"E-mail to a friend(?: ?\.)?$",
            rf"{_STOP}(?i:click here)\b[^.?!]{{0,120}}(?:[.?!]|$)",
            r"(?<=[.?!] )(?:CNN's|Journalists?) [^.]{3,200} contributed to this \w+ ?\.?$",
        )
    )
)
_FURNITURE = re.compile(
    "|".join(
        (
            r"(?i:read(?: more)?|watch(?: more)?|related(?: story)?|see also|more|video): .{0,150}",
            r".{0,250} contributed to this (?:report|story|article) ?\.?",
            r"(?:Copyright|\u00a9|Entire contents) .{0,100}All rights reserved\..{0,150}",
            r"Copyright \d{4} .{0,60}",
            r"[\W_]+",
        )
    )
)


def clean_body(paragraphs: list[str]) -> list[str]:
    """The paragraphs that are the story."""
    text = "\n\n".join(paragraphs)
    for pattern in _HEADERS:
        text = _remove_near_start(pattern, text)
    for pattern in _DATELINES:
        if (shorter := _remove_near_start(pattern, text)) != text:
            text = shorter
            break
    kept = (" ".join(_TEASERS.sub("", part).split()) for part in text.split("\n\n"))
    return [part for part in kept if part and not _FURNITURE.fullmatch(part)]


def _remove_near_start(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text, 0, 2 * _HEADER_REACH)
    if not found or found.start() > _HEADER_REACH:
        return text
    return text[: found.start()] + text[found.end() :]
