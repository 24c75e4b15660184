"""Tables that read well in a terminal and paste into Markdown."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A titled table, whose first column is text and whose others are figures."""
    lines = [[" ".join(cell.split()).replace("|", r"\|") for cell in r] for r in (header, *rows)]
    first, *rest = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in rest)])
    padded = ([line[0].ljust(first), *map(str.rjust, line[1:], rest)] for line in lines)
    return "\n".join([title, "", *(f"| {' | '.join(cells)} |" for cells in padded)])
