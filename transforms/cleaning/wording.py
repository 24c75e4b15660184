"""What a line's wording alone says of whether it is the headline of another story."""

import re

LABEL = re.compile(r"[A-Z][\w .'-]{0,30}: ")
NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")

_FULL_STOP = re.compile(r"(?:(?<![A-Z]\.[A-Z])(?<!\.\.)\.|[:;,])[\"'\u2019\u201d) ]*$")
# What sentences, captions, items of lists and addresses have, and headlines go without.
_NO_HEADLINE = re.compile(
    r"^(?:[^A-Z\d'\"]|\d{1,3}[.):]|No\. |Wh[a-z]+:|\".*\"$|Q\W)"
    r"|^(?:And|But|So|Or|If|It|I|We|This|That|As for|Maybe|Here)\b|^CNN: .*\?"
    r"|(?:[!)]|\.\.\.)\W*$|[|\u2022#\[]| v |[a-z\d]{2}(?<!vs)\.[\"')]? [A-Z\"-]|\d\. [A-Z]"
    r"|\.com|http|www|\d{3}[ -]\d{3}|\d:\d|\(\d|, (?:[A-Z][^,]+, [A-Z]|near|\d+ [A-Z]|left,|right,)"
    r"|\b(?:said(?! about)|told|pictured|on [A-Z][a-z]+day|[Ll]ast week|yesterday|question is)\b"
    r"|\b(?:is|was): |; .*\?$|[,;].*;|\((?:left|right)"
)
_NARRATES = re.compile(
    r"\b(?:was|were|had|been|is about|are [a-z]+ed|[a-z]{2,}ed (?:an?|the|that|his|her))\b"
    r"|^(?:You|They|She|He) |\b(?:is the|saw|but is)\b"
    r"|^The .*\b(?:is|are|has|have|that)\b|^An? [a-z]+ [a-z]+s .*\b(?:the|an?)\b"
)
_SAYS = re.compile(r"\bsays?\b")
_REFERS_BACK = re.compile(
    r"(?i)\b(?:it|that|this|these|he|she|they|him|his|her|them|their|I|we|there|question|ever)\b"
)
_DOUBTFUL = re.compile(r"^(?:The|An?|From|In|On|For)\b|\b(?:I|you|your)\b|\(| --? |[\d$]$")
_EXPLAINS = re.compile(r"(?:^|: )(?:How|Why|What|When|Who|Meet|Inside|Five|Ten|\d+) ")
_VERB = re.compile(r" (?:[a-z]+(?:[^su' ]s|ed)|to) ")
_OFFERS = re.compile(
    r"(?i)\b(?:latest|photos?|pictures|images|videos?|timeline|maps?|facts|guide|tips|things"
    r"|to know|by the numbers|scores?|standings|schedule|list|tweets|best|top|most|world's|inside"
    r"|worst|[a-z]+iest|biggest|greatest"
    r"|meet|more (?:on|about|from)|exclusive|CNN)\b|^(?:watch|read|see|track|share|tell us) "
)


def ends_as_prose(line: str) -> bool:
    """Whether it ends with a full stop, or as if more were to follow."""
    return bool(_FULL_STOP.search(line[-8:]))


def asks(line: str) -> bool:
    """Whether it ends as a question."""
    return line.rstrip("'").endswith("?")


def could_be_a_headline(text: str) -> bool:
    """Whether nothing in it rules that out."""
    if not 2 <= text.count(" ") <= 15 or text.count('"') % 2 or _NO_HEADLINE.search(text):
        return False
    framed = LABEL.match(text) or _EXPLAINS.match(text) or asks(text) or _SAYS.search(text)
    return bool(framed or not _NARRATES.search(text))


def reads_as_a_headline(text: str) -> bool:
    """Whether its wording alone makes it likely to be one."""
    words = text.split()
    if len(words) < 4 or not any(map(str.islower, words)):
        return False
    return could_be_a_headline(text) and not asks(text) and not _DOUBTFUL.search(text)


def wording_signs(text: str) -> dict[str, float]:
    """The signs for the score that need nothing but the line."""
    words, question = text.split(), asks(text)
    return {
        "words": 0 if question else min(len(words), 9) - 6,
        "words past eleven": max(0, len(words) - 11),
        "explains": not question and bool(_EXPLAINS.search(text)),
        "has a verb": not question and bool(_VERB.search(text)),
        "addresses the reader": not question and "you" in text.lower(),
        "question": question,
        "question refers back": question and bool(_REFERS_BACK.search(text)),
        "offers something": bool(_OFFERS.search(text)),
        "is a quotation": text[0] == text[-1] == "'",
        "all in capitals": not any(map(str.islower, words)),
        "names": bool(NAME.search(text)),
        "possessive": "'s " in text,
        "number": any(map(str.isdigit, text)),
    }
