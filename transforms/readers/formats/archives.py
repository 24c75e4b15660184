"""Tar and zip archives. A member's name is only a label: nothing is extracted."""

import stat
import tarfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any, NamedTuple, Self

from schemas.errors import NewsmillError
from transforms.articles import MAX_FILE_BYTES
from transforms.readers.sources import Source

_EXTENDED_HEADERS = (b"L", b"K", b"x", b"X", b"g")  # Long names and attributes, held in memory.


class Member(NamedTuple):
    """A file in an archive, which can be read until the next is asked for."""

    name: str
    content: IO[bytes] | None  # A link has none.


class _Header(tarfile.TarInfo):
    """`tarfile` takes a cut or garbled header for the archive's end. This takes it for damage."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":
                raise
            raise tarfile.ReadError(str(error)) from error

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        if self.type in _EXTENDED_HEADERS and self.size > MAX_FILE_BYTES:
            raise tarfile.ReadError(f"a header claims {self.size:,} bytes")
        return super()._proc_member(archive)  # type: ignore[misc]


def tar_members(source: Source) -> Iterator[Member]:
    """Reads in one pass."""
    stream = source.stream
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_Header, encoding="utf-8") as archive:
        while header := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep them all.
            if not header.isdir():
                content = archive.extractfile(header) if header.isfile() else None
                yield Member(header.name.removeprefix("./"), content)
        if archive.fileobj.read(2**20).strip(b"\0"):
            raise tarfile.ReadError("there is data after the end-of-archive mark")
    while stream.read(2**20):  # Reaching the end has the checksum verified.
        pass


def zip_members(source: Source) -> Iterator[Member]:
    """Reads in the archive's own order."""
    with source.seekable() as file, zipfile.ZipFile(file) as archive:
        for header in archive.infolist():
            name = header.filename.replace("\\", "/").removeprefix("./")
            if stat.S_ISLNK(header.external_attr >> 16):
                yield Member(name, None)
            elif not name.endswith("/"):
                try:
                    content = archive.open(header.filename if header.flag_bits & 1 else header)
                except RuntimeError as error:  # A password, or an unknown compression.
                    raise NewsmillError(f"Unpack {source.path} first: {error}.") from error
                with content:
                    yield Member(name, content)
