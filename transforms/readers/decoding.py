"""Bytes to text: the one place that knows about compression, encodings and line ends."""

import codecs
import gzip
import io
from collections.abc import Iterator
from typing import IO, Any, cast

from transforms.articles import MAX_FILE_BYTES

_SNIFF_BYTES = 2**16


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("newsmill.windows", _as_windows_1252)


def _codec(start: bytes) -> tuple[str, str]:
    """UTF-16 if so marked. Otherwise UTF-8, in which any other byte is read as Windows-1252."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16", "replace"
    return "utf-8-sig", "newsmill.windows"


def decode(content: bytes) -> str:
    """The text of a whole file, with `\\n` line ends."""
    return content.decode(*_codec(content)).replace("\r\n", "\n").replace("\r", "\n")


def name_as_text(name: str) -> str:
    """A file name without the escapes by which Python keeps bytes that its locale cannot decode."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "newsmill.windows")


def decompressed(file: IO[bytes]) -> "io.BufferedReader[Any]":
    """A file's content, gunzipped if it is gzip, whatever its name says."""
    stream = io.BufferedReader(cast(io.RawIOBase, file), _SNIFF_BYTES)
    if stream.peek(2).startswith(b"\x1f\x8b"):
        return io.BufferedReader(cast(io.RawIOBase, gzip.GzipFile(fileobj=stream)), _SNIFF_BYTES)
    return stream


def open_text(file: IO[bytes], keep_lone_returns: bool = False) -> IO[str]:
    """A stream of text. A lone `\\r` ends a line, unless kept; in a file with no `\\n`, always."""
    stream = decompressed(file)
    start = stream.peek(_SNIFF_BYTES)
    only_returns = b"\n" not in start and start.count(b"\r") > 1
    newline = "\n" if keep_lone_returns and not only_returns else None
    return io.TextIOWrapper(stream, *_codec(start), newline=newline)


def lines(text: IO[str], limit: int = MAX_FILE_BYTES) -> Iterator[str | None]:
    """Each line, with `None` in place of one past `limit`, which is never held in memory."""
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            yield line
            continue
        while line and not line.endswith("\n"):
            line = text.readline(limit)
        yield None
