"""The day that a table's cell names."""

import re
from datetime import UTC, date, datetime

from dateutil import parser

_YEAR_FIRST = re.compile(
    r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)|(\d{4})()(\d\d)(\d\d)(\d{6})?(?!\d)"
)
_EPOCH = re.compile(r"(\d{9,10})(?:\d{3}|\d{6}|\d{9})?(?:\.\d+)?")  # In seconds, or finer units.


def parse_date(text: str) -> str | None:
    """YYYYMMDD, unless the text is no whole date, or could be two, as 01/02/2024 could."""
    try:
        if found := _YEAR_FIRST.match(text):
            year, _, month, day = [part for part in found.groups() if part is not None][:4]
            days = {date(int(year), int(month), int(day))}
        elif found := _EPOCH.fullmatch(text):
            days = {datetime.fromtimestamp(int(found[1]), UTC).date()}
        else:  # What the text leaves open differs between the two readings.
            days = {
                parser.parse(text[:100], default=default, dayfirst=dayfirst, ignoretz=True).date()
                for default, dayfirst in (
                    (datetime(2000, 1, 1), False),
                    (datetime(2004, 3, 3), True),
                )
            }
    except (ValueError, ArithmeticError):
        return None
    return days.pop().isoformat().replace("-", "") if len(days) == 1 else None
