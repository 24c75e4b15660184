"""An event's arguments under their PropBank names, whichever release tagged it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from schemas.records import Argument, Event, Span

SLOT_ROLES = {"subject": "ARG0", "object": "ARG1", "time": "ARGM-TMP", "location": "ARGM-LOC"}


def roles_of(event: "Event") -> "list[tuple[str, Argument | Span]]":
    """Each role with its span, in text order. Where `arguments` is null, the four slots."""
    found: list[tuple[str, Argument | Span]]
    if event.arguments is None:
        found = [
            (role, span) for slot, role in SLOT_ROLES.items() if (span := getattr(event, slot))
        ]
    else:
        found = [(argument.role, argument) for argument in event.arguments]
    return sorted(found, key=lambda item: item[1].start)
