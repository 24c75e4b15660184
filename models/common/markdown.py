"""Tables that read well in a terminal and paste into Markdown."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate

from schemas.terminal import printable


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A titled table, whose first column is text and whose others are figures."""
    names, *cells = ([_cell(text) for text in row] for row in (header, *rows))
    sides = ["left", *["right"] * (len(header) - 1)]
    body = tabulate(cells, names, "pipe", disable_numparse=True, colalign=sides if cells else None)
    return f"{printable(title)}\n\n{body}"


def _cell(text: str) -> str:
    return printable(" ".join(text.split())).replace("|", r"\|")
