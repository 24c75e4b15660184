"""The New York Times corpus's doubled leads, corrections and abstract suffixes."""

import itertools
import re

_CORRECTION = re.compile(r"(?:Correction|Editors' Note): [A-Z][a-z]+ \d\d?, \d{4}")
_RESIDUE = re.compile(r" ?\[(?:Pages? [A-Z]?\d+[^\]]{0,20}|\?)\]")
_SIZE_MARK = re.compile(r" ?\([SML]\)\.?$")
_ILLUSTRATION = r"(?:photo|graph|chart|map|table|drawing|diagram|cartoon|portrait)s?"
_NOTE = re.compile(rf"{_ILLUSTRATION}(?:(?:,| and) {_ILLUSTRATION})*\.?", re.IGNORECASE)
_BRACKETED_NOTE = re.compile(rf" ?\({_ILLUSTRATION}\)", re.IGNORECASE)


def clean_body(paragraphs: list[str]) -> list[str]:
    """The article as first printed, with its lead once."""
    if paragraphs and paragraphs[0].startswith("LEAD:"):
        lead, *rest = paragraphs
        lead = lead.removeprefix("LEAD:").lstrip()
        repeated = " ".join(rest).startswith(lead)
        paragraphs = rest if repeated else [lead, *rest]
    printed = itertools.takewhile(lambda part: not _CORRECTION.match(part), paragraphs)
    return list(filter(None, map(_repair, printed)))


def clean_abstract(clauses: list[str]) -> list[str]:
    """The clauses, without notes on illustrations and size such as `photo (M)`."""
    bare = (_BRACKETED_NOTE.sub("", _SIZE_MARK.sub("", clause)) for clause in clauses)
    return [_repair(clause) for clause in bare if not _NOTE.fullmatch(clause)]


def _repair(text: str) -> str:
    text = re.sub(r"(?<=\w) (?=\.(?:com|org|net|gov|edu)\b)", "", _RESIDUE.sub("", text))
    return text.replace("''", '"').strip()
