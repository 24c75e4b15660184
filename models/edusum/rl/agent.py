"""Advantage actor-critic on the pointer, with fusion frozen (section 3.2)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from models.common.examples import Example
from models.edusum.evaluation.rouge import stems
from models.edusum.rl.rewards import returns, rewards
from models.edusum.selection.actions import TRUNCATE, Rules, to_groups
from models.edusum.selection.clauses import Expectation
from models.edusum.selection.needs import completed
from models.edusum.selection.pointer import Episodes
from models.edusum.settings import RlSettings
from models.edusum.summariser import Edusum


class Critic(nn.Module):
    """Estimates a step's return.

    Most of a return's variance comes from the reference, which the policy cannot see. So the
    critic is told how many reference sentences remain, and what the document's other episodes
    returned from the same step. Neither depends on the action, so the gradient is unbiased.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(size + 3, size)
        self.correction = nn.Linear(size, 1)

    def forward(self, contexts: Tensor, others: Tensor, remaining: Tensor) -> Tensor:
        hints = torch.stack([others, remaining / 4, (remaining > 0).float()], 2)
        correction: Tensor = self.correction(self.hidden(torch.cat([contexts, hints], 2)).tanh())
        return others + correction[..., 0]


class Agent(nn.Module):
    """The pointer as the actor, and its critic."""

    def __init__(self, summariser: Edusum, settings: RlSettings) -> None:
        super().__init__()
        selector = summariser.pointer
        self.selector, self.critic = selector, Critic(selector.settings.selector.hidden_size)
        self.selector.encoder.dropout.p = 0.0  # The policy that is tuned is the one that is used.
        self.summariser, self._settings = summariser, settings

    def losses(self, documents: Sequence[Example]) -> dict[str, Tensor]:
        """Samples episodes of every document together, and then replays them with gradients."""
        selector, rollouts = self.selector, self._settings.rollouts
        examples = [document for document in documents for _ in range(rollouts)]
        encoding = selector.encoder(documents)
        choices = selector.choices(encoding).repeated(rollouts)
        expectations = [each for each in encoding.expectations for _ in range(rollouts)]
        limits, budget = selector.settings.selector, self.summariser.picking_budget
        rules = Rules(examples, limits, self.summariser.grouping, budget, expectations)
        episodes = selector.roll_out(choices, rules, sample=True)
        gained = self._returns(examples, episodes, expectations)  # [episodes, steps]
        log_probabilities, contexts = selector.follow(choices, episodes)

        totals = gained.unflatten(0, (-1, rollouts)).sum(1).repeat_interleave(rollouts, 0)
        others = (totals - gained) / max(rollouts - 1, 1)
        closing = (episodes.actions == TRUNCATE).float()
        sentences = gained.new_tensor([len(example["summary"]) for example in examples])
        remaining = sentences[:, None] - (closing.cumsum(1) - closing)
        real = episodes.real()
        errors = (gained - self.critic(contexts.detach(), others, remaining))[real]
        advantages = errors.detach() - errors.detach().mean()
        advantages = advantages / (advantages.std(correction=0) + 1e-8)
        actor, critic = -(advantages * log_probabilities[real]).mean(), errors.square().mean()
        terms = selector.with_salience(actor + critic, encoding, documents)
        return terms | {"critic": critic, "return": gained[:, 0].mean()}

    def _returns(
        self, examples: Sequence[Example], episodes: Episodes, expectations: Sequence[Expectation]
    ) -> Tensor:
        actions, settings, rows = episodes.as_lists(), self._settings, []
        groups = list(map(completed, examples, map(to_groups, actions)))
        summaries = self.summariser.write(examples, groups, expectations)
        for example, taken, summary in zip(examples, actions, summaries, strict=True):
            ours, reference = list(map(stems, summary)), list(map(stems, example["summary"]))
            earned = rewards(taken, ours, reference, settings.stop_weight)
            rows.append(torch.tensor(returns(earned, settings.discount)))
        return pad_sequence(rows, batch_first=True).to(episodes.actions.device)
