"""CNN/DailyMail `.story` files, and plain text."""

import re
from pathlib import PurePosixPath

from transforms.articles import Article
from transforms.readers.names import publisher, without_compression
from transforms.readers.saved_summaries import summary_sentences
from transforms.readers.settings import ReadingSettings
from transforms.readers.sources import Source

_HIGHLIGHT = re.compile(r"^[^\S\n]*@highlight[^\S\n]*$", re.MULTILINE)


def parse_story(text: str, source: Source, settings: ReadingSettings) -> Article:
    """A story's id is its file name."""
    article, *highlights = _HIGHLIGHT.split(text)
    return Article(
        doc_id=PurePosixPath(source.own_path).stem,
        text=article.strip(),
        summary=summary_sentences(highlights),
        corpus=publisher(source.own_path),
        source=source.name,
    )


def parse_text(text: str, source: Source, settings: ReadingSettings) -> Article:
    """A text's id is its path below the input or inside its archive, less `.txt`."""
    name = without_compression(source.member or source.name)
    return Article(re.sub(r"(?i)\.txt$", "", name), text.strip(), source=source.name)
