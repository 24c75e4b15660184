"""What the names of files and folders say, apart from their format."""

import re
from pathlib import PurePosixPath

TRAIN_AND_VALIDATION = "train_val"  # Not a split: validation is yet to be carved from it.
LIST_FOLDERS = ("url_lists", "split_lists")
OFFICIAL_LISTS = [f"all_{s}.txt{gz}" for s in ("train", "val", "test") for gz in ("", ".gz")]
PUBLISHED_LISTS = [
    *OFFICIAL_LISTS,
    *(f"wayback_{split}_urls.txt" for split in ("training", "validation", "test")),
    *(f"{split}_docno.txt" for split in ("train_val", "test")),
]

_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("trainval", "traindev"), TRAIN_AND_VALIDATION),
}
_FILLERS = re.compile(r"all|articles|data|dataset|docs|files|of|part|partial|set|split|stories|")
_COMPRESSION = re.compile(r"\.(gz|zst|zstd|bz2|xz)$", re.IGNORECASE)
_NOTES = re.compile(r"_?(readme|licen[cs]e|copying|notice)(\.\w+)?", re.IGNORECASE)
_DATASETS_BOOKKEEPING = re.compile(r"(dataset_(dict|infos?)|state)\.json|cache-[0-9a-f]+.*\.arrow")
_SYSTEM_FILES = frozenset(["__macosx", "thumbs.db", "desktop.ini", "$recycle.bin"])
_DATE_IN_PATH = re.compile(r"(\d{4})/(\d\d)(?:\.[\w.]+!(?:\./)?\d\d)?/(\d\d)/[^/]+$")


def without_compression(path: str) -> str:
    """The name that a file would have if it were not compressed."""
    return _COMPRESSION.sub("", path)


def is_clutter(relative_path: str) -> bool:
    """Whether a path in a folder or archive is hidden, a program's own file or a note to people."""
    parts = [part for part in relative_path.split("/") if part not in ("", ".", "..")]
    return any(
        pattern.fullmatch(part)
        for part in parts[-1:]
        for pattern in (_NOTES, _DATASETS_BOOKKEEPING)
    ) or any(part.startswith((".", "~$")) or part.lower() in _SYSTEM_FILES for part in parts)


def is_split_list(relative_path: str) -> bool:
    """Whether a file has the name or the folder of a published split list."""
    *folders, name = without_compression(relative_path).split("/")
    name = name.removeprefix("cnn_").removeprefix("dailymail_")
    return name in PUBLISHED_LISTS or any(folder in LIST_FOLDERS for folder in folders)


def split_named(name: str, exactly: bool = False) -> str | None:
    """The split that a name such as `dev` or `all_val.txt` stands for, if just one.

    `exactly` asks that it say nothing else, as `test-00001.csv` does and `test-cricket` does not.
    """
    words = set(re.split(r"[^a-z]+", name.lower().partition(".")[0] if exactly else name.lower()))
    if exactly and not all(word in _SPLIT_WORDS or _FILLERS.fullmatch(word) for word in words):
        return None
    found = {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}
    if found == {"train", "validation"}:
        return TRAIN_AND_VALIDATION
    return found.pop() if len(found) == 1 else None


def publisher(path: str) -> str:
    """The corpus of a story, which only its folder can tell."""
    folder = PurePosixPath(path).parent
    name = folder.parent.name if folder.name == "stories" else folder.name
    return name if name in ("cnn", "dailymail") else "cnndm"


def date_in_path(path: str) -> str:
    """YYYYMMDD, if a file lies as in the New York Times corpus, and otherwise nothing."""
    found = _DATE_IN_PATH.search(path)
    return "".join(found.groups()) if found else ""
