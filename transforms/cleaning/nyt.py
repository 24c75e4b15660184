"""The New York Times corpus's doubled leads, corrections, typesetting codes and abstract notes."""

import re

_CORRECTION = re.compile(r"(?:Correction|Editors?'s? Note): [A-Z][a-z]+\.? \d\d?, \d{4}")
_RESIDUE = re.compile(r" ?\[(?:Pages? [A-Z]?\d+[^\]]{0,20}|\?)\]")
_TABLE_CODE = re.compile(r"\*\d\d?\*(?:\*\* ?([^*]{1,200}?) ?\*\*)?")
_SIZE_MARK = re.compile(r" ?\([SML]\)\W?[a-z]?$")
_ILLUSTRATION = r"(?:photo|graph|chart|map|table|drawing|diagram|cartoon|portrait)s?"
_NOTE = re.compile(
    rf"{_ILLUSTRATION}(?:(?:,| and) {_ILLUSTRATION})*(?: \([^()]*\))?\.?", re.IGNORECASE
)
_DESCRIBED_NOTE = re.compile(
    rf"{_ILLUSTRATION} (?:of|showing) (?!.* (?:is|are|was|were|has|have) )"
)
_BRACKETED_NOTE = re.compile(rf" ?\({_ILLUSTRATION}\)", re.IGNORECASE)
_MAX_LEAD_PARAGRAPHS = 20


def clean_body(paragraphs: list[str]) -> list[str]:
    """The article as first printed, with its lead once."""
    repaired = (_repair(_TABLE_CODE.sub(r"\1", part)) for part in paragraphs)
    return _before_corrections(_with_one_lead(list(filter(None, repaired))))


def clean_abstract(clauses: list[str]) -> list[str]:
    """The clauses, without notes on illustrations and size such as `photo of mayor (M)`."""
    bare = (_BRACKETED_NOTE.sub("", _SIZE_MARK.sub("", clause)) for clause in clauses)
    kept = [_repair(clause) for clause in bare if clause and not _NOTE.fullmatch(clause)]
    while len(kept) > 1 and _DESCRIBED_NOTE.match(kept[-1]):
        kept.pop()
    return kept


def _with_one_lead(paragraphs: list[str]) -> list[str]:
    """`LEAD:` heads a copy of one paragraph or more, which need not be the story's first."""
    if not paragraphs or not paragraphs[0].startswith("LEAD:"):
        return paragraphs
    parts = list(filter(None, [paragraphs[0].removeprefix("LEAD:").lstrip(), *paragraphs[1:]]))
    for size in range(min(len(parts) // 2, _MAX_LEAD_PARAGRAPHS), 0, -1):
        if f" {' '.join(parts[:size])} " in f" {' '.join(parts[size:])} ":
            return parts[size:]
    return parts


def _before_corrections(paragraphs: list[str]) -> list[str]:
    """An appended correction may follow its column's name in capitals, or the story's last stop."""
    for number, part in enumerate(paragraphs):
        if found := _CORRECTION.search(part):
            before = part[: found.start()].rstrip()
            if before.endswith((".", '."', "?", "!")):
                return [*paragraphs[:number], before]
            if number and (not before or before.isupper()):
                return paragraphs[:number]
    return paragraphs


def _repair(text: str) -> str:
    text = re.sub(r"(?<=\w) (?=\.(?:com|org|net|gov|edu)\b)", "", _RESIDUE.sub("", text))
    return re.sub(r"(?<=[^\s(])'''", "'\"", text).replace("''", '"').strip()
