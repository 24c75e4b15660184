"""The loop that trains each head on the frozen encoder."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

Batch = TypeVar("Batch")

logger = logging.getLogger(__name__)


def tensors(arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    """A graph's inputs, for the module that it is exported from."""
    found = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return {name: t.float() if t.is_floating_point() else t for name, t in found.items()}


def _optimisers(
    model: nn.Module, rate: float, decay: float, muon: bool
) -> list[torch.optim.Optimizer]:
    tables = {id(layer.weight) for layer in model.modules() if isinstance(layer, nn.Embedding)}
    matrices: list[nn.Parameter] = []
    rest: list[nn.Parameter] = []
    for weights in model.parameters():
        wide = weights.dim() == 2 and min(weights.shape) > 8 and id(weights) not in tables
        (matrices if muon and wide else rest).append(weights)
    adam = torch.optim.AdamW(rest, rate, betas=(0.9, 0.98), weight_decay=decay, fused=True)
    if not matrices:
        return [adam]
    return [adam, torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw")]


def fit(
    model: nn.Module,
    plan: Sequence[Batch],
    losses_of: Callable[[Batch], Mapping[str, Tensor]],
    rate: float,
    decay: float = 0.02,
    half: bool = True,
    muon: bool = False,
) -> None:
    """Takes a step on each batch. The rate rises for a twentieth of them, and then falls to 0.

    With `half`, products are in bfloat16 if the processor has it, which halves the time.
    """
    half = half and torch.cpu._is_avx512_bf16_supported()
    optimisers = _optimisers(model, rate, decay, muon)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            each, lambda step: min((step + 1) * 20 / len(plan), 1.25 * (1 - step / len(plan)), 1)
        )
        for each in optimisers
    ]
    totals: Counter[str] = Counter()
    model.train()
    for step, batch in enumerate(plan, 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            losses = losses_of(batch)
        model.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 2.0, foreach=True)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        totals.update({name: loss.item() for name, loss in losses.items()})
        if step % max(200, len(plan) // 10) == 0:
            summary = ", ".join(f"{name} {total:.1f}" for name, total in totals.items())
            logger.info("Step %d of %d: %s", step, len(plan), summary)
            totals.clear()
    model.eval()
