"""An event mention within its document."""

from typing import NamedTuple

from transforms.annotation.tagger.roles import Argument, Floats


class Mention(NamedTuple):
    """`token` and the arguments count from the start of sentence number `sentence`."""

    sentence: int
    token: int
    vector: Floats
    logits: Floats  # Of its being an event, a predicate and an eventive noun.
    arguments: list[Argument]  # The likeliest first.
    frame: str | None
