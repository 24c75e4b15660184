"""Sentences that say who made the story: contributors, sign-offs and notes on the author."""

import re
from collections.abc import Callable

_MAX_CHARS = 400

_FILED = r"(?:wrote|reported|contributed)(?: and \w+)?(?: th\w+ \w+)? (?:from|in|near) [A-Z]"
_CREDITS = re.compile(
    r"contribut\w+ (?:\w+ )?to this (?:report|story|article|piece|post)"
    r"|CNN's .{3,200} contributed(?: reporting| to the report)?\W?$"
    r"|^(?:Additional )?[Rr]eporting(?: [Bb]y|:) [A-Z]"
    rf"|(?:CNN's|[Jj]ournalists?) .{{3,200}} {_FILED}"
)
_SIGN_OFF = re.compile(rf"[A-Z]\D{{3,200}} {_FILED}\D*")
_CREDIT_WORDS = frozenset(
    """
    and also the in from of at for with by to this as well contributed contributing report story
    article piece post wrote reported reporting editing writing journalist journalists freelance
    writer writers staff reporter reporters correspondent correspondents producer producers editor
    senior deputy director medical chief national political international contributor
    meteorologist meteorologists did intern affiliate affiliates special librarian has have near de
    del dos da di du le la van von der al el bin en ur ul ol while plus border which was written
    """.split()  # noqa: SIM905
)
_LOWER_WORD = re.compile(r"(?<![\w.\"'\u2019-])[a-z]+\b(?![.-]\w)")
_AUTHOR = re.compile(
    r"(?:[A-Z][\w.'-]* ){1,3}(?P<surname>[A-Z][\w'-]{2,}) (?:Jr\. )?is (?:an?|CNN's) "
    r"(?:[\w-]+ ){0,4}(?:writer|journalist|correspondent|producer|columnist)\b[^\"]{0,200}"
)


def is_credit(sentence: str) -> bool:
    """Whether it only names those who contributed."""
    return _only_names(sentence, _CREDITS.search)


def is_sign_off(sentence: str) -> bool:
    """Whether it says who filed from where. Only at a story's end is that sure to be a credit."""
    return _only_names(sentence, _SIGN_OFF.fullmatch)


def without_author_note(paragraphs: list[str]) -> list[str]:
    """Without a last paragraph that introduces a writer whom the story never mentions."""
    note = _AUTHOR.fullmatch(paragraphs[-1]) if len(paragraphs) > 5 else None
    if not note or any(note["surname"] in paragraph for paragraph in paragraphs[:-1]):
        return paragraphs
    return paragraphs[:-1]


def _only_names(sentence: str, matches: Callable[[str], object]) -> bool:
    """A credit has only names and a few words of its own."""
    return (
        len(sentence) <= _MAX_CHARS
        and ("contribut" in sentence or "eport" in sentence or "wrote" in sentence)
        and _CREDIT_WORDS.issuperset(_LOWER_WORD.findall(sentence))
        and bool(matches(sentence))
    )
