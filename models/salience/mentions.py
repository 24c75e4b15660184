"""What every system, loss and metric knows of a document's events."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.common.event_features import raw_features
from models.common.examples import Example, ExampleRecipe
from schemas import Document, Span

ROLES = ("subject", "object", "time", "location")
SLOTS = ("trigger", *ROLES)


def mentions(document: Document) -> Example:
    """Labels and raw features. `lemma` and `surface` give the first mention that shares each."""
    events = document.events
    return {
        "size": len(events),
        "salient": np.array([bool(event.salient) for event in events], bool),
        "lemma": first_positions(event.lemma for event in events),
        "surface": first_positions(document.span_text(event.trigger) for event in events),
        "features": raw_features(document),
    }


def slot_spans(document: Document) -> NDArray[np.int64]:
    """[events, slots, 2], ends exclusive. An absent argument is empty."""
    found = [getattr(event, slot) or Span(0, 0) for event in document.events for slot in SLOTS]
    return np.array([(span.start, span.end) for span in found]).reshape(-1, len(SLOTS), 2)


def first_positions(keys: Iterable[str]) -> NDArray[np.int64]:
    """For each key, where it first occurs."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(key, i) for i, key in enumerate(keys)], np.int64)


def labelled(key: dict[str, Any], example: Callable[[Document], Example]) -> ExampleRecipe:
    """As in section 4.1, documents with no salient event are left out."""

    def make(document: Document) -> list[Example]:
        return [example(document)] if any(event.salient for event in document.events) else []

    return ExampleRecipe(key, make, "a salient event, which takes a summary")


def joined(
    examples: Sequence[Example], name: str, device: torch.device, sizes: Sequence[int] = ()
) -> Tensor:
    """A field of all the examples. Given each one's size, indices run through the batch."""
    parts = [example[name] for example in examples]
    if sizes:
        offsets = np.cumsum([0, *sizes[:-1]])
        parts = [part.astype(np.int64) + at for part, at in zip(parts, offsets, strict=True)]
    return torch.as_tensor(np.concatenate(parts), device=device)
