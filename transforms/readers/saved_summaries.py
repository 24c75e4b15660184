"""A summary's sentences, however it was saved."""

import ast
import json
import re
import warnings
from collections.abc import Sequence

_MARKS = re.compile(
    r"</?(?:[tsqnp]|li|[uo]l)>|<br ?/?>|<S_SEP>|\[X_SEP\]|@highlight\b", re.IGNORECASE
)
_BREAKS = re.compile(
    rf"{_MARKS.pattern}|[\n\r\v\f\u2028\u2029]|(?<=[.!?'\"])\s{{3,}}", _MARKS.flags
)
_STRING = re.compile(r"""u?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")""", re.DOTALL)
_LIST = re.compile(rf"\s*\[\s*+(?:{_STRING.pattern}[\s,]*+)*+\]\s*", re.DOTALL)


def summary_sentences(saved: str | Sequence[str]) -> list[str] | str:
    """The sentences, or prose for the parser to split where nothing marks them.

    They may be a list, a list as Python, NumPy or JSON prints one, lines, or parted by tags.
    """
    items = printed_list(saved) if isinstance(saved, str) else saved
    parts = (
        _BREAKS.split(str(saved))
        if items is None
        else [part for item in items for part in _MARKS.split(item)]
    )
    sentences = [part.strip() for part in parts if part.strip()]
    return sentences[0] if items is None and len(sentences) == 1 else sentences


def printed_list(cell: str) -> list[str] | None:
    """The texts in a cell such as `['a', 'b']`, which is what a CSV file makes of a list."""
    if not _LIST.fullmatch(cell):
        return None
    try:
        return [_unquoted(string) for string in _STRING.findall(cell)]
    except (SyntaxError, ValueError):
        return None


def _unquoted(string: str) -> str:
    try:
        text: str = json.loads(string, strict=False)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # Of escapes that Python does not know.
            text = ast.literal_eval(string)
    return storable(text)


def storable(text: str) -> str:
    """An escape can spell half of a surrogate pair, which no UTF-8 file can store."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
