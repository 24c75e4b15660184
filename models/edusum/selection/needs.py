"""The EDUs that each one needs, to be read as a sentence and to claim no more than the article."""

from collections.abc import Sequence

import numpy as np

from models.common.examples import Example
from models.edusum.sentences import word_set
from schemas import Document

_COMPLEMENTS = word_set(
    "acomp attr aux auxpass ccomp csubj dobj expl neg nsubj nsubjpass oprd pcomp pobj xcomp"
)


def needed_edus(document: Document) -> list[list[int]]:
    """For each EDU: itself, those that govern it up to its sentence's root, and their subjects and
    complements. Without a parse, as in shards of format 1, each needs only itself.
    """
    owners = np.repeat(np.arange(len(document.edus)), [e.end - e.start for e in document.edus])
    direct: list[set[int]] = [set() for _ in document.edus]
    for token, (head, label) in enumerate(
        zip(document.heads or (), document.deps or (), strict=True)
    ):
        below, above = int(owners[token]), int(owners[head])
        if below != above and label != "punct":
            direct[below].add(above)
            if label in _COMPLEMENTS:
                direct[above].add(below)
    found = []
    for edu in range(len(direct)):
        reached, new = set[int](), {edu}
        while new:
            reached |= new
            new = {other for each in new for other in direct[each]} - reached
        found.append(sorted(reached))
    return found


def completed(example: Example, groups: Sequence[Sequence[int]]) -> list[list[int]]:
    """Each group with all that its picks need. The paper's own networks add nothing."""
    needs = example.get("needs")
    return [
        sorted({n for edu in group for n in (needs[edu] if needs else [edu])}) for group in groups
    ]
