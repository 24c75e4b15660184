"""Bylines, time stamps and datelines, which stand near the start of a story."""

import re

_REACH = 1000  # Characters. Stray summary text can come before a header.

# Tables put " . " where the raw files have a line or paragraph break.
_GAP = r"(?:\s|\.(?=\s|$)|\|){0,20}+"
_DAY = r"\d\d?(?:st|nd|rd|th)?\s[A-Z][a-z]+,?\s\d{4}"
_TIME = rf"\d\d?:\d\d\s(?:[AP]M\s)?(?:[A-Z]{{3}},?\s|on\s)?{_DAY}"
_STAMP = rf"(?:(?:PUBLISHED|UPDATED|CREATED|Published|Updated):|Last updated at){_GAP}{_TIME}{_GAP}"
_WORD = r"(?:[A-Z\u00c0-\u00de][\w'\u2019.@-]{0,30}|and|for|in|at|of|the|de|van|von|&)"
_NAMES = rf"(?=[A-Z\u00c0-\u00de]){_WORD}(?:,? {_WORD}){{0,19}}"
_FOLLOW = r"(?:Follow @ ?@? ?\w+" + _GAP + ")?"
_STAMPS = re.compile(rf"{_FOLLOW}(?:{_STAMP})+|{_DAY} Last updated at \d\d:\d\d [A-Z]{{3}}\s*")
_BYLINE_ABOVE = re.compile(rf"(?:^|(?<=\n)|(?<=\. ))By(?:{_GAP},? ?(?>{_WORD})){{1,40}}{_GAP}$")
# A byline with no time stamp to vouch for it: in a table, or as a paragraph with no full stop.
_BYLINES = [
    re.compile(
        rf"By(?:(?<=^By)|(?<=\. By))( ?\. )(?>{_NAMES}(?= \. )|{_WORD}"
        rf"(?: {_WORD}){{1,7}}?(?=\. ))\1"
        rf"(?:and (?:\. )?{_NAMES} \. )*{_FOLLOW}"
    ),
    re.compile(
        rf"\ABy(?:\n\n|\s(?=\S+ )){_NAMES}(?:\s+and\s+{_NAMES}){{0,4}}(?<![.?!])(?:\n\n|$){_FOLLOW}"
    ),
]

_PLACE = r"(?:(?:[A-Z\u00c0-\u00de][\w'.-]{0,30}|de|al|el|es|du|of|the|and|off|on),? ){0,7}"
_DASH = r"(?:--|[\u2013\u2014-])"
_AGENCY = r"(?:Reuters|AP|AFP|UPI|PA|Bloomberg|[\w ]{1,20}\.(?i:com))"
_OPENS = r"(?=[A-Z\d\"'\u2018\u201c])"
# An aside has a second dash, after which its sentence goes on: "NASA -- America's own -- said".
_NO_ASIDE = r"(?![^\n]{0,200}?(?:--|[\u2013\u2014]) ?[a-z])"
_DATELINES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"\A(?:\(?CNN\) ?-- )?(?:[^\n.()]{1,50} \(CNN[\w .]{0,20}\) ?-- ?|(?<=-- ))",
        rf"^{_PLACE}(?<!Network )\(CNN[\w .]{{0,20}}\)(?: ?{_DASH} ?| ?(?![a-z ,.;:]))",
        rf"\A(?:[a-z'.,-]{{1,30}} ){{0,7}}\( ?cnn ?\) ?{_DASH}? ?",
        rf"^{_PLACE}\({_AGENCY}\) ?{_DASH} ?{_OPENS}",
        r"^\([A-Za-z][\w .,&'+-]{1,30}\) ?(?:--|[\u2013\u2014]) ?",
        rf"\A[A-Z][A-Z. ]{{2,30}}(?:, [A-Z][\w. ]{{1,25}})? (?:\([A-Z][\w .&'-]{{1,30}}\) )?"
        rf"(?:--|\u2014) {_OPENS}{_NO_ASIDE}",
        rf"\A[A-Z][\w'-]+(?: [A-Z]\w+)?, [A-Z]\w+(?: [A-Z]\w+)? (?:--|\u2014) {_OPENS}{_NO_ASIDE}",
        rf"\A\((?:[A-Z][\w.]+ ?){{1,3}}\) ?{_OPENS}",
        r"\((?<=\. \()CNN\) ?(?:-- ?)?",
    )
]


def without_header(text: str) -> str:
    """The text, whose paragraphs blank lines part, from where the story begins."""
    if (
        "pdated" in text[: 2 * _REACH]
        or "ED:" in text[: 2 * _REACH]
        or "ublished:" in text[:_REACH]
    ):
        text = _without_stamps(text)
    for pattern in _BYLINES:
        text = _remove_near_start(pattern, text)
    for pattern in _DATELINES:
        if (shorter := _remove_near_start(pattern, text)) != text:
            return shorter
    return text


def _without_stamps(text: str) -> str:
    stamps = _STAMPS.search(text, 0, 2 * _REACH)
    if not stamps:
        return text
    byline = _BYLINE_ABOVE.search(text, max(0, stamps.start() - 400), stamps.start())
    return text[: (byline or stamps).start()] + text[stamps.end() :]


def _remove_near_start(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text, 0, _REACH + 300)
    if not found or found.start() > _REACH:
        return text
    return text[: found.start()] + text[found.end() :]
