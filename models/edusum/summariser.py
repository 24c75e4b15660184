"""EDUSum: the pointer and, optionally, fusion, put together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from models.common.examples import Example
from models.edusum.fusion.adapters import AdaptedFusion
from models.edusum.fusion.pointer_generator import PointerGenerator
from models.edusum.selection.clauses import Expectation
from models.edusum.selection.pointer import Groups, Pointer
from models.edusum.selection.wording import better_wording
from models.edusum.sentences import joined
from models.edusum.summary import Summary
from schemas import Document

Fusion = AdaptedFusion | PointerGenerator

_FUSION_ALLOWANCE = 1.25  # Fusion drops about a fifth of what it is given.


@dataclass(frozen=True)
class Edusum:
    """Without fusion, a group's EDUs are joined as they stand."""

    pointer: Pointer
    fusion: Fusion | None
    grouping: str = "learned"
    budget: float = math.inf  # The summary's, in tokens.
    beam: int | None = 1  # `None` leaves it to the fusion model.

    @property
    def picking_budget(self) -> float:
        """The tokens at which picking ends."""
        return self.budget * (_FUSION_ALLOWANCE if self.fusion else 1)

    def __call__(self, documents: Sequence[Document]) -> list[Summary]:
        examples = list(map(self.pointer.example, documents))
        groups, expectations = self.pointer.select(examples, self.grouping, self.picking_budget)
        return list(map(Summary, self.write(examples, groups, expectations), groups))

    def write(
        self,
        examples: Sequence[Example],
        summaries: Sequence[Groups],
        expectations: Sequence[Expectation],
    ) -> list[list[str]]:
        """A sentence for each group."""
        sources = [
            [tuple(tuple(example["edus"][edu]) for edu in group) for group in groups]
            for example, groups in zip(examples, summaries, strict=True)
        ]
        plain = [list(map(joined, groups)) for groups in sources]
        if self.fusion is None:
            return plain
        fused = self.fusion.write(sources, self.beam)
        if not expectations:
            return fused
        return list(map(better_wording, examples, expectations, fused, plain))
