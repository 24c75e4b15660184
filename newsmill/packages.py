"""Finds newsmill's other packages in a program that has modules of the same names.

Many projects have a `models.py`, `transforms.py` or `schemas.py`, which Python finds before ours.
"""

import contextlib
import importlib.util
import sys
from collections.abc import Container, Iterator
from pathlib import Path
from types import ModuleType

_ROOT = Path(__file__).resolve().parents[1]
_PACKAGES = ("schemas", "transforms", "pipelines", "models")  # Each imports only earlier ones.
_put_away: dict[str, ModuleType] = {}  # Our modules, while a program's own have their names.


@contextlib.contextmanager
def own_packages() -> Iterator[None]:
    """Within the block these names import our packages. After it, the program's own again."""
    shadowed = [name for name in _PACKAGES if not _is_ours(name)]
    theirs = _take_out(shadowed)
    try:
        sys.modules.update({n: m for n, m in _put_away.items() if _top(n) in shadowed})
        for name in shadowed:
            if name not in sys.modules:
                _load(name)
        yield
    finally:
        _put_away.update(_take_out(shadowed))
        sys.modules.update(theirs)


def _top(module: str) -> str:
    return module.partition(".")[0]


def _take_out(packages: Container[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if _top(name) in packages}


def _is_ours(name: str) -> bool:
    if name in sys.modules:
        origin = getattr(sys.modules[name], "__file__", None)
    else:
        origin = getattr(importlib.util.find_spec(name), "origin", None)
    return origin is not None and Path(origin).resolve().parent == _ROOT / name


def _load(name: str) -> None:
    spec = importlib.util.spec_from_file_location(name, _ROOT / name / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
