"""`.source` and `.target` files, with one article or summary a line."""

import itertools
import re
from collections.abc import Iterator
from typing import IO

from schemas.errors import NewsmillError
from transforms.articles import Article, Reject
from transforms.readers.decoding import lines, open_text
from transforms.readers.single import too_large

_SENTENCE_MARKS = re.compile(r"</?[tsqn]>|(?<=[.!?'\"])\s{3,}")


def read_pair(
    source: IO[bytes], target: IO[bytes] | None, path: str, target_path: str | None, name: str
) -> Iterator[Article | Reject]:
    """Pairs lines by number. Files that differ in length, bar blank last lines, are an error."""
    articles = lines(open_text(source, keep_lone_returns=True))
    summaries = lines(open_text(target, keep_lone_returns=True)) if target else iter(())
    for number, (article, summary) in enumerate(
        itertools.zip_longest(articles, summaries, fillvalue=""), 1
    ):
        where = f"{path}:{number}"
        if article is None or summary is None:
            yield too_large(where)
        elif not article.strip() and not summary.strip():
            continue
        elif target and not (article and summary):
            longer = number + sum(1 for _ in (articles if article else summaries))
            counts = (longer, number - 1) if article else (number - 1, longer)
            raise NewsmillError(
                f"{path} has {counts[0]:,} lines but {target_path} has {counts[1]:,}, so "
                "articles cannot be matched with their summaries."
            )
        else:
            parts = [part.strip() for part in _SENTENCE_MARKS.split(summary) if part.strip()]
            sentences = parts if len(parts) != 1 else parts[0]
            yield Article(f"{name}:{number}", article.strip(), sentences, source=where)
