"""The classifiers of section 3.3.

Each takes a batch's events end to end, [events, size], with each document's count of them, and
gives the logits of the `asked` events. No event sees another document's, or any padding.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from models.salience.settings import SalienceSettings

_DMN_VALUES = 2**21  # Questions are answered in chunks of about this many values a tensor.


class BaseHead(nn.Module):
    """CEE-BASE, equation 1."""

    def __init__(self, size: int, _: SalienceSettings) -> None:
        super().__init__()
        self.output = nn.Linear(size, 1)

    def forward(self, events: Tensor, counts: Tensor, asked: Tensor) -> Tensor:
        logits: Tensor = self.output(events[asked])
        return logits[:, 0]


class AttentionHead(nn.Module):
    """CEE-IEA, equations 2 to 4: every other event votes."""

    def __init__(self, size: int, settings: SalienceSettings) -> None:
        super().__init__()
        self.key = nn.Linear(size, settings.vote_size)
        self.query = nn.Linear(size, settings.vote_size)
        self._average = settings.votes == "mean"

    def forward(self, events: Tensor, counts: Tensor, asked: Tensor) -> Tensor:
        # The sum over j of q_j . k_i is (the sum of q_j) . k_i, which takes linear time.
        queries = self.query(events)
        owners = torch.repeat_interleave(counts)
        totals = queries.new_zeros(len(counts), queries.shape[1]).index_add(0, owners, queries)
        others = totals[owners] - queries
        if self._average:
            others = others / (counts[owners, None] - 1).clamp(min=1)
        logits: Tensor = (others * self.key(events)).sum(1)
        return logits[asked]


class MemoryHead(nn.Module):
    """CEE-DMN, equations 5 and 6, with the gate and AttnGRU of Xiong et al. (2016)."""

    def __init__(self, size: int, settings: SalienceSettings) -> None:
        super().__init__()
        width = settings.memory_size
        self.fact = nn.Linear(size, width)
        self.gate = nn.Sequential(
            nn.Linear(4 * width, width), nn.Tanh(), nn.Linear(width, 1, bias=False)
        )
        self.from_fact = nn.Linear(width, 2 * width)
        self.from_state = nn.Linear(width, 2 * width, bias=False)
        self.updates = nn.ModuleList(
            nn.Linear(2 * width + size, width) for _ in range(settings.passes)
        )
        self.output = nn.Linear(width, 1)

    def forward(self, events: Tensor, counts: Tensor, asked: Tensor) -> Tensor:
        facts = pad_sequence(list(self.fact(events).tanh().split(counts.tolist())))
        owners = torch.repeat_interleave(counts)[asked]
        places = asked - (counts.cumsum(0) - counts)[owners]
        rows = max(1, _DMN_VALUES // facts[:, 0].numel())
        chunks = list(zip(*(t.split(rows) for t in (events[asked], owners, places)), strict=True))
        if len(chunks) > 8 and torch.is_grad_enabled():  # Recomputing bounds the memory.
            answers = [
                checkpoint(self._answer, facts, counts, *c, use_reentrant=False) for c in chunks
            ]
        else:
            answers = [self._answer(facts, counts, *chunk) for chunk in chunks]
        return torch.cat(answers)

    def _answer(
        self, facts: Tensor, counts: Tensor, events: Tensor, owners: Tensor, places: Tensor
    ) -> Tensor:
        question = memory = facts[places, owners]  # [questions, width]
        facts = facts[: int(counts[owners].max())]
        inputs = self.from_fact(facts).index_select(1, owners).unbind()
        facts = facts.index_select(1, owners)  # [facts, questions, width]
        steps = torch.arange(len(facts), device=facts.device)[:, None]
        visible = ((steps < counts[owners]) & (steps != places))[..., None]
        to_question = [facts * question, (facts - question).abs()]
        for update in self.updates:
            scores = self.gate(torch.cat([*to_question, facts * memory, (facts - memory).abs()], 2))
            gates = scores.masked_fill(~visible, -1e9).softmax(0) * visible
            context = torch.zeros_like(memory)
            for gate, fact in zip(gates.unbind(), inputs, strict=True):
                (reset, new), (own_reset, own) = (
                    fact.chunk(2, 1),
                    self.from_state(context).chunk(2, 1),
                )
                candidate = (new + (reset + own_reset).sigmoid() * own).tanh()
                context = torch.lerp(context, candidate, gate)
            memory = update(torch.cat([memory, context, events], 1)).relu()
        logits: Tensor = self.output(memory)
        return logits[:, 0]


HEADS: dict[str, Callable[[int, SalienceSettings], nn.Module]] = {
    "base": BaseHead,
    "iea": AttentionHead,
    "dmn": MemoryHead,
}
