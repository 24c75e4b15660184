"""Packs what is installed here as wheels, so that remote workers download no model."""

import base64
import hashlib
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from pipelines.runners.user_code import OUR_PACKAGES, tree
from transforms.annotation import spacy_model
from transforms.annotation.settings import AnnotationSettings

_WHEEL = b"Wheel-Version: 1.0\nGenerator: newsmill\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def model_wheels(folder: Path, settings: AnnotationSettings) -> list[Path]:
    """The models that a job needs beyond those in newsmill's own package."""
    return [_spacy_model_wheel(folder)] if settings.needs_spacy_model else []


def _spacy_model_wheel(folder: Path) -> Path:
    """spaCy's model, laid out as its makers' own package is."""
    name, version = spacy_model.NAME, spacy_model.VERSION
    files = tree(spacy_model.find_model(), f"{name}/{spacy_model.FOLDER}")
    return _write_wheel(folder, name, version, files | {f"{name}/__init__.py": b""})


def newsmill_wheel(folder: Path) -> Path:
    """The installed package with its weights, for a user who has no checkout to build from."""
    root, installed = Path(__file__).parents[2], metadata.distribution("newsmill")
    files: dict[str, bytes] = {}
    for package in OUR_PACKAGES:
        files |= tree(root / package, package)
    description = installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""
    return _write_wheel(folder, "newsmill", installed.version, files, description)


def layers_wheel(folder: Path, files: Mapping[str, bytes]) -> Path:
    """A user's own modules."""
    return _write_wheel(folder, "newsmill_layers", "0", files)


def _write_wheel(
    folder: Path, name: str, version: str, files: Mapping[str, bytes], description: str = ""
) -> Path:
    description = description or f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    info = f"{name}-{version}.dist-info"
    files = {**files, f"{info}/METADATA": description.encode(), f"{info}/WHEEL": _WHEEL}
    path, record = folder / f"{name}-{version}-py3-none-any.whl", ""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for member, content in files.items():
            wheel.writestr(member, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            record += f"{member},sha256={digest.decode()},{len(content)}\n"
        wheel.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return path
