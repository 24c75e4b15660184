"""Finds the files that `--input` names, without opening them, and reads their split lists."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from schemas.errors import NewsmillError
from schemas.manifest import MANIFEST_NAME, UNIT_NAME
from transforms.readers import names
from transforms.readers.decoding import name_as_text
from transforms.readers.files import InputFile
from transforms.readers.formats import FORMATS, NAME_A_FORMAT, format_of
from transforms.readers.formats.pairs import is_target, pair_key, target_names
from transforms.readers.notes import Note, Notes
from transforms.readers.settings import ReadingSettings
from transforms.readers.split_lists import SplitLists, choose_lists, lists_near
from transforms.support import storage
from transforms.support.storage import FileInfo

# A local input up to this size is identified by its content, and any other by sizes and times.
_HASHED_FILES, _HASHED_BYTES = 50_000, 2 * 2**30


@dataclass(frozen=True)
class Listing:
    """The files to read, in order, and the lists that split them."""

    files: list[InputFile]
    lists: SplitLists
    list_paths: list[str]
    notes: Notes
    digest: str  # Of all that the files and their paths give to the rows.

    @property
    def warnings(self) -> list[str]:
        """What was passed over."""
        return self.notes.warnings()


def normalise(path: str) -> str:
    """An absolute path with no final slash, which means the same to every worker."""
    if storage.is_remote(path):
        return path.rstrip("/")
    return os.path.abspath(os.path.expanduser(path))


def list_inputs(
    inputs: Sequence[str], settings: ReadingSettings, skip: Sequence[str] = ()
) -> Listing:
    """Expands files, folders and globs, but for folders whose name is in `skip`.

    Each input must yield something to read.
    """
    notes, inputs = Notes(), [normalise(path) for path in inputs]
    list_paths = [
        p for given in settings.split_lists for p in _named_lists(normalise(given), notes)
    ]
    excluded = tuple(f"{normalise(path)}/" for path in (*settings.exclude, *list_paths))
    found: dict[str, FileInfo] = {}
    bases, met = [], []
    for given in inputs:
        base, infos = _expand(given)
        bases.append(base)
        if [info.path for info in infos] == [given]:
            if given in list_paths or names.is_split_list(given.rpartition("/")[2]):
                continue  # A shell's `cnn/*` names the lists too.
            _check_named_file(infos[0], settings)
        else:
            below = {
                info: name
                for info in infos
                if not f"{info.path}/".startswith(excluded)
                and not _is_passed_over(name := info.path[len(base) + 1 :], skip)
            }
            met += [info.path for info, name in below.items() if names.is_split_list(name)]
            data = [info for info, name in below.items() if not names.is_split_list(name)]
            infos = _readable(data, given, settings, notes)
        found.update((info.path, info) for info in infos)
    if not settings.split_lists:
        near = [path for base in dict.fromkeys(bases) for path in lists_near(base)]
        list_paths = _choose(list(dict.fromkeys(near + met)), notes)
    if settings.only_listed and not list_paths:
        raise NewsmillError("--only_listed needs lists: pass --split_lists.")

    shared = _shared_folder(bases)
    found |= {info.path: info for path in found for info in _sibling_target(path)}
    files = _paired(found, shared, settings, notes)
    if not files:
        raise NewsmillError(
            f"{inputs[0]} holds no file to read, but only summaries or split lists."
        )
    lists = SplitLists.read(list_paths, named_by_user=bool(settings.split_lists))
    return Listing(files, lists, list_paths, notes, _digest(list(found.values()), shared))


def _expand(given: str) -> tuple[str, list[FileInfo]]:
    """The folder that an input is or lies in, and its files."""
    if not (infos := storage.expand(given)):
        raise NewsmillError(f"{given} is empty, or does not exist.")
    if [info.path for info in infos] == [given]:
        return given.rpartition("/")[0], infos
    is_folder = infos[0].path.startswith(f"{given}/")
    return given if is_folder else re.sub(r"/[^/]*[*?\[].*", "", given), infos


def _check_named_file(info: FileInfo, settings: ReadingSettings) -> None:
    if format_of(info.path, settings.format) is None:
        raise NewsmillError(f"{info.path} is in no known format. {NAME_A_FORMAT}")
    if info.size == 0:
        storage.open_binary(info.path).close()  # A broken link has a better message.
        raise NewsmillError(f"{info.path} is empty.")


def _is_passed_over(relative_path: str, skip: Sequence[str]) -> bool:
    """Clutter, and whatever an earlier job wrote."""
    *folders, name = relative_path.split("/")
    ours = any(folder in skip for folder in folders) or name == MANIFEST_NAME
    return bool(ours or UNIT_NAME.match(name) or names.is_clutter(relative_path))


def _readable(
    infos: Sequence[FileInfo], given: str, settings: ReadingSettings, notes: Notes
) -> list[FileInfo]:
    """Beside other data, `.json` and `.tsv` files are more often notes on it than more of it."""
    known = [info for info in infos if format_of(info.path, settings.format)]
    doubtful = () if settings.format else (".json", ".tsv", ".tab")
    sure = [i for i in known if not names.without_compression(i.path).lower().endswith(doubtful)]
    if not (chosen := sure or known):
        raise NewsmillError(f"{given} holds no file to read. {NAME_A_FORMAT}")
    for info in sorted(set(infos).difference(chosen)):
        notes.add(Note.IGNORED_FILE, name_as_text(info.path))
    return chosen


def _named_lists(given: str, notes: Notes) -> list[str]:
    paths = [info.path for info in _expand(given)[1]]
    if not (chosen := paths if paths == [given] else _choose(paths, notes)):
        raise NewsmillError(f"{given} holds no list whose name says train, val or test.")
    return chosen


def _choose(paths: Sequence[str], notes: Notes) -> list[str]:
    chosen, unused = choose_lists(paths)
    for path in unused:
        if format_of(path) in (None, FORMATS["txt"]):
            notes.add(Note.UNUSED_LIST, name_as_text(path))
    return chosen


def _shared_folder(folders: Sequence[str]) -> str:
    """With its final slash."""
    levels = zip(*(folder.split("/") for folder in folders), strict=False)
    return "".join(f"{level[0]}/" for level in takewhile(lambda n: len(set(n)) == 1, levels))


def _outer_split(shared: str) -> str | None:
    """`data/test` is a split if it lies beside another, such as `data/train`. `~/dev` is none."""
    parent, _, name = shared.rstrip("/").rpartition("/")
    if not (split := names.split_named(name, exactly=True)) or not os.access(parent, os.R_OK):
        return None
    beside = (name for name in os.listdir(parent) if os.path.isdir(f"{parent}/{name}"))
    others = {names.split_named(name, exactly=True) for name in beside} - {None, split}
    return split if others else None


def _sibling_target(path: str) -> list[FileInfo]:
    return next((storage.expand(name) for name in target_names(path) if storage.exists(name)), [])


def _paired(
    found: dict[str, FileInfo], shared: str, settings: ReadingSettings, notes: Notes
) -> list[InputFile]:
    halves = {path for path in found if format_of(path, settings.format) is FORMATS["source"]}
    summaries = {path for path in halves if is_target(path)}
    targets = {pair_key(path): path for path in sorted(summaries)}
    outer_split, files = _outer_split(shared), []
    for path, info in found.items():
        if path not in summaries:
            target = targets.get(pair_key(path)) if path in halves else None
            files.append(InputFile(path, path[len(shared) :], info.size, target, outer_split))
    for path in sorted(summaries.difference(file.target for file in files)):
        notes.add(Note.IGNORED_FILE, name_as_text(path))
    return files


def _digest(infos: Sequence[FileInfo], shared: str) -> str:
    small = len(infos) <= _HASHED_FILES and sum(info.size for info in infos) <= _HASHED_BYTES
    digest = hashlib.sha256(ascii(_outer_split(shared)).encode())
    for path, size, modified in infos:
        stamp = _content_digest(path) if small and not storage.is_remote(path) else modified
        said = (names.publisher(path), names.date_in_path(path))  # By folders above the input too.
        digest.update(ascii((name_as_text(path[len(shared) :]), size, stamp, said)).encode())
    return digest.hexdigest()[:16]


def _content_digest(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # Staging reports it.
