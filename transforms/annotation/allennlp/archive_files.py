"""Reading an AllenNLP `srl_bert` archive, without torch and without writing to disk."""

import gzip
import json
import posixpath
import re
import tarfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from schemas.errors import NewsmillError

_CONFIG = "config.json"
_LABELS = "vocabulary/labels.txt"
_WEIGHTS = "weights.th"
_MEMBERS = (_CONFIG, _LABELS, _WEIGHTS)
_BIO_LABEL = re.compile(r"O|[BI]-\S+")


class ArchiveError(NewsmillError):
    """An SRL archive cannot be used."""

    @classmethod
    def at(cls, path: Path, cause: str) -> "ArchiveError":
        """The error for the archive at `path`, on one line."""
        return cls(f"Cannot use the SRL archive {path}: {' '.join(cause.split())}")


class ArchiveContents(NamedTuple):
    """What inference needs from an archive. A name is a model hub's or a folder's."""

    encoder: str | dict[str, Any]  # a name, or an inline BERT config
    tokenizer: str
    labels: list[str]
    weights: bytes


def check_archive(path: Path) -> None:
    """Raise `NewsmillError` unless `path` is an undamaged `srl_bert` archive.

    The weights' keys and shapes need torch, so only `SrlArchive` checks those.
    """
    read_archive(path, weight_bytes=1)


def read_archive(path: Path, weight_bytes: int = -1) -> ArchiveContents:
    """Read a .tar.gz or a folder, keeping the first `weight_bytes` of the weights, or all."""
    sizes = {_CONFIG: -1, _LABELS: -1, _WEIGHTS: weight_bytes}
    try:
        files = _read_folder(path, sizes) if path.is_dir() else _read_tar(path, sizes)
    except (gzip.BadGzipFile, tarfile.TarError, zlib.error, EOFError) as error:
        raise ArchiveError.at(path, f"it is not an intact .tar.gz ({error})") from error
    except OSError as error:
        raise ArchiveError.at(path, error.strerror or str(error)) from error
    for name in _MEMBERS:
        if not files.get(name):
            raise ArchiveError.at(path, f"{name} is missing or empty")
    encoder, tokenizer = _parse_config(path, files[_CONFIG])
    return ArchiveContents(encoder, tokenizer, _parse_labels(path, files[_LABELS]), files[_WEIGHTS])


def _read_folder(path: Path, sizes: dict[str, int]) -> dict[str, bytes]:
    files = {}
    for name, size in sizes.items():
        if (path / name).is_file():
            with (path / name).open("rb") as file:
                files[name] = file.read(size)
    return files


def _read_tar(path: Path, sizes: dict[str, int]) -> dict[str, bytes]:
    files = {}
    with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
        for member in tar:
            name = posixpath.normpath(member.name)
            if name in sizes and member.isfile() and (file := tar.extractfile(member)):
                files[name] = file.read(sizes[name])
        # tarfile stops short of gzip's checksum, which alone reveals a flipped bit.
        while stream.read(1 << 20):
            pass
    return files


def _parse_config(path: Path, data: bytes) -> tuple[str | dict[str, Any], str]:
    try:
        config = json.loads(data)
    except ValueError as error:
        raise ArchiveError.at(path, f"{_CONFIG} is not JSON ({error})") from error
    kind = _setting(config, "model", "type")
    if kind != "srl_bert":
        raise ArchiveError.at(path, f"model.type is {kind!r}; only 'srl_bert' is supported")
    encoder = _setting(config, "model", "bert_model")
    if not encoder or not isinstance(encoder, str | dict):
        raise ArchiveError.at(path, f"model.bert_model is {encoder!r}, not a name or a config")
    # AllenNLP's predictor prefers the validation reader.
    validation = "validation_dataset_reader"
    reader = validation if validation in config else "dataset_reader"
    tokenizer = _setting(config, reader, "bert_model_name")
    if not tokenizer or not isinstance(tokenizer, str):
        raise ArchiveError.at(path, f"{reader}.bert_model_name is {tokenizer!r}, not a name")
    return encoder, tokenizer


def _setting(config: Any, section: str, key: str) -> Any:
    for name in (section, key):
        config = config.get(name) if isinstance(config, dict) else None
    return config


def _parse_labels(path: Path, data: bytes) -> list[str]:
    try:
        labels = data.decode().splitlines()
    except UnicodeDecodeError as error:
        raise ArchiveError.at(path, f"{_LABELS} is not UTF-8") from error
    for label in labels:
        if not _BIO_LABEL.fullmatch(label):
            raise ArchiveError.at(path, f"{_LABELS} holds {label!r}, which is not a BIO label")
    return labels
