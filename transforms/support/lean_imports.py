"""Keeps Beam, spaCy and NLTK from importing libraries that a job never uses.

Where they are installed, Beam imports pandas and every cloud's clients, spaCy imports PyTorch and
NLTK imports SciPy, which costs each process seconds and hundreds of megabytes. A host program may
need those integrations, so they are hidden only in processes that our commands own.
"""

import contextlib
import importlib
import sys
from collections.abc import Collection, Iterator

_NEVER_USED = ("pandas", "apache_beam.io.gcp.bigquery")
_CLOUD_CLIENTS = (
    *("boto3", "botocore"),
    *("apitools", "oauth2client", "google.api_core", "google.auth", "google.cloud"),
)

_enabled = False


class _Hider:
    """Goes first among Python's finders of modules."""

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._packages:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def enable() -> None:
    """Declares that this process runs nothing but newsmill."""
    global _enabled
    _enabled = True


@contextlib.contextmanager
def hiding(*packages: str) -> Iterator[None]:
    """Makes packages look uninstalled within the block. They can be imported after it."""
    sys.meta_path.insert(0, hider := _Hider(packages if _enabled else ()))
    try:
        yield
    finally:
        sys.meta_path.remove(hider)


def import_beam(clouds: bool) -> None:
    """Imports Beam and Arrow as an installation with no extra would, or with only the clouds'."""
    with hiding(*_NEVER_USED, *(() if clouds else _CLOUD_CLIENTS)):
        importlib.import_module("apache_beam")
        importlib.import_module("pyarrow").array([])  # Its first array looks for pandas.
