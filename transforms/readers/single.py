"""Files and archive members that hold one document each."""

from pathlib import PurePosixPath
from typing import IO

from transforms.articles import MAX_FILE_BYTES, Article, Reason, Reject
from transforms.readers.decoding import decode
from transforms.readers.nitf import parse_nitf
from transforms.readers.stories import parse_story


def read_single(file: IO[bytes], path: str, name: str, source: str) -> Article | Reject:
    """Reads a `.story`, `.xml` or `.txt`. A text file's id is `name`, less its suffix."""
    content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        return too_large(source)
    text, suffix = decode(content), PurePosixPath(path).suffix.lower()
    if suffix == ".story":
        return parse_story(text, path, source)
    if suffix == ".xml":
        return parse_nitf(text, path, source)
    return Article(name[: -len(suffix)], text.strip(), source=source)


def too_large(source: str) -> Reject:
    """The reject for a file, member or line that is past the limit, and so is not parsed."""
    return Reject(source, Reason.TOO_LARGE, f"larger than the limit of {MAX_FILE_BYTES:,} bytes")
