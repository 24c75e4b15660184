"""Settings dataclasses as flags and as flat JSON, and the schedule that all trainers share."""

import argparse
import dataclasses
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from schemas.flags import SWITCH, number

# The encoders of the `small` and `large` presets. Both have learned from CNN/DM's training split.
SMALL_ENCODER, LARGE_ENCODER = "google-t5/t5-small", "facebook/bart-large-cnn"

AnySettings = TypeVar("AnySettings")


def option(default: Any, help: str, **rules: Any) -> Any:
    """A field with a flag. The rules are `choices`, `least` (default 0), `most`, and `main`,
    which lists it among the first in `--help`.
    """
    return dataclasses.field(default=default, metadata={"help": help, **rules})


def section(default: Any, prefix: str = "") -> Any:
    """A field that holds more settings, whose flags begin with `prefix`."""
    return dataclasses.field(default=default, metadata={"prefix": prefix})


@dataclass(frozen=True)
class Schedule:
    """How one model is trained."""

    batch_size: int = option(32, "examples a step", least=1)
    learning_rate: float = option(1e-3, "Adam's", least=1e-12)
    decay: str = option(
        "linear", "the rate falls to 0, or halves on a plateau", choices=("linear", "plateau")
    )
    epochs: int = option(3, "passes over the training split", least=1)
    min_steps: int = option(60, "a tiny dataset gets more epochs, up to this many steps")
    max_steps: int = option(0, "the most steps; 0 for no limit")
    validate_every: int = option(0, "steps between validations; 0 for an epoch")
    patience: int = option(3, "stop after this many validations without a gain", least=1)

    def steps(self, epoch: int) -> int:
        """How many steps there are in all, given how many an epoch has."""
        steps = max(epoch * self.epochs, self.min_steps)
        return min(steps, self.max_steps or steps)

    def interval(self, epoch: int) -> int:
        """The steps between validations."""
        return self.validate_every or max(epoch, self.min_steps // 3)


def _leaves(settings: Any, prefix: str = "") -> Iterator[tuple[str, Any, Mapping[str, Any]]]:
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if dataclasses.is_dataclass(value):
            yield from _leaves(value, prefix + field.metadata["prefix"])
        else:
            yield prefix + field.name, value, field.metadata


def flatten(settings: Any, prefix: str = "") -> dict[str, Any]:
    """Each value under its flag's name, as JSON would give it back."""
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value, _ in _leaves(settings, prefix)
    }


def updated(settings: AnySettings, values: Mapping[str, Any], prefix: str = "") -> AnySettings:
    """A copy with those `values` that name a setting and are not `None`."""
    changes: dict[str, Any] = {}
    for field in dataclasses.fields(settings):  # type: ignore[arg-type]
        old, new = getattr(settings, field.name), values.get(prefix + field.name)
        if dataclasses.is_dataclass(old):
            changes[field.name] = updated(old, values, prefix + field.metadata["prefix"])
        elif new is not None and isinstance(old, tuple):  # A set, kept in one order.
            changes[field.name] = tuple(item for item in field.metadata["choices"] if item in new)
        elif new is not None:
            changes[field.name] = new
    return dataclasses.replace(settings, **changes)  # type: ignore[type-var]


def add_flags(parser: argparse.ArgumentParser, presets: Mapping[str, Any]) -> None:
    """Adds `--preset`, and a flag for each setting that any preset has."""
    main, further = (parser.add_argument_group(f"{k} settings") for k in ("main", "further"))
    main.add_argument(
        "--preset",
        choices=list(presets),
        help=f"what the flags below change (default: the run's, or {next(iter(presets))})",
    )
    flat = {preset: flatten(settings) for preset, settings in presets.items()}
    leaves: dict[str, tuple[Any, Mapping[str, Any]]] = {}
    for settings in presets.values():
        for name, value, rules in _leaves(settings):
            leaves.setdefault(name, (value, rules))
    for name, (value, rules) in leaves.items():
        parsing: dict[str, Any] = {"choices": rules.get("choices")}
        if isinstance(value, bool):
            parsing = SWITCH
        elif isinstance(value, tuple):
            parsing |= {"nargs": "*", "metavar": "NAME"}
        elif not isinstance(value, str):
            rule = (rules.get("least", 0), rules.get("most", math.inf))
            parsing = {"type": number(type(value), *rule), "metavar": "N"}
        group = main if rules.get("main") else further
        group.add_argument(f"--{name}", help=f"{rules['help']} ({_values(name, flat)})", **parsing)


def _values(name: str, presets: Mapping[str, Mapping[str, Any]]) -> str:
    """A setting's value in each preset that has it."""
    owners: dict[str, list[str]] = {}
    for preset, values in presets.items():
        if name in values:
            shown = " ".join(values[name]) if isinstance(values[name], list) else str(values[name])
            owners.setdefault(shown, []).append(preset)
    if list(owners.values()) == [list(presets)]:
        return next(iter(owners))
    return "; ".join(f"{', '.join(names)}: {shown}" for shown, names in owners.items())
