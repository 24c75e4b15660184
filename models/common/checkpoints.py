"""Checkpoints: safetensors files whose header says what the model is and how it was made."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from models.common.files import replacing
from schemas import NewsmillError

FORMAT_VERSION = 1
BEST, LAST = "best.safetensors", "last.safetensors"
_HEADER = ("model", "settings", "inputs", "data", "state")


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint's header. The tensors stay on disk until they are asked for."""

    path: Path
    model: str
    settings: dict[str, Any]
    inputs: dict[str, str]  # Digests of the shards, and of any models that it started from.
    data: dict[str, Any] = field(default_factory=dict)  # What it counted, such as a vocabulary.
    state: dict[str, Any] = field(default_factory=dict)  # How far training had come.

    @classmethod
    def read(cls, path: Path, model: str) -> "Checkpoint":
        """Raises `NewsmillError` unless the file holds that kind of model in a known format."""
        if not path.exists():
            raise NewsmillError(f"There is no trained model at {path}. Run `train` first.")
        try:
            with safe_open(path, "pt") as file:
                header = file.metadata()
            if (version := int(header["format_version"])) > FORMAT_VERSION:
                raise NewsmillError(
                    f"{path} has format version {version}, newer than the {FORMAT_VERSION} that "
                    "this release reads. Upgrade newsmill."
                )
            found = cls(path, *(json.loads(header[name]) for name in _HEADER))
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise NewsmillError(f"{path} is damaged, or not newsmill's: {error!r}") from error
        if found.model != model:
            raise NewsmillError(f"{path} holds a {found.model} model, not a {model} model.")
        return found

    def write(self, tensors: Mapping[str, torch.Tensor]) -> None:
        """Replaces the file atomically."""
        header = {name: json.dumps(getattr(self, name)) for name in _HEADER}
        plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
        with replacing(self.path) as temporary:
            save_file(plain, temporary, header | {"format_version": str(FORMAT_VERSION)})

    def tensors(self) -> dict[str, torch.Tensor]:
        """All that the file holds."""
        return load_file(self.path)

    @torch.no_grad()
    def restore(self, model: torch.nn.Module) -> None:
        """Gives a model its stored weights."""
        stored = self.tensors()
        for name, parameter in trainable(model).items():
            if name not in stored or stored[name].shape != parameter.shape:
                raise NewsmillError(
                    f"{self.path} does not fit its model, at {name}. Has the encoder changed?"
                )
            parameter.copy_(stored[name])


def trainable(model: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    """The weights that a checkpoint holds. A frozen encoder is stored by name alone."""
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
