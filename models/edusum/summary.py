"""What every summariser is asked for, and what it gives."""

from collections.abc import Sequence
from typing import NamedTuple

Edu = Sequence[str]  # Its tokens, each with the space before it, if it had one.


class Length(NamedTuple):
    """The most words, and the number of sentences. `None` leaves each to the summariser."""

    words: int | None = None
    sentences: int | None = None


class Summary(NamedTuple):
    """Sentences, each with the numbers of the EDUs that it came from."""

    sentences: list[str]
    groups: list[list[int]]

    @property
    def text(self) -> str:
        """The sentences as one paragraph."""
        return " ".join(filter(None, self.sentences))
