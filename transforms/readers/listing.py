"""Finds the files that `--input` and `--split_lists` name, without opening them."""

import glob
import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from schemas.errors import NewsmillError
from schemas.manifest import MANIFEST_NAME, UNIT_NAME
from transforms.job.job import WORK_FOLDER
from transforms.readers.decoding import name_as_text
from transforms.readers.files import InputFile
from transforms.readers.formats import (
    SUPPORTED,
    Format,
    detect_format,
    is_clutter,
    pair_key,
    without_gz,
)
from transforms.readers.splits import split_named
from transforms.support import storage
from transforms.support.storage import FileInfo

_LIST_FOLDERS = ("url_lists", "split_lists")
_OFFICIAL_LISTS = [f"all_{s}.txt{gz}" for s in ("train", "val", "test") for gz in ("", ".gz")]
# A local input up to this size is identified by its content, and any other by sizes and times.
_HASHED_FILES, _HASHED_BYTES = 50_000, 2 * 2**30


@dataclass(frozen=True)
class Listing:
    """The files to read, in order."""

    files: list[InputFile]
    ignored: list[str]  # Files in a folder or glob whose format is unknown.
    digest: str


def normalise(path: str) -> str:
    """An absolute path with no final slash, which means the same to every worker."""
    if storage.is_remote(path):
        return path.rstrip("/")
    return os.path.abspath(os.path.expanduser(path))


def list_inputs(inputs: Sequence[str], lists: Sequence[str] = ()) -> Listing:
    """Expands files, folders and globs. Each must yield something to read."""
    found: dict[str, FileInfo] = {}
    ignored, bases = [], []
    for given in inputs:
        base, infos = _expand(given)
        bases.append(base)
        if [info.path for info in infos] == [given]:
            _check_named_file(infos[0])
        else:
            data = [info for info in infos if _is_data(info.path, base) and info.path not in lists]
            infos = [info for info in data if _is_read_unasked(info.path)]
            ignored += [info.path for info in data if not _is_read_unasked(info.path)]
        if not infos:
            raise NewsmillError(f"{given} holds no file to read. Formats: {SUPPORTED}.")
        found.update((info.path, info) for info in infos)
    found |= {info.path: info for path in found for info in _sibling_targets(path)}

    shared = len(_shared_folder(bases))
    targets = {pair_key(path): path for path in found if detect_format(path) is Format.TARGET}
    files = []
    for path, info in found.items():
        if (kind := detect_format(path)) is not Format.TARGET:
            target = targets.pop(pair_key(path), None) if kind is Format.SOURCE else None
            files.append(InputFile(path, path[shared:], info.size, target))
    if not files:
        raise NewsmillError(f"{inputs[0]} holds no file to read: a .target needs its .source.")
    return Listing(files, [*ignored, *targets.values()], _digest(list(found.values()), shared))


def _shared_folder(folders: Sequence[str]) -> str:
    """With its final slash."""
    levels = zip(*(folder.split("/") for folder in folders), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda n: len(set(n)) == 1, levels))


def find_split_lists(named: Sequence[str], inputs: Sequence[str]) -> list[str]:
    """The lists that the user named or else, for each input, the nearest ones beside it."""
    if not named:
        folders = dict.fromkeys(_folder_of(path) for path in inputs)
        return list(dict.fromkeys(path for folder in folders for path in _lists_near(folder)))
    paths = []
    for given in named:
        infos = _expand(given)[1]
        is_file = [info.path for info in infos] == [given]
        if not (chosen := [given] if is_file else _choose_lists(infos)):
            raise NewsmillError(f"{given} holds no list whose name says train, val or test.")
        paths += chosen
    return paths


def _lists_near(folder: str) -> list[str]:
    for _ in range(3):  # Enough to get from cnn/stories to the folder that holds cnn.
        paths = _choose_lists(
            [i for name in _LIST_FOLDERS for i in storage.walk(f"{folder}/{name}")]
        )
        paths = paths or [p for n in _OFFICIAL_LISTS if storage.exists(p := f"{folder}/{n}")]
        if paths or re.fullmatch(r"(\w+://[^/]+)?", folder):
            return paths
        folder = folder.rpartition("/")[0]
    return []


def _choose_lists(infos: Sequence[FileInfo]) -> list[str]:
    """See et al.'s folder also has a list for each publisher, which `all_*` repeats."""
    names = {info.path: info.path.rpartition("/")[2] for info in infos}
    lists = [path for path, name in names.items() if split_named(name) and not is_clutter(name)]
    return [path for path in lists if names[path] in _OFFICIAL_LISTS] or lists


def _folder_of(given: str) -> str:
    """The folder that an input is, or lies in."""
    if os.path.isdir(given):
        return given
    if os.path.isfile(given) or (detect_format(given) and not glob.has_magic(given)):
        return given.rpartition("/")[0]
    return re.sub(r"/[^/]*[*?\[].*", "", given)


def _expand(given: str) -> tuple[str, list[FileInfo]]:
    if storage.is_remote(given):
        infos = storage.match(given) or storage.walk(given)
    else:
        paths = [given] if os.path.exists(given) else sorted(glob.glob(given, recursive=True))
        if not paths:
            raise NewsmillError(f"{given} does not exist.")
        infos = [
            info
            for path in paths
            for info in (storage.walk(path) if os.path.isdir(path) else [storage.local_info(path)])
        ]
    if not infos:
        raise NewsmillError(f"{given} is empty, or does not exist.")
    is_file = [info.path for info in infos] == [given]
    return given.rpartition("/")[0] if is_file else _folder_of(given), infos


def _check_named_file(info: FileInfo) -> None:
    if detect_format(info.path) is None:
        raise NewsmillError(f"{info.path} is in no known format. Formats: {SUPPORTED}.")
    if info.size == 0:
        raise NewsmillError(f"{info.path} is empty.")


def _sibling_targets(path: str) -> list[FileInfo]:
    if detect_format(path) is not Format.SOURCE:
        return []
    before, _, after = without_gz(path).rpartition(".source")
    for target in (f"{before}.target{after}", f"{before}.target{after}.gz"):
        if before and storage.exists(target):
            return _expand(target)[1]
    return []


def _is_data(path: str, base: str) -> bool:
    """Leaves out clutter, split lists and whatever an earlier job wrote."""
    *folders, name = path[len(base) + 1 :].split("/")
    ours = WORK_FOLDER in folders or name == MANIFEST_NAME or UNIT_NAME.match(name)
    is_list = name in _OFFICIAL_LISTS or any(folder in _LIST_FOLDERS for folder in folders)
    return not (ours or is_list or is_clutter(path[len(base) :]))


def _is_read_unasked(path: str) -> bool:
    """In a folder, `.json` and `.tsv` files are more often notes on the data than data."""
    return bool(detect_format(path)) and not without_gz(path).lower().endswith((".json", ".tsv"))


def _digest(infos: Sequence[FileInfo], shared: int) -> str:
    small = len(infos) <= _HASHED_FILES and sum(info.size for info in infos) <= _HASHED_BYTES
    digest = hashlib.sha256()
    for info in infos:
        by_content = small and not storage.is_remote(info.path)
        stamp = _content_digest(info.path) if by_content else info.modified
        digest.update(ascii((name_as_text(info.path[shared:]), info.size, stamp)).encode())
    return digest.hexdigest()[:16]


def _content_digest(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # Staging reports it.
