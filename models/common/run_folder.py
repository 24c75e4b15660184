"""The folder of one model's training: its lock, its checkpoints and its right to resume."""

import contextlib
import dataclasses
import logging
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from models.common.checkpoints import BEST, LAST, Checkpoint, trainable
from schemas import NewsmillError

_ADAM = "adam"

logger = logging.getLogger(__name__)


@dataclass
class State:
    """How far training has come."""

    step: int = 0
    best_step: int = 0
    best: dict[str, float] | None = None  # The validation scores at `best_step`.
    misses: int = 0  # Validations since then.
    halvings: int = 0
    seconds: float = 0.0
    finished: bool = False


class RunFolder:
    """Holds `best.safetensors`, for use, and `last.safetensors`, for resuming."""

    def __init__(
        self, path: Path, model: str, settings: dict[str, Any], inputs: dict[str, str]
    ) -> None:
        self.path, self.logs = path, path / "tensorboard"
        self.data: dict[str, Any] = {}
        self.state = State()
        self.lost_best = False  # Whether the best checkpoint so far has to be made again.
        self._outdated: set[Path] = set()
        self._last = Checkpoint(path / LAST, model, settings, inputs)

    def inner(self, name: str, model: str) -> "RunFolder":
        """A folder for an earlier stage of this run, with the same settings and inputs."""
        return RunFolder(self.path / name, model, self._last.settings, self._last.inputs)

    @contextlib.contextmanager
    def claimed(self, overwrite: bool) -> Iterator[None]:
        """Locks the folder and reads its state. Another run's work is replaced only on request,
        and only once there is a new checkpoint to take its place.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise NewsmillError(f"Another process is training in {self.path}.") from None
        with lock:
            for leftover in self.path.glob(".*.safetensors.*.tmp"):
                leftover.unlink()
            if overwrite:
                self._outdated = {self.path / LAST, self.path / BEST, *self.logs.glob("events.*")}
            else:
                self._read_state()
            if self.state.finished:
                logger.info("%s is trained already.", self.path)
            yield

    def _read_state(self) -> None:
        names = [name for name in (LAST, BEST) if (self.path / name).exists()]
        if not names:
            return
        ours = self._last
        earlier = Checkpoint.read(self.path / names[0], ours.model)
        changes = [
            f"--{name} was {earlier.settings[name]}, now {value}"
            for name, value in ours.settings.items()
            if earlier.settings.get(name, value) != value
        ]
        changes += [
            f"the {name} changed"
            for name, digest in ours.inputs.items()
            if earlier.inputs.get(name, digest) != digest
        ]
        if changes:
            raise NewsmillError(
                f"{self.path} holds another run: {'; '.join(changes)}. Choose another --run, or "
                "pass --overwrite to replace it."
            )
        if names[0] == LAST or earlier.state["finished"]:
            self.state = State(**earlier.state)
        if names[0] == LAST and self.state.best:
            try:
                Checkpoint.read(self.path / BEST, ours.model)
            except NewsmillError:
                logger.warning(
                    "warning: %s is damaged, so the latest weights replace it.", self.path / BEST
                )
                self.state.best, self.lost_best = None, True

    def resume(self, model: torch.nn.Module, optimiser: torch.optim.Optimizer) -> None:
        """Puts back what `save_last` stored, if it stored anything."""
        if self.state.step:
            self._last.restore(model)
            moments: dict[int, dict[str, torch.Tensor]] = {}
            for name, tensor in self._last.tensors().items():
                if name.startswith(f"{_ADAM}/"):
                    _, index, kind = name.split("/")
                    moments.setdefault(int(index), {})[kind] = tensor
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
            logger.info("Resuming %s from step %d.", self.path, self.state.step)

    def save_last(self, model: torch.nn.Module, optimiser: torch.optim.Optimizer) -> None:
        """Stores all that training needs to go on as if it had never stopped."""
        moments = {
            f"{_ADAM}/{index}/{kind}": tensor
            for index, tensors in optimiser.state_dict()["state"].items()
            for kind, tensor in tensors.items()
        }
        self._save(LAST, {**trainable(model), **moments})

    def save_best(self, model: torch.nn.Module) -> None:
        """Stores the weights for use."""
        self._save(BEST, trainable(model))

    def finish(self) -> None:
        """Marks the best checkpoint as final, and frees the space of the other."""
        self.state.finished = True
        best = self._checkpoint(BEST)
        best.write(best.tensors())
        self._last.path.unlink(missing_ok=True)

    def _save(self, name: str, tensors: Mapping[str, torch.Tensor]) -> None:
        self._checkpoint(name).write(tensors)
        for path in self._outdated - {self.path / name}:
            path.unlink(missing_ok=True)
        self._outdated = set()

    def _checkpoint(self, name: str) -> Checkpoint:
        return dataclasses.replace(
            self._last, path=self.path / name, data=self.data, state=asdict(self.state)
        )


def best_checkpoint(folder: Path, model: str) -> Checkpoint:
    """A run's best checkpoint, with a warning if training has not finished."""
    checkpoint = Checkpoint.read(folder / BEST, model)
    if not checkpoint.state["finished"]:
        logger.warning("warning: %s is not fully trained. Rerun `train` to finish it.", folder)
    return checkpoint
