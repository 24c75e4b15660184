"""Words for the terminal, which users' ids, names and text must not control."""

import re

# Control codes, line separators, marks that reorder a line, and the bytes of undecodable names.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object, *, lines: bool = False) -> str:
    """`str(text)` on one line, with control codes spelled out. `lines` keeps its newlines."""
    parts = str(text).split("\n") if lines else [str(text)]
    return "\n".join(_CONTROL.sub(lambda found: ascii(found[0])[1:-1], part) for part in parts)


def counted(count: int, one: str, many: str = "") -> str:
    """A number with the words that agree with it. The usual plural adds an s."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
