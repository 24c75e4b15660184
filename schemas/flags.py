"""Types for argparse, which the pipelines' and the trainers' commands share."""

import argparse
import math
from collections.abc import Callable
from typing import Any


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise argparse.ArgumentTypeError(f"{text!r} is not true or false")
    return text.lower() == "true"


# Options for a flag that stands alone for true, and can also be set to false.
SWITCH: dict[str, Any] = {"type": _boolean, "nargs": "?", "const": True, "metavar": "true|false"}


def number(kind: type, least: float, most: float = math.inf) -> Callable[[str], Any]:
    """Parses an `int` or a finite `float` in a closed range."""

    def parse(text: str) -> Any:
        try:
            if least <= (value := kind(text)) <= most and value != math.inf:
                return value
        except ValueError:
            pass
        what = "a whole number" if kind is int else "a number"
        limits = f"from {least:g} to {most:g}" if most < math.inf else f"of at least {least:g}"
        raise argparse.ArgumentTypeError(f"{text!r} is not {what} {limits}")

    return parse
