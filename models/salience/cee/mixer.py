"""Layers between an event's vector and the head. They are not in the paper."""

import torch
from torch import Tensor, nn


class Mixer(nn.Module):
    """Lets an event's parts interact, and then the mentions of one lemma.

    The paper's heads are linear in an event, which a fine-tuned encoder makes up for. And its
    label belongs to the lemma, so every mention's context is evidence for all of them.
    """

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, size)
        self.shared = nn.Linear(3 * size, size)

    def forward(self, events: Tensor, firsts: Tensor) -> Tensor:
        """`firsts` gives, for each event, the first that has its lemma in its document."""
        own = nn.functional.gelu(self.own(events))
        groups, members, counts = firsts.unique(return_inverse=True, return_counts=True)
        order, offsets = members.argsort(stable=True), counts.cumsum(0) - counts
        pooled = [nn.functional.embedding_bag(order, own, offsets, mode=m) for m in ("mean", "max")]
        shared = nn.functional.gelu(self.shared(torch.cat([own[groups], *pooled], 1)))
        return own + shared.index_select(0, members)
