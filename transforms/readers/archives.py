"""Tar archives, read in one pass. A member's name is only a label: nothing is extracted."""

import tarfile
from collections.abc import Callable, Iterator
from typing import IO, Any, Self

from transforms.articles import MAX_FILE_BYTES, Article, Reject
from transforms.readers.decoding import decompressed
from transforms.readers.formats import Format, detect_format, is_clutter, without_gz
from transforms.readers.single import read_single, too_large

_EXTENDED_HEADERS = (b"L", b"K", b"x", b"X", b"g")  # Long names and attributes, held in memory.


class _Member(tarfile.TarInfo):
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


def read_archive(
    file: IO[bytes], path: str, ignore: Callable[[str], None]
) -> Iterator[Article | Reject]:
    """The archive's documents. `ignore` is told of each member that is not one."""
    stream = decompressed(file)
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_Member, encoding="utf-8") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep them all.
            name = member.name.removeprefix("./")
            source = f"{path}!{name}"
            if member.isdir() or is_clutter(name):
                continue
            known = detect_format(name) is Format.SINGLE and name == without_gz(name)
            if not (member.isfile() and known):
                ignore(source)
            elif member.size > MAX_FILE_BYTES:
                yield too_large(source)
            elif content := archive.extractfile(member):
                yield read_single(content, name, name, source)
        if archive.fileobj.read(2**20).strip(b"\0"):
            raise tarfile.ReadError("there is data after the end-of-archive mark")
    while stream.read(2**20):  # Reaching the end makes gzip verify its checksum.
        pass
