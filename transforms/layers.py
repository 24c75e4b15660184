"""Layers: users' own columns, computed inside the job."""

import copy
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any

import pyarrow as pa

from schemas.arrow import SCHEMA, to_parquet, to_table
from schemas.errors import NewsmillError
from schemas.records import Document

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


@dataclass(frozen=True)
class Layer:
    """A column whose value is `function(document)`. Change `version` whenever its values change.

    The document is labelled, and has the values of earlier layers in `layers`.
    """

    name: str
    type: pa.DataType
    version: str | int
    function: Callable[[Document], Any]

    def value(self, document: Document) -> Any:
        """The function's value as a reader will get it. Raises if it is not of the layer's type."""
        # Its own lists, so that a function that sorts or extends one does not change the row.
        own = Document(**{f.name: copy.copy(getattr(document, f.name)) for f in fields(document)})
        return pa.array([self.function(own)], self.type)[0].as_py()


def load_layer(spec: str) -> Layer:
    """The layer that `MODULE:NAME` names: a `Layer`, or any object with its four attributes.

    The module may also lie in the working folder.
    """
    module, _, name = spec.rpartition(":")
    if not (module and name) or module.endswith(".py") or "/" in module:
        raise NewsmillError(f"--layer {spec}: write MODULE:NAME, as mine:QUOTES for mine.py.")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # Last, so that a user's models.py cannot hide ours.
    try:
        found = getattr(importlib.import_module(module), name)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise NewsmillError(f"Cannot import --layer {spec}: {cause}") from error
    parts = {part: getattr(found, part, None) for part in Layer.__dataclass_fields__}
    if missing := [part for part, value in parts.items() if value is None]:
        raise NewsmillError(
            f"--layer {spec} has no {', '.join(missing)}. Make it with "
            "transforms.layers.Layer(name, type, version, function)."
        )
    layer = Layer(**parts)  # type: ignore[arg-type]
    if fault := _fault(layer):
        raise NewsmillError(f"--layer {spec}: {fault}.")
    return layer


def _fault(layer: Layer) -> str | None:
    if not (isinstance(layer.name, str) and _NAME.fullmatch(layer.name)):
        return f"its name, {layer.name!r}, must be a letter followed by letters, digits or _"
    if layer.name.lower() in SCHEMA.names:  # SQL engines do not tell cases apart.
        return f"shards already have the column {layer.name.lower()}"
    if not callable(layer.function):
        return "its function cannot be called"
    if not isinstance(layer.type, pa.DataType):
        return f"its type, {layer.type!r}, must be Arrow's, such as pyarrow.int32()"
    return None


def layer_columns(specs: Iterable[str], kept: Iterable[pa.Field] = ()) -> tuple[pa.Field, ...]:
    """The columns of some layers, with those of `kept` that they do not replace, by name."""
    columns = {column.name: column for column in kept}
    for spec in specs:
        layer = load_layer(spec)
        columns[layer.name] = pa.field(layer.name, layer.type)
        try:
            to_parquet(to_table([], [columns[layer.name]]))
        except pa.ArrowException as error:
            raise NewsmillError(f"--layer {spec}: Parquet cannot hold {layer.type}.") from error
    return tuple(columns[name] for name in sorted(columns))


def describe_layers(specs: Iterable[str]) -> dict[str, dict[str, str]]:
    """What identifies each layer, by name. Its module does not, and so may be moved."""
    described: dict[str, dict[str, str]] = {}
    for layer in map(load_layer, specs):
        if layer.name.lower() in map(str.lower, described):
            raise NewsmillError(f"Two of the layers are named {layer.name}.")
        described[layer.name] = {"version": str(layer.version), "type": str(layer.type)}
    return described
