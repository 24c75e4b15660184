"""JSON Lines: one object a line."""

import itertools
import json

from transforms.articles import Reason, Reject
from transforms.readers.decoding import lines
from transforms.readers.rows import Rows
from transforms.readers.settings import NoArticlesError, ReadingSettings
from transforms.readers.sources import Source, too_large

_OPENING_ROWS = 100


def json_rows(source: Source, settings: ReadingSettings) -> Rows:
    """A key may be absent from some objects, but not from all."""
    keys: dict[str, None] = {}
    rows = _objects(source, keys)
    opening = []  # Held back, so that a table of something else gives an error and no rejects.
    for row in itertools.islice(rows, _OPENING_ROWS):
        opening.append(row)
        if "article" in settings.columns.locate(keys):
            break
    if keys and "article" not in settings.columns.locate(keys):
        settings.columns.check(keys, source.path)
    yield from opening
    yield from rows
    if keys:
        settings.used_columns(keys, source.path)


def _objects(source: Source, keys: dict[str, None]) -> Rows:
    """Also collects the keys that it meets."""
    started = False
    for number, line in enumerate(lines(source.stream), 1):
        if line is None:
            yield number, too_large(source.at(number))
        elif line.strip():
            if not started and (line.strip() in ("[", "{") or line.lstrip().startswith("[{")):
                raise NoArticlesError(
                    f"{source.path} is not JSON Lines: write one object on each line."
                )
            started = True
            try:
                row = json.loads(line, strict=False)
                if not isinstance(row, dict):
                    raise ValueError("the line is not an object")
            except (ValueError, RecursionError) as error:
                yield number, Reject(source.at(number), Reason.UNREADABLE, f"bad JSON: {error}")
                continue
            if len(keys) < 1000:
                keys.update(dict.fromkeys(row))
            yield number, row
