"""The rewards and returns of section 3.2."""

import itertools
from collections.abc import Sequence

from models.edusum.evaluation.rouge import rouge_l, rouge_n
from models.edusum.selection.actions import TRUNCATE

Sentences = Sequence[Sequence[str]]  # As stems.


def rewards(
    actions: Sequence[int], summary: Sentences, reference: Sentences, stop_weight: float = 1.0
) -> list[float]:
    """One for each action of an episode, whose groups became the sentences of `summary`.

    Equation 2: group i earns the ROUGE-L F1 of the i-th sentences, or 0 past the reference's
    end, shared among its picks and its *truncate*. *Stop* earns the whole summary's ROUGE-1 F1.
    """
    ends = {0, len(actions) - 1, *(i + 1 for i, action in enumerate(actions) if action == TRUNCATE)}
    earned = []
    for index, (start, end) in enumerate(itertools.pairwise(sorted(ends))):
        score = rouge_l(summary[index], reference[index]) if index < len(reference) else 0.0
        earned += [score / (end - start)] * (end - start)
    return [*earned, stop_weight * summary_score(summary, reference)]


def summary_score(summary: Sentences, reference: Sentences) -> float:
    """ROUGE-1 F1."""
    return rouge_n(
        *([stem for sentence in text for stem in sentence] for text in (summary, reference))
    )


def returns(earned: Sequence[float], discount: float) -> list[float]:
    """For each action, its reward and all later ones, discounted once an action."""
    return list(itertools.accumulate(earned[::-1], lambda later, now: now + discount * later))[::-1]
