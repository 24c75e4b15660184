"""An event mention within its document."""

from typing import NamedTuple

import numpy as np

from transforms.annotation.tagger.roles import Argument, Floats


class Mention(NamedTuple):
    """`token` and the arguments count from the start of sentence number `sentence`."""

    sentence: int
    token: int
    vector: np.ndarray  # For the subevent head.
    logits: Floats  # Of its being an event, a predicate and an eventive noun.
    arguments: list[Argument]  # The likeliest first.
    frame: str | None
    # Taggers of format 1 give neither these nor every role.
    confidence: float | None = None
    frame_confidence: float | None = None


class Links(NamedTuple):
    """For each mention, its subevents in text order, and the probability of each."""

    children: list[list[int]]
    confidences: list[list[float]] | None
