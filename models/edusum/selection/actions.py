"""The pointer's actions, and the rules for which it may take."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.common.examples import Example
from models.edusum.selection.clauses import Expectation
from models.edusum.settings import PointerSettings

STOP, TRUNCATE, FIRST_EDU = range(3)  # Picking EDU i is action FIRST_EDU + i.
HINTS = 6

_HINT_SCALE = 5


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
    Picking ends once the picks hold `budget` tokens. With `expectations`, groups are begun for
    as long as an EDU would raise the expected ROUGE. If an example has `needs`, a pick brings
    those EDUs with it, and a sentence serves one group. None of these three is in the paper.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        limits: PointerSettings,
        grouping: str = "learned",
        budget: float = math.inf,
        expectations: Sequence[Expectation] = (),
    ) -> None:
        self._edus = [example["edus"] for example in examples]
        self._tokens_left = np.full(len(examples), float(budget))
        sentences = [example["sentence"][: limits.max_edus] for example in examples]
        self._sentences = np.full((len(examples), max(map(len, sentences))), -1)
        for row, own in enumerate(sentences):
            self._sentences[row, : len(own)] = own
        self._free = self._sentences >= 0
        self._fixed, self._same_sentence = grouping.isdigit(), grouping == "same_sentence"
        self._max_size = int(grouping) if self._fixed else limits.max_group
        self._max_groups = limits.max_groups
        self._size, self._groups, self._sentence, self._last = np.zeros((4, len(examples)), int)
        self.stopped = np.zeros(len(examples), bool)
        self._expectations, self._gains = expectations, np.zeros(self._free.shape)
        self._words, self._picked = np.ones(self._free.shape), np.zeros_like(self._free)
        self._whole = np.array(["needs" in example for example in examples])
        self._needs = np.tile(np.eye(self._free.shape[1], dtype=bool), (len(examples), 1, 1))
        for needs, example in zip(self._needs, examples, strict=True):
            for own, edus in zip(needs, example.get("needs", ()), strict=False):
                own[[edu for edu in edus if edu < len(own)]] = True
        for row in range(len(expectations)):
            self._expect(row)

    def allowed(self, oracle: bool = False) -> NDArray[np.bool_]:
        """[episodes, actions]. One that has stopped may only stop again. The `oracle` has its own
        length, whatever is expected.
        """
        begun = self._size > 0
        room = (self._size < self._max_size) & (self._groups < self._max_groups) & ~self.stopped
        edus = self._free & (room & (self._tokens_left > 0))[:, None]
        if self._same_sentence:
            edus &= ~begun[:, None] | (self._sentences == self._sentence[:, None])
        expects = bool(self._expectations) and not oracle
        if expects:
            first = ~begun & (self._groups == 0)
            edus &= first[:, None] | (self._gains > 0)
        can_pick = edus.any(1)
        stop, truncate = ~begun & ((self._groups > 0) & (not expects) | ~can_pick), begun
        if self._fixed:  # Only a full group is truncated, but the last may be short.
            stop, truncate = stop | (begun & can_pick), begun & ~can_pick
        return np.column_stack([stop | self.stopped, truncate & ~self.stopped, edus])

    def hints(self) -> NDArray[np.float32]:
        """[episodes, EDUs, `HINTS`]: each EDU's expected gain beside the best, in all and per
        word, and whether it adjoins the last pick in one sentence. Each comes twice: for
        beginning a group, and for extending one. There are none without `expectations`.
        """
        if not self._expectations:
            return np.zeros((*self._free.shape, 0), np.float32)
        gains = self._gains * self._free
        shares = [
            (g / g.max(1, keepdims=True).clip(min=1e-6)).clip(min=-1)
            for g in (gains, gains / self._words)
        ]
        near = abs(np.arange(self._free.shape[1]) - self._last[:, None]) == 1
        own = np.stack([*shares, near & (self._sentences == self._sentence[:, None])], 2)
        begun = (self._size > 0)[:, None, None]
        return _HINT_SCALE * np.concatenate([own * ~begun, own * begun], 2, dtype=np.float32)

    def _expect(self, row: int) -> None:
        expectation = self._expectations[row]
        count, picked = len(expectation.lengths), self._picked[row]
        brought = (self._needs[row] & ~picked)[:count, :count]
        self._gains[row, :count] = expectation.gains(np.flatnonzero(picked).tolist(), brought)
        self._words[row, :count] = (brought @ expectation.lengths).clip(min=1)

    def take(self, actions: NDArray[np.int64]) -> None:
        """Records one action of each episode."""
        rows = np.flatnonzero(actions >= FIRST_EDU)
        edus = actions[rows] - FIRST_EDU
        self._picked[rows] |= self._needs[rows, edus]
        self._free &= ~self._picked
        for row in np.flatnonzero(self._whole & (actions == TRUNCATE)).tolist():
            self._free[row] &= ~np.isin(
                self._sentences[row], self._sentences[row, self._picked[row]]
            )
        self._tokens_left[rows] -= [len(self._edus[r][e]) for r, e in zip(rows, edus, strict=True)]
        self._sentence[rows], self._last[rows] = self._sentences[rows, edus], edus
        for row in rows.tolist() if self._expectations else ():
            self._expect(row)
        self._size = np.where(actions >= FIRST_EDU, self._size + 1, 0)
        self._groups += actions == TRUNCATE
        self.stopped |= actions == STOP
