"""EDU selection (section 2.1): a pointer network over EDUs, *truncate* and *stop*."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from models.common.examples import Example
from models.edusum.inputs import oracle_groups
from models.edusum.lstms import DecoderLstm, State
from models.edusum.selection.actions import FIRST_EDU, STOP, Rules, to_actions, to_groups
from models.edusum.selection.edu_encoder import EduEncoder, Encoding
from models.edusum.selection.event_reader import salience_loss
from models.edusum.settings import Settings
from models.edusum.vocabulary import Vocabulary


class Choices(NamedTuple):
    """What the pointer reads, as [episodes, actions, ...]."""

    vectors: Tensor  # h_stop, h_truncate, and then each EDU's h_i.
    keys: Tensor  # Their half of equation 1's product.
    is_edu: Tensor

    def repeated(self, times: int) -> "Choices":
        """For several episodes of each document, next to each other."""
        return Choices(*(part.repeat_interleave(times, 0) for part in self))


class Episodes(NamedTuple):
    """Actions as [episodes, steps], padded with *stop*, and what was allowed at each step."""

    actions: Tensor
    allowed: Tensor

    def as_lists(self) -> list[list[int]]:
        """Each episode's actions, up to its *stop*."""
        return [row[: row.index(STOP) + 1] for row in self.actions.tolist()]

    def real(self) -> Tensor:
        """Which steps are not padding."""
        stops = self.actions == STOP
        return stops.cumsum(1) <= stops.long()


class Selector(nn.Module):
    """Picks EDUs and groups them."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        size, narrow = settings.selector.hidden_size, settings.selector.pointer_size
        self.encoder = EduEncoder(settings, vocabulary)
        self.labels = nn.Parameter(0.1 * torch.randn(FIRST_EDU, 2 * size))
        self.start = nn.Parameter(0.1 * torch.randn(2 * size))
        self.decoder = DecoderLstm(2 * size, size)
        self.attention = nn.Linear(size, 2 * size, bias=False)
        self.context = nn.Linear(3 * size, size)
        self.query = nn.Linear(size, narrow, bias=False)  # W_p is `query` beside `key`.
        self.key = nn.Linear(2 * size, narrow)
        self.score = nn.Linear(narrow, 1, bias=False)  # v_p

    def choices(self, encoding: Encoding) -> Choices:
        """Puts the two labels before each document's EDUs."""
        vectors = torch.cat([self.labels.expand(len(encoding.edus), -1, -1), encoding.edus], 1)
        edus = torch.arange(vectors.shape[1], device=vectors.device) - FIRST_EDU
        return Choices(vectors, self.key(vectors), (edus >= 0) & (edus < encoding.lengths[:, None]))

    def _point(
        self, choices: Choices, inputs: Tensor, allowed: Tensor, state: State | None
    ) -> tuple[Tensor, Tensor, State]:
        """Log-probabilities [episodes, steps, actions], the contexts c_t and the LSTM's state."""
        hidden, state = self.decoder.run(inputs, state)
        # Luong's "general" attention, over the EDUs.
        weights = self.attention(hidden) @ choices.vectors.transpose(1, 2)
        weights = weights.masked_fill(~choices.is_edu[:, None], -torch.inf).softmax(2)
        contexts = self.context(torch.cat([hidden, weights @ choices.vectors], 2)).tanh()
        scores = self.score((self.query(contexts)[:, :, None] + choices.keys[:, None]).tanh_())
        return scores[..., 0].masked_fill(~allowed, -torch.inf).log_softmax(2), contexts, state

    def follow(self, choices: Choices, episodes: Episodes) -> tuple[Tensor, Tensor]:
        """The log-probability and the context of each given action, in one pass."""
        actions = episodes.actions[..., None]
        taken = choices.vectors.gather(1, actions[:, :-1].expand(-1, -1, len(self.start)))
        inputs = torch.cat([self.start.expand(len(taken), 1, -1), taken], 1)
        log_probabilities, contexts, _ = self._point(choices, inputs, episodes.allowed, None)
        return log_probabilities.gather(2, actions)[..., 0], contexts

    @torch.no_grad()
    def roll_out(self, choices: Choices, rules: Rules, sample: bool) -> Episodes:
        """Plays all the episodes at once, sampling or greedily."""
        rows = torch.arange(len(choices.vectors), device=self.start.device)
        inputs, state = self.start.expand(len(rows), 1, -1), None
        actions, masks = [], []
        while not rules.stopped.all():
            masks.append(torch.as_tensor(rules.allowed(), device=rows.device)[:, None])
            scores, _, state = self._point(choices, inputs, masks[-1], state)
            best = scores[:, 0].exp().multinomial(1) if sample else _likeliest(scores[:, 0])
            actions.append(best)
            rules.take(best[:, 0].cpu().numpy())
            inputs = choices.vectors[rows[:, None], best]
        return Episodes(torch.cat(actions, 1), torch.cat(masks, 1))

    @torch.no_grad()
    def select(self, examples: Sequence[Example], rules: Rules) -> list[list[list[int]]]:
        """Each document's groups."""
        episodes = self.roll_out(self.choices(self.encoder(examples)), rules, sample=False)
        return list(map(to_groups, episodes.as_lists()))

    def losses(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        """Section 3.1: the negative log-likelihood of an oracle action."""
        encoding, oracle = self.encoder(examples), self._oracle(examples)
        log_probabilities, _ = self.follow(self.choices(encoding), oracle)
        return self.with_salience(-log_probabilities[oracle.real()].mean(), encoding, examples)

    def with_salience(
        self, loss: Tensor, encoding: Encoding, examples: Sequence[Example]
    ) -> dict[str, Tensor]:
        """Adds the event-aware selector's auxiliary loss, in training only."""
        if encoding.salience is None or not torch.is_grad_enabled():
            return {"loss": loss}
        own = self.settings.selector
        auxiliary = salience_loss(encoding.salience, examples, own.max_edus)
        return {"loss": loss + own.salience_weight * auxiliary, "salience": auxiliary}

    def _oracle(self, examples: Sequence[Example]) -> Episodes:
        rows = [to_actions(oracle_groups(example, self.settings)) for example in examples]
        steps = max(map(len, rows))
        actions = np.array([row + [STOP] * (steps - len(row)) for row in rows])
        rules, masks = Rules(examples, self.settings.selector), []
        for step in actions.T:
            masks.append(rules.allowed())
            masks[-1][np.arange(len(rows)), step] = True  # An oracle with no group stops at once.
            rules.take(step)
        arrays = (actions, np.stack(masks, 1))
        return Episodes(*(torch.as_tensor(array, device=self.start.device) for array in arrays))


def _likeliest(log_probabilities: Tensor) -> Tensor:
    """[episodes, 1]: the likeliest kind of action, and if that is a pick, the likeliest EDU.

    A plain argmax would set a label against each EDU alone, and so stop whenever the selector is
    unsure which EDU comes next.
    """
    labels, edus = log_probabilities[:, :FIRST_EDU], log_probabilities[:, FIRST_EDU:]
    kinds = torch.cat([labels, edus.logsumexp(1, keepdim=True)], 1).argmax(1, keepdim=True)
    return torch.where(kinds == FIRST_EDU, FIRST_EDU + edus.argmax(1, keepdim=True), kinds)
