"""Bytes to text: the one place that knows about compression, encodings and line ends."""

import io
import lzma
import zlib
from collections.abc import Iterator
from typing import IO, Any, cast

import xopen
from ftfy import guess_bytes

from transforms.articles import MAX_FILE_BYTES

DECOMPRESSION_ERRORS: tuple[type[Exception], ...] = (
    EOFError,
    lzma.LZMAError,
    xopen.zstd.ZstdError,
    *(module.error for module in (zlib, xopen.isal_zlib, xopen.zlib_ng) if module),
)


class Stream(io.BufferedReader):
    """Bytes that can be peeked at. With no name, xopen goes by the content, which cannot lie."""

    name = ""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(cast(Any, file), 2**16)

    def seekable(self) -> bool:
        """Never: a tar archive's member would raise if it were asked."""
        return False


def decompressed(file: IO[bytes]) -> Stream:
    """A file's content, be it stored plain or as gzip, bzip2, xz or Zstandard."""
    return Stream(xopen.xopen(cast(IO[bytes], Stream(file)), "rb", threads=0))


def decode(content: bytes) -> str:
    """The text of a whole file, with `\\n` line ends."""
    return _text(content).replace("\r\n", "\n").replace("\r", "\n")


def name_as_text(name: str) -> str:
    """A file name without the escapes by which Python keeps bytes that its locale cannot decode."""
    return name if name.isascii() else _text(name.encode("utf-8", "surrogateescape"))


def lines(
    stream: Stream, limit: int = MAX_FILE_BYTES, newline: str | None = None
) -> Iterator[str | None]:
    """Each line, with `None` in place of one past `limit`, which is never held in memory."""
    # A file's start says only how wide its line ends are. Each line says its own encoding.
    width = guess_bytes(stream.peek(2)[:2])[1], "surrogateescape"
    text = io.TextIOWrapper(stream, *width, newline=newline)
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            yield line if line.isascii() else _text(line.encode(*width))
            continue
        while line and not line.endswith("\n"):
            line = text.readline(limit)
        yield None


def _text(content: bytes) -> str:
    return guess_bytes(content)[0].removeprefix("\ufeff")
