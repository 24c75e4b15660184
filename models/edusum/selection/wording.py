"""Fusion shortens a sentence without knowing the article, so the forecast has the last word."""

import itertools
from collections import Counter
from collections.abc import Sequence

from models.common.examples import Example
from models.edusum.selection.clauses import Expectation, word_keys


def better_wording(
    example: Example, expectation: Expectation, fused: Sequence[str], sources: Sequence[str]
) -> list[str]:
    """Each fused sentence, or its source if that raises the summary's expected ROUGE."""
    keys = example["word_keys"]
    kinds: dict[object, int] = dict(zip(keys, example["word_kinds"].tolist(), strict=True))
    pair_kinds = (len(kinds) + example["pair_kinds"]).tolist()
    kinds |= zip(itertools.pairwise(keys), pair_kinds, strict=False)

    def expected(summary: Sequence[str]) -> float:
        words = list(map(word_keys, summary))
        found = itertools.chain(*words, *map(itertools.pairwise, words))
        counts = Counter(kinds[key] for key in found if key in kinds)
        return expectation.score(counts, sum(map(len, words)))

    chosen = list(fused)
    for index, source in enumerate(sources):
        chosen = max(chosen, [*chosen[:index], source, *chosen[index + 1 :]], key=expected)
    return chosen
