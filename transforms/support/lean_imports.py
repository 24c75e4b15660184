"""Keeps spaCy and NLTK from importing libraries that annotation never uses.

Where they are installed, spaCy imports PyTorch and NLTK imports SciPy, which costs each worker
seconds and hundreds of megabytes. A host program may need those integrations, so they are hidden
only in processes that our commands own.
"""

import contextlib
import sys
from collections.abc import Iterator

_enabled = False


def enable() -> None:
    """Declares that this process runs nothing but newsmill."""
    global _enabled
    _enabled = True


@contextlib.contextmanager
def hiding(*packages: str) -> Iterator[None]:
    """Makes packages look uninstalled within the block. They can be imported after it."""
    hidden = [name for name in packages if _enabled and name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
