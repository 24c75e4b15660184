"""Beam search for the pointer-generator, on many groups at once. A beam of 1 is greedy."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from models.edusum.summary import Edu
from models.edusum.vocabulary import END, PAD, START, UNKNOWN

if TYPE_CHECKING:
    from models.edusum.fusion.pointer_generator import PointerGenerator

Words = list[str]

_MIN_WORDS = 3
_NEVER = -1e9
_LAST_RESORT = 1e-35  # An early end stays possible, in case nothing else is.


@torch.no_grad()
def decode(
    fusion: "PointerGenerator", groups: Sequence[Sequence[Edu]], beam: int
) -> list[list[Words]]:
    """Each group's lower-cased hypotheses, by mean log-probability, best first."""
    source, (hidden, cell) = fusion.encode(groups)
    live = torch.arange(len(groups), device=hidden.device)  # The groups still being decoded.
    rows = live.repeat_interleave(beam)  # A row is a hypothesis.
    source, state = source.rows(rows), (hidden[:, rows], cell[:, rows])
    written = torch.full_like(rows, START)[:, None]
    totals = torch.tensor([0, *[_NEVER] * (beam - 1)], device=rows.device).repeat(len(groups))
    results: list[list[Words]] = [[] for _ in groups]
    limit = fusion.settings.fuser.max_output
    while len(live):
        generated, copied, state = fusion(source, written[:, -1:], state)
        next_output = torch.cat([generated.clamp(min=1e-30), torch.zeros_like(copied)], 2)[:, 0]
        next_output.scatter_add_(1, source.outputs, copied[:, 0])
        # The best outputs of each hypothesis, and then the best of those in each group.
        next_output = _constrained(next_output, written, limit)
        top, outputs = next_output.topk(min(beam, next_output.shape[1]))
        sums = totals[:, None] + top.log().clamp(min=_NEVER)
        lengths = (written != PAD).sum(1, keepdim=True) - (outputs == PAD).long()
        best = (sums / lengths).view(len(live), -1).topk(beam).indices
        best = best + top.shape[1] * beam * torch.arange(len(live), device=best.device)[:, None]
        parents, totals = best.ravel() // top.shape[1], sums.ravel()[best.ravel()]
        written = torch.cat([written[parents], outputs.ravel()[best.ravel(), None]], 1)

        possible = totals > _NEVER / 2
        done = (_ended(written) | ~possible).view(-1, beam).all(1)
        finished = done.repeat_interleave(beam)
        owners = live.repeat_interleave(beam)[finished & possible].tolist()
        for owner, row in zip(owners, written[finished & possible].tolist(), strict=True):
            results[owner].append(_words(fusion, groups[owner], row))
        if done.any():
            live, source, parents = live[~done], source.rows(~finished), parents[~finished]
            written, totals = written[~finished], totals[~finished]
        state = (state[0][:, parents], state[1][:, parents])
    # A wide beam also fills up with last resorts, which count only where there is nothing else.
    least = min(_MIN_WORDS, limit)
    return [[words for words in found if len(words) >= least] or found for found in results]


def _ended(written: Tensor) -> Tensor:
    return (written[:, -1] == END) | (written[:, -1] == PAD)


def _constrained(probabilities: Tensor, written: Tensor, limit: int) -> Tensor:
    """Forbids unknown words, a word twice running, a bigram twice, and odd lengths."""
    words = written.shape[1] - 1
    end = probabilities[:, END].clone()
    repeats = written[:, 1:] * (written[:, :-1] == written[:, -1:])
    probabilities.scatter_(1, torch.cat([repeats, written[:, -1:]], 1), 0)
    probabilities[:, [PAD, UNKNOWN, START]] = 0
    if words >= limit:
        probabilities.zero_()
    early = words < min(_MIN_WORDS, limit)
    probabilities[:, END] = _LAST_RESORT * bool(words) if early else end.clamp(min=_LAST_RESORT)
    ended = _ended(written)
    probabilities[ended] = 0
    probabilities[ended, PAD] = 1
    return probabilities


def _words(fusion: "PointerGenerator", group: Sequence[Edu], outputs: Sequence[int]) -> Words:
    tokens, forms, first = fusion.tokens(group), fusion.vocabulary.forms, fusion.generable
    words = (forms[o] if o < first else tokens[o - first] for o in outputs if o > END)
    return [word.strip().lower() for word in words]


def least_repetitive(hypotheses: Sequence[Sequence[Words]]) -> list[Words]:
    """For each sentence in turn, the best of the hypotheses that repeat fewest earlier bigrams."""
    seen: set[tuple[str, str]] = set()
    chosen = []
    for options in hypotheses:
        chosen.append(min(options, key=lambda words: len(seen & set(itertools.pairwise(words)))))
        seen.update(itertools.pairwise(chosen[-1]))
    return chosen
