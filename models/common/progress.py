"""A progress bar on a terminal, and a line now and then anywhere else."""

import logging
import sys
import time
from typing import Self

from tqdm import tqdm

_LOG_SECONDS = 30

logger = logging.getLogger(__name__)


class Progress:
    """Counts towards `total`, for the length of a `with` block."""

    def __init__(self, label: str, total: int, done: int = 0) -> None:
        self._label, self._total, self._first, self._done = label, total, done, done
        self._began = self._logged = time.monotonic()
        self._bar = tqdm(desc=label, total=total, initial=done, leave=False, disable=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def advance(self, count: int = 1, note: str = "") -> None:
        """Records work."""
        self._done += count
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(count)
        now = time.monotonic()
        if self._bar.disable and count and now - self._logged > _LOG_SECONDS:
            self._logged = now
            left = (now - self._began) / (self._done - self._first) * (self._total - self._done)
            state = f"{self._done:,} of {self._total:,}, {tqdm.format_interval(left)} left"
            logger.info("%s: %s", self._label, f"{state}, {note}" if note else state)

    def say(self, message: str) -> None:
        """Logs a line without breaking the bar."""
        with tqdm.external_write_mode(sys.stderr):
            logger.info("%s: %s", self._label, message)
