"""Collects the modules behind `--layer`, for workers on other machines."""

import ast
import importlib.util
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import metadata
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import NamedTuple

from schemas.errors import NewsmillError

OUR_PACKAGES = ("newsmill", "schemas", "transforms", "pipelines", "models")
_MAX_BYTES = 100 * 2**20


class UserCode(NamedTuple):
    """What workers need to import some layers."""

    files: dict[str, bytes]  # The user's own modules, by their paths within a package folder.
    libraries: list[str]  # Installed ones that those import, and that newsmill does not bring.


def collect(layers: Sequence[str]) -> UserCode:
    """Follows the import statements of each `MODULE:NAME`, as far as the installed libraries."""
    files: dict[str, bytes] = {}
    installed: list[str] = []
    seen = {*OUR_PACKAGES, *sys.stdlib_module_names, "__main__"}
    waiting = [re.split(r"[.:]", layer)[0] for layer in layers]
    while waiting:
        name = waiting.pop()
        if name in seen or not (spec := importlib.util.find_spec(name)):
            continue
        seen.add(name)
        if _is_installed(spec):
            installed.append(name)
            continue
        files |= (own := _files_of(spec))
        waiting += [i for path in own if path.endswith(".py") for i in _imports(own[path])]
    return UserCode(files, _not_ours(installed) if installed else [])


def tree(root: Path, prefix: str, pattern: str = "*") -> dict[str, bytes]:
    """The files of a package."""
    return {
        f"{prefix}/{p.relative_to(root).as_posix()}": p.read_bytes() for p in _in(root, pattern)
    }


def _in(root: Path, pattern: str) -> Iterator[Path]:
    for path in sorted(root.rglob(pattern)):
        names = path.relative_to(root).parts
        if path.is_file() and not any(name.startswith((".", "__pycache__")) for name in names):
            yield path


def _is_installed(spec: ModuleSpec) -> bool:
    place = Path(spec.origin or next(iter(spec.submodule_search_locations or []), ""))
    in_site = {"site-packages", "dist-packages"} & {*place.parts}
    return bool(in_site) or place.is_relative_to(sysconfig.get_path("purelib"))


def _files_of(spec: ModuleSpec) -> dict[str, bytes]:
    """A package goes with its data. A folder with no `__init__.py` gives only its code."""
    if spec.submodule_search_locations is None:
        path = Path(spec.origin or "")
        return {path.name: path.read_bytes()}
    files: dict[str, bytes] = {}
    for folder in map(Path, spec.submodule_search_locations):
        pattern = "*" if spec.origin else "*.py"
        if sum(path.stat().st_size for path in _in(folder, pattern)) > _MAX_BYTES:
            raise NewsmillError(
                f"--layer: {folder} is over {_MAX_BYTES >> 20} MB, too much to send to workers. "
                "Install it as a package, here and there."
            )
        files |= tree(folder, spec.name, pattern)
    return files


def _imports(source: bytes) -> Iterator[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # Then no layer has imported it.
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _not_ours(modules: Sequence[str]) -> list[str]:
    def canonical(requirement: str) -> str:
        return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")

    ours = {canonical(r) for r in metadata.requires("newsmill") or [] if "extra ==" not in r}
    providers = metadata.packages_distributions()
    return sorted({canonical(d) for name in modules for d in providers.get(name, [name])} - ours)
