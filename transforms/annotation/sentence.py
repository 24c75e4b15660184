"""A parsed sentence, as the parser hands it to the tagger."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from schemas.records import Entity


@dataclass(frozen=True, slots=True)
class Sentence:
    """Parallel lists with one item a token. Indices count from the sentence's first token."""

    words: list[str]
    starts: list[int]  # Offsets in the text, in code points.
    lemmas: list[str]
    tags: list[str]  # Penn Treebank.
    deps: list[str]
    heads: list[int]  # A root is its own head.
    entities: list[Entity]
    # From our own parser: the encoder's vectors, then the syntax head's states, side by side.
    vectors: NDArray[np.float32] | None = field(default=None, compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.words)

    def slice(self, start: int, end: int) -> "Sentence":
        """Tokens `start` to `end`. A token whose head lies outside them becomes a root."""
        if start == 0 and end == len(self):
            return self
        return Sentence(
            self.words[start:end],
            self.starts[start:end],
            self.lemmas[start:end],
            self.tags[start:end],
            self.deps[start:end],
            [
                head - start if start <= head < end else index
                for index, head in enumerate(self.heads[start:end])
            ],
            [
                Entity(max(entity.start, start) - start, min(entity.end, end) - start, entity.label)
                for entity in self.entities
                if entity.start < end and start < entity.end
            ],
            None if self.vectors is None else self.vectors[start:end],
        )
