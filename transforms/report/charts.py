"""Counts, shaped for the page's bar charts."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_MOST_BINS = 20
_TAIL = 0.01  # The share of values that a histogram may fold into its last bin.


class Bar(NamedTuple):
    """`share` is of the chart's longest bar, in percent."""

    label: str
    figure: str
    share: float


def bars(values: Mapping[str, float], figure: str = "{:,.0f}") -> list[Bar]:
    """One bar a value, in the order given."""
    longest = max(values.values(), default=0) or 1
    return [Bar(k, figure.format(v), round(100 * v / longest, 1)) for k, v in values.items()]


def histogram(counts: Counter[int], unit: str = "") -> list[Bar]:
    """Bins of a round width from 0, with a long tail folded into the last."""
    if not counts:
        return []
    values = sorted(counts)
    below = itertools.accumulate(counts[value] for value in values)
    top = next(v for v, n in zip(values, below, strict=True) if n >= (1 - _TAIL) * counts.total())
    widths = (step * 10**power for power in itertools.count() for step in (1, 2, 5))
    width = next(width for width in widths if top // width < _MOST_BINS)
    last, bins = top // width, Counter[int]()
    for value, count in counts.items():
        bins[min(value // width, last)] += count
    labels = [f"{number * width:,}{unit}" for number in range(last + 1)]
    labels[-1] += "+" * (values[-1] >= (last + 1) * width)
    return bars({label: bins[number] for number, label in enumerate(labels)})


def ticks(columns: Sequence[Bar]) -> list[int]:
    """The columns that have room for a label. The tallest comes first."""
    step = 1 + (len(columns) > 8) + (len(columns) > 14)
    tallest = max(range(len(columns)), key=lambda place: columns[place].share, default=0)
    chosen = [tallest]
    for place in [len(columns) - 1, *range(tallest % step, len(columns), step)]:
        if all(abs(place - other) >= step for other in chosen):
            chosen.append(place)
    return chosen


def mean(counts: Counter[int]) -> float | None:
    """Of the counted values."""
    return sum(value * n for value, n in counts.items()) / counts.total() if counts else None
