"""Removes the attention heads and feed-forward units that the encoder can best do without.

The choice is the Optimal Brain Surgeon's (Hassibi and Stork 1993), made block by block from the
bottom. After each cut, least squares refits the block's output to that of the whole encoder, so
that later blocks also make up for the earlier ones' errors.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

# A cut is made if it costs less than this share of the block's output variance for each 100,000
# multiplications that it saves a word piece.
TOLERANCE = 0.004
_UNITS_A_CUT = 64
_DAMPING = 1e-3

logger = logging.getLogger(__name__)

Batches = list[Tensor]  # Each is [sentences, pieces, size], with no padding.


@torch.no_grad()
def prune(bert: Any, sentences: Sequence[Sequence[int]], tolerance: float = TOLERANCE) -> None:
    """Shrinks `bert` in place, judging by its work on some sentences' word pieces."""
    by_length = defaultdict(list)
    for pieces in sentences:
        by_length[len(pieces)].append(pieces)
    whole = pruned = [bert.embeddings(torch.tensor(rows)) for rows in by_length.values()]
    for number, layer in enumerate(bert.encoder.layer):
        attention, feed = layer.attention.self, layer.intermediate
        makers = [attention.query, attention.key, attention.value]
        whole, pruned = _prune_block(
            lambda hidden, attention=attention: attention(hidden)[0],  # type: ignore[misc]
            makers,
            layer.attention.output,
            attention.attention_head_size,
            (whole, pruned),
            tolerance,
        )
        inputs = (whole, pruned)
        whole, pruned = _prune_block(
            feed, [feed.dense], layer.output, _UNITS_A_CUT, inputs, tolerance
        )
        heads = attention.query.out_features // attention.attention_head_size
        logger.info("Layer %d keeps %d heads and %d units", number, heads, feed.dense.out_features)


def _prune_block(
    inner: Callable[[Tensor], Tensor],
    makers: Sequence[nn.Linear],
    output: Any,
    step: int,
    inputs: tuple[Batches, Batches],
    tolerance: float,
) -> tuple[Batches, Batches]:
    """Cuts a block that computes `output(inner(x), x)`, and returns both encoders' outputs."""
    whole, pruned = inputs
    sums = [output.dense(inner(hidden)) + hidden for hidden in whole]
    units = [inner(hidden) for hidden in pruned]
    seen, wanted = _rows(units), _rows(sums) - _rows(pruned)
    centre, offset = seen.mean(dim=0), wanted.mean(dim=0)
    seen -= centre
    gram = (seen.T @ seen / len(seen)).double()
    damping = _DAMPING * gram.diag().mean()
    gram += damping * torch.eye(len(gram))
    # Damping pulls the refit towards the old weights, and not towards zero.
    moments = (seen.T @ (wanted - offset) / len(seen)).double() + damping * output.dense.weight.T
    saved = step * output.dense.out_features * (len(makers) + 1)
    kept = _choose(
        gram, moments / _rows(sums).std(dim=0), step, len(makers) > 1, tolerance * saved / 1e5
    )
    weights = torch.linalg.solve(gram[kept][:, kept], moments[kept]).T.float()
    _assign(output.dense, weights, offset - weights @ centre[kept])
    for maker in makers:
        _assign(maker, maker.weight[kept], maker.bias[kept])
    outputs = [output(own[..., kept], hidden) for own, hidden in zip(units, pruned, strict=True)]
    return list(map(output.LayerNorm, sums)), outputs


def _choose(gram: Tensor, moments: Tensor, step: int, in_blocks: bool, allowed: float) -> Tensor:
    """The inputs to keep. They go `step` at a time: as whole heads, or else the cheapest."""
    inverse, kept = torch.linalg.inv(gram), torch.arange(len(gram))
    weights = inverse @ moments  # [inputs, outputs]

    def cost(cut: Tensor) -> float:
        error = weights[cut] * torch.linalg.solve(inverse[cut][:, cut], weights[cut])
        return float(error.sum(dim=0).mean())

    while len(kept) > step:
        if in_blocks:
            cut = min(torch.arange(len(kept)).view(-1, step), key=cost)
        else:
            cut = (weights.square().sum(dim=1) / inverse.diag()).argsort()[:step]
        if cost(cut) > allowed:
            break
        spread = inverse[:, cut] @ torch.linalg.inv(inverse[cut][:, cut])
        rest = torch.ones(len(kept), dtype=torch.bool).index_fill(0, cut, False)
        weights, kept = (weights - spread @ weights[cut])[rest], kept[rest]
        inverse = (inverse - spread @ inverse[cut])[rest][:, rest]
    return kept


def _rows(batches: Batches) -> Tensor:
    return torch.cat([batch.flatten(0, 1) for batch in batches])


def _assign(linear: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    linear.weight, linear.bias = nn.Parameter(weight), nn.Parameter(bias)
    linear.out_features, linear.in_features = weight.shape
