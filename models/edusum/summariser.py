"""A selector and, optionally, fusion, put together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from models.common.examples import Example
from models.edusum.fusion.beam import Words, decode, least_repetitive
from models.edusum.fusion.pointer_generator import Fusion
from models.edusum.selection.actions import Rules
from models.edusum.selection.pointer import Selector
from models.edusum.sentences import detokenised, joined

_FUSION_ALLOWANCE = 1.25  # Fusion drops about a fifth of what it is given.

Groups = list[list[int]]


class Summary(NamedTuple):
    """Sentences, each with the EDUs that it came from."""

    sentences: list[str]
    groups: Groups


@dataclass(frozen=True)
class Summariser:
    """Without fusion, a group's EDUs are joined as they stand."""

    selector: Selector
    fusion: Fusion | None
    grouping: str = "learned"
    budget: float = math.inf  # The summary's, in tokens.
    beam: int = 1

    def rules(self, examples: Sequence[Example]) -> Rules:
        """For one episode of each example."""
        picked = self.budget * (_FUSION_ALLOWANCE if self.fusion else 1)
        return Rules(examples, self.selector.settings.selector, self.grouping, picked)

    def __call__(self, examples: Sequence[Example]) -> list[Summary]:
        groups = self.selector.select(examples, self.rules(examples))
        return list(map(Summary, self.write(examples, groups), groups))

    def write(self, examples: Sequence[Example], summaries: Sequence[Groups]) -> list[list[str]]:
        """A sentence for each group. A group that several episodes chose is decoded once."""
        sources = [
            [tuple(tuple(example["edus"][edu]) for edu in group) for group in groups]
            for example, groups in zip(examples, summaries, strict=True)
        ]
        if self.fusion is None:
            return [list(map(joined, groups)) for groups in sources]
        distinct = list(dict.fromkeys(group for groups in sources for group in groups))
        decoded = dict(zip(distinct, decode(self.fusion, distinct, self.beam), strict=True))
        written = []
        for groups in sources:
            chosen: list[Words] = least_repetitive([decoded[group] for group in groups])
            pairs = zip(chosen, groups, strict=True)
            written.append([detokenised(*pair, self.fusion.vocabulary) for pair in pairs])
        return written
