"""Checkpoints: safetensors files whose header says what the model is and how it was made."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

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
    def read(cls, path: Path, model: str | None = None) -> "Checkpoint":
        """Raises `NewsmillError` unless the file is whole, and holds that kind of `model`."""
        found = cls(path, *_read(path)[0])
        if model not in (None, found.model):
            raise NewsmillError(f"{path} holds a {found.model} model, not a {model} model.")
        return found

    def write(self, tensors: Mapping[str, torch.Tensor]) -> None:
        """Replaces the file atomically."""
        header = {name: json.dumps(getattr(self, name)) for name in _HEADER}
        header["format_version"] = str(FORMAT_VERSION)
        plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
        with replacing(self.path) as temporary:
            save_file(plain, temporary, header | {"checksum": json.dumps(_checksum(header, plain))})

    def tensors(self) -> dict[str, torch.Tensor]:
        """All that the file holds."""
        return _read(self.path)[1]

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


def _read(path: Path) -> tuple[list[Any], dict[str, torch.Tensor]]:
    if not path.exists():
        raise NewsmillError(f"There is no trained model at {path}. Run `train` first.")
    try:
        with safe_open(path, "pt") as file:
            header, tensors = file.metadata(), {k: file.get_tensor(k) for k in file.offset_keys()}
        if (version := int(header["format_version"])) > FORMAT_VERSION:
            raise NewsmillError(
                f"{path} has format version {version}, newer than the {FORMAT_VERSION} that "
                "this release reads. Upgrade newsmill."
            )
        stored = header.pop("checksum", None)  # Release 0.2.0 wrote none.
        if stored and json.loads(stored) != _checksum(header, tensors):
            raise ValueError("its checksum differs")
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise ValueError("some weights are not numbers")
        return [json.loads(header[name]) for name in _HEADER], tensors
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise NewsmillError(
            f"{path} is damaged, or not newsmill's ({error}). `train --overwrite` replaces it."
        ) from error


def _checksum(header: Mapping[str, str], tensors: Mapping[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()
