"""`.source` and `.target` files, or `.src` and `.tgt`, with one article or summary a line."""

import itertools
import re
from collections.abc import Iterator

from schemas.errors import NewsmillError
from transforms.articles import Article, Reject
from transforms.readers.decoding import lines
from transforms.readers.names import without_compression
from transforms.readers.saved_summaries import summary_sentences
from transforms.readers.sources import Source, too_large

SUFFIXES = r"(source|src|target|tgt)(\.tagged)?((?:\.(?:tokeni[sz]ed|txt|cleaned))?)"

_ENDING = re.compile(rf"\.{SUFFIXES}$", re.IGNORECASE)
_TARGETS = {"source": "target", "src": "tgt"}


def is_target(path: str) -> bool:
    """Whether a name is that of a pair's summaries."""
    found = _ENDING.search(without_compression(path))
    return bool(found and found[1].lower() not in _TARGETS)


def pair_key(path: str) -> str:
    """What the names of a pair's two files have in common."""
    return _ENDING.sub(r"\3", without_compression(path))


def target_names(path: str) -> list[str]:
    """The names that the summaries of a file of articles may have."""
    plain = without_compression(path)
    if not (found := _ENDING.search(plain)) or is_target(path):
        return []
    stem = f"{plain[: found.start()]}.{_TARGETS[found[1].lower()]}"
    endings = dict.fromkeys(("", path[len(plain) :], ".gz"))
    return [f"{stem}{tag}{found[3]}{ending}" for tag in ("", ".tagged") for ending in endings]


def read_pair(source: Source) -> Iterator[Article | Reject]:
    """Pairs lines by number. Files that differ in length, bar blank last lines, are an error."""
    target = source.target
    articles, summaries = _lines(source), _lines(target) if target else iter(())
    for number, (article, summary) in enumerate(
        itertools.zip_longest(articles, summaries, fillvalue=""), 1
    ):
        if article is None or summary is None:
            yield too_large(source.at(number))
        elif not article.strip() and not summary.strip():
            continue
        elif target and not (article and summary):
            longer = number + sum(1 for _ in (articles if article else summaries))
            counts = (longer, number - 1) if article else (number - 1, longer)
            raise NewsmillError(
                f"{source.path} has {counts[0]:,} lines but {target.path} has {counts[1]:,}, so "
                "articles cannot be matched with their summaries."
            )
        else:
            sentences = summary_sentences(summary.replace("\r", " "))
            yield Article(
                source.id_at(number), article.strip(), sentences, source=source.at(number)
            )


def _lines(source: Source) -> Iterator[str | None]:
    """CNN's articles hold lone carriage returns, which end a line only where nothing else does."""
    start = source.stream.peek()
    return lines(source.stream, newline="\n" if b"\n" in start or start.count(b"\r") < 2 else None)
