"""CNN/DailyMail `.story` files."""

import re
from pathlib import PurePosixPath

from transforms.articles import Article

_HIGHLIGHT = re.compile(r"^[^\S\n]*@highlight[^\S\n]*$", re.MULTILINE)


def parse_story(text: str, path: str, source: str) -> Article:
    """The story's id is its file name. Only its folder can tell its publisher."""
    article, *highlights = _HIGHLIGHT.split(text)
    file = PurePosixPath(path)
    publisher = file.parent.parent.name if file.parent.name == "stories" else file.parent.name
    return Article(
        doc_id=file.stem,
        text=article.strip(),
        summary=[highlight.strip() for highlight in highlights if highlight.strip()],
        corpus=publisher if publisher in ("cnn", "dailymail") else "cnndm",
        source=source,
    )
