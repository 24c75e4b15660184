"""The selector's actions, and the rules for which it may take."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.common.examples import Example
from models.edusum.settings import SelectorSettings

STOP, TRUNCATE, FIRST_EDU = range(3)  # Picking EDU i is action FIRST_EDU + i.


def to_actions(groups: Sequence[Sequence[int]]) -> list[int]:
    """Each group's EDUs and a *truncate*, and then *stop*."""
    closed = ([*(FIRST_EDU + edu for edu in group), TRUNCATE] for group in groups)
    return [*(action for group in closed for action in group), STOP]


def to_groups(actions: Sequence[int]) -> list[list[int]]:
    """The groups that actions made, each in document order."""
    groups: list[list[int]] = [[]]
    for action in actions:
        if action == TRUNCATE:
            groups.append([])
        elif action != STOP:
            groups[-1].append(action - FIRST_EDU)
    return [sorted(group) for group in groups if group]


class Rules:
    """Follows a batch of episodes, and says what each may do next.

    No EDU is picked twice (equation 1), no group is empty, and every episode ends. `grouping`
    adds the constraints of Table 2: a group stays in one sentence, or has a fixed size.
    Picking ends once the picks hold `budget` tokens, which is not in the paper.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        limits: SelectorSettings,
        grouping: str = "learned",
        budget: float = math.inf,
    ) -> None:
        self._edus = [example["edus"] for example in examples]
        self._tokens_left = np.full(len(examples), float(budget))
        sentences = [example["sentence"][: limits.max_edus] for example in examples]
        self._sentences = np.full((len(examples), max(map(len, sentences))), -1)
        for row, own in zip(self._sentences, sentences, strict=True):
            row[: len(own)] = own
        self._free = self._sentences >= 0
        self._fixed, self._same_sentence = grouping.isdigit(), grouping == "same_sentence"
        self._max_size = int(grouping) if self._fixed else limits.max_group
        self._max_groups = limits.max_groups
        self._size, self._groups, self._sentence = np.zeros((3, len(examples)), int)
        self.stopped = np.zeros(len(examples), bool)

    def allowed(self) -> NDArray[np.bool_]:
        """[episodes, actions]. One that has stopped may only stop again."""
        begun = self._size > 0
        room = (self._size < self._max_size) & (self._groups < self._max_groups) & ~self.stopped
        edus = self._free & (room & (self._tokens_left > 0))[:, None]
        if self._same_sentence:
            edus &= ~begun[:, None] | (self._sentences == self._sentence[:, None])
        can_pick = edus.any(1)
        stop, truncate = ~begun & ((self._groups > 0) | ~can_pick), begun
        if self._fixed:  # Only a full group is truncated, but the last may be short.
            stop, truncate = stop | (begun & can_pick), begun & ~can_pick
        return np.column_stack([stop | self.stopped, truncate & ~self.stopped, edus])

    def take(self, actions: NDArray[np.int64]) -> None:
        """Records one action of each episode."""
        rows = np.flatnonzero(actions >= FIRST_EDU)
        edus = actions[rows] - FIRST_EDU
        self._free[rows, edus] = False
        self._tokens_left[rows] -= [len(self._edus[r][e]) for r, e in zip(rows, edus, strict=True)]
        self._sentence[rows] = self._sentences[rows, edus]
        self._size = np.where(actions >= FIRST_EDU, self._size + 1, 0)
        self._groups += actions == TRUNCATE
        self.stopped |= actions == STOP
