"""A run's log for TensorBoard."""

import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from schemas import NewsmillError


class Board:
    """Appends at once. PyTorch's writer has a thread, which a full disk ends in a traceback."""

    def __init__(self, folder: Path, step: int) -> None:
        """TensorBoard will drop what an interrupted run logged after `step`."""
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self._write(Event(file_version="brain.Event:2"))
        self._write(Event(step=step + 1, session_log=SessionLog(status=SessionLog.START)))

    def add(self, group: str, scalars: Mapping[str, float], step: int) -> None:
        """Logs each scalar as GROUP/NAME."""
        values = [Summary.Value(tag=f"{group}/{k}", simple_value=v) for k, v in scalars.items()]
        self._write(Event(step=step, summary=Summary(value=values)))

    def _write(self, event: Event) -> None:
        event.wall_time = time.time()
        try:
            with self._path.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise NewsmillError(f"Cannot write {self._path}: {error}") from error
