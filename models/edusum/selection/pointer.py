"""EDU selection (section 2.1): a pointer network over EDUs, *truncate* and *stop*."""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from models.common.examples import Example, ExampleRecipe
from models.common.settings import flatten
from models.common.shards import Shards
from models.common.summary_encoder import SummaryEncoder
from models.edusum.inputs import article_example, labels, oracle_groups
from models.edusum.lstms import DecoderLstm, State
from models.edusum.selection.actions import FIRST_EDU, HINTS, STOP, Rules, to_actions, to_groups
from models.edusum.selection.clauses import ClauseSelector, Expectation, word_example
from models.edusum.selection.edu_encoder import EduEncoder, Encoding, ForecastEncoder, WordCnn
from models.edusum.selection.event_reader import salience_loss
from models.edusum.selection.needs import completed, needed_edus
from models.edusum.selection.selector import Selector
from models.edusum.sentences import joined
from models.edusum.settings import AnyPreset, PretrainedSettings, ScratchSettings
from models.edusum.summary import Length, Summary
from models.edusum.vocabulary import Vocabulary
from schemas import Document

Groups = list[list[int]]


class Choices(NamedTuple):
    """What the pointer reads, as [episodes, actions, ...]."""

    vectors: Tensor  # h_stop, h_truncate, and then each EDU's h_i.
    keys: Tensor  # Their half of equation 1's product.
    is_edu: Tensor

    def repeated(self, times: int) -> "Choices":
        """For several episodes of each document, next to each other."""
        return Choices(*(part.repeat_interleave(times, 0) for part in self))


class Episodes(NamedTuple):
    """Actions as [episodes, steps], padded with *stop*, and what `Rules` said at each step."""

    actions: Tensor
    allowed: Tensor
    hints: Tensor

    def as_lists(self) -> list[list[int]]:
        """Each episode's actions, up to its *stop*."""
        return [row[: row.index(STOP) + 1] for row in self.actions.tolist()]

    def real(self) -> Tensor:
        """Which steps are not padding."""
        stops = self.actions == STOP
        return stops.cumsum(1) <= stops.long()


class Pointer(Selector):
    """Picks EDUs and groups them."""

    model = "edusum selector"

    def __init__(
        self, settings: AnyPreset, data: dict[str, Any], encoder: SummaryEncoder | None
    ) -> None:
        super().__init__(settings, data, encoder)
        self.settings, self.schedule = settings, settings.selector.schedule
        self.summary_encoder, self._summary_tokens = encoder, data["summary_tokens"]
        self.vocabulary = Vocabulary(**data["vocabulary"])
        size, narrow = settings.selector.hidden_size, settings.selector.pointer_size
        self.encoder: EduEncoder
        if isinstance(settings, ScratchSettings):
            self.encoder, self.hints = WordCnn(settings, self.vocabulary), None
        else:
            assert encoder
            self.encoder = ForecastEncoder(settings, self.vocabulary, encoder)
            self.hints = nn.Parameter(torch.full([HINTS], 0.2))
        self.labels = nn.Parameter(0.1 * torch.randn(FIRST_EDU, 2 * size))
        self.start = nn.Parameter(0.1 * torch.randn(2 * size))
        self.decoder = DecoderLstm(2 * size, size)
        self.attention = nn.Linear(size, 2 * size, bias=False)
        self.context = nn.Linear(3 * size, size)
        self.query = nn.Linear(size, narrow, bias=False)  # W_p is `query` beside `key`.
        self.key = nn.Linear(2 * size, narrow)
        self.score = nn.Linear(narrow, 1, bias=False)  # v_p

    @staticmethod
    def own_settings(settings: AnyPreset) -> dict[str, Any]:
        if isinstance(settings, ScratchSettings):
            return flatten(settings.selector) | flatten(settings.words) | flatten(settings.cnn)
        reader = {
            "clause_size": settings.clauses.size,
            "clause_max_words": settings.clauses.max_words,
        }
        return flatten(settings.selector) | reader

    @staticmethod
    def count(settings: AnyPreset, shards: Shards) -> dict[str, Any]:
        """The words and frames of the training split, and a validation summary's mean length."""
        words = settings.words.vocabulary_size if isinstance(settings, ScratchSettings) else 0
        lengths = [
            sum(len(sentence["tokens"]) for sentence in summary)
            for rows in shards.batches("validation", ["summary"])
            for summary in rows["summary"].to_pylist()
        ]
        mean = statistics.fmean(list(filter(None, lengths)) or [0])
        return {"vocabulary": Vocabulary.count(shards, words).stored, "summary_tokens": mean}

    @staticmethod
    def starts_from(settings: AnyPreset) -> str | None:
        return "clauses" if isinstance(settings, PretrainedSettings) else None

    def initialise(self, start: Selector | None) -> None:
        if isinstance(self.encoder, WordCnn):
            self.vocabulary.initialise(self.encoder.embedding, self.settings.common.encoder)
        elif isinstance(self.encoder, ForecastEncoder) and isinstance(start, ClauseSelector):
            self.encoder.forecaster.load_state_dict(start.forecaster.state_dict())

    def example(self, document: Document) -> Example:
        """All that it reads."""
        example = article_example(document)
        if self.summary_encoder and isinstance(self.settings, PretrainedSettings):
            example |= word_example(document, self.settings.clauses.max_words)
            example |= self.summary_encoder.example(document) | {"needs": needed_edus(document)}
        return example

    def recipe(self) -> ExampleRecipe:
        def make(document: Document) -> list[Example]:
            return [self.example(document) | labels(document)] if document.summary else []

        key = {
            "encoder": self.summary_encoder and self.summary_encoder.digest,
            "max_words": self.own_settings(self.settings).get("clause_max_words"),
        }
        return ExampleRecipe({"edusum": "documents", **key}, make, "a summary")

    def budget_tokens(self, budget: float | None = None) -> float:
        """What a `--budget`, or else its own, means in tokens."""
        factor = self.settings.selector.budget if budget is None else budget
        return float(factor * self._summary_tokens) or math.inf

    def choices(self, encoding: Encoding) -> Choices:
        """Puts the two labels before each document's EDUs."""
        vectors = torch.cat([self.labels.expand(len(encoding.edus), -1, -1), encoding.edus], 1)
        edus = torch.arange(vectors.shape[1], device=vectors.device) - FIRST_EDU
        return Choices(vectors, self.key(vectors), (edus >= 0) & (edus < encoding.lengths[:, None]))

    def _point(
        self, choices: Choices, inputs: Tensor, allowed: Tensor, hints: Tensor, state: State | None
    ) -> tuple[Tensor, Tensor, State]:
        """Log-probabilities [episodes, steps, actions], the contexts c_t and the LSTM's state."""
        hidden, state = self.decoder.run(inputs, state)
        # Luong's "general" attention, over the EDUs.
        weights = self.attention(hidden) @ choices.vectors.transpose(1, 2)
        weights = weights.masked_fill(~choices.is_edu[:, None], -torch.inf).softmax(2)
        contexts = self.context(torch.cat([hidden, weights @ choices.vectors], 2)).tanh()
        scores = self.score((self.query(contexts)[:, :, None] + choices.keys[:, None]).tanh_())[
            ..., 0
        ]
        if self.hints is not None:
            scores = scores + nn.functional.pad(hints @ self.hints, (FIRST_EDU, 0))
        return scores.masked_fill(~allowed, -torch.inf).log_softmax(2), contexts, state

    def follow(self, choices: Choices, episodes: Episodes) -> tuple[Tensor, Tensor]:
        """The log-probability and the context of each given action, in one pass."""
        actions = episodes.actions[..., None]
        taken = choices.vectors.gather(1, actions[:, :-1].expand(-1, -1, len(self.start)))
        inputs = torch.cat([self.start.expand(len(taken), 1, -1), taken], 1)
        log_probabilities, contexts, _ = self._point(
            choices, inputs, episodes.allowed, episodes.hints, None
        )
        return log_probabilities.gather(2, actions)[..., 0], contexts

    @torch.no_grad()
    def roll_out(self, choices: Choices, rules: Rules, sample: bool) -> Episodes:
        """Plays all the episodes at once, sampling or greedily."""
        rows = torch.arange(len(choices.vectors), device=self.start.device)
        inputs, state = self.start.expand(len(rows), 1, -1), None
        actions, masks, hints = [], [], []
        while not rules.stopped.all():
            masks.append(torch.as_tensor(rules.allowed(), device=rows.device)[:, None])
            hints.append(torch.as_tensor(rules.hints(), device=rows.device)[:, None])
            scores, _, state = self._point(choices, inputs, masks[-1], hints[-1], state)
            best = scores[:, 0].exp().multinomial(1) if sample else _likeliest(scores[:, 0])
            actions.append(best)
            rules.take(best[:, 0].cpu().numpy())
            inputs = choices.vectors[rows[:, None], best]
        return Episodes(torch.cat(actions, 1), torch.cat(masks, 1), torch.cat(hints, 1))

    @torch.no_grad()
    def select(
        self, examples: Sequence[Example], grouping: str, budget: float
    ) -> tuple[list[Groups], list[Expectation]]:
        """Each document's groups, and what its reference is expected to hold, if that is known."""
        encoding = self.encoder(examples)
        rules = Rules(examples, self.settings.selector, grouping, budget, encoding.expectations)
        episodes = self.roll_out(self.choices(encoding), rules, sample=False)
        groups = list(map(completed, examples, map(to_groups, episodes.as_lists())))
        return groups, encoding.expectations

    def summarise(self, documents: Sequence[Document], length: Length) -> list[Summary]:
        """Joins each group's EDUs as they stand. Its length is set by its budget alone."""
        examples = list(map(self.example, documents))
        found, _ = self.select(examples, "learned", self.budget_tokens())
        return [
            Summary([joined([example["edus"][edu] for edu in group]) for group in groups], groups)
            for example, groups in zip(examples, found, strict=True)
        ]

    def losses(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        """Section 3.1: the negative log-likelihood of an oracle action."""
        encoding = self.encoder(examples)
        oracle = self._oracle(examples, encoding)
        log_probabilities, _ = self.follow(self.choices(encoding), oracle)
        return self.with_salience(-log_probabilities[oracle.real()].mean(), encoding, examples)

    def with_salience(
        self, loss: Tensor, encoding: Encoding, examples: Sequence[Example]
    ) -> dict[str, Tensor]:
        """Adds the event-aware pointer's auxiliary loss, in training only."""
        if encoding.salience is None or not torch.is_grad_enabled():
            return {"loss": loss}
        own = self.settings.selector
        auxiliary = salience_loss(encoding.salience, examples, own.max_edus)
        return {"loss": loss + own.salience_weight * auxiliary, "salience": auxiliary}

    def _oracle(self, examples: Sequence[Example], encoding: Encoding) -> Episodes:
        rows = [to_actions(oracle_groups(example, self.settings)) for example in examples]
        steps = max(map(len, rows))
        actions = np.array([row + [STOP] * (steps - len(row)) for row in rows])
        bare = [{"edus": e["edus"], "sentence": e["sentence"]} for e in examples]  # As it picks.
        rules = Rules(bare, self.settings.selector, expectations=encoding.expectations)
        masks, hints = [], []
        for step in actions.T:
            hints.append(rules.hints())
            masks.append(rules.allowed(oracle=True))
            masks[-1][np.arange(len(rows)), step] = True  # An oracle with no group stops at once.
            rules.take(step)
        arrays = (actions, np.stack(masks, 1), np.stack(hints, 1))
        return Episodes(*(torch.as_tensor(array, device=self.start.device) for array in arrays))


def _likeliest(log_probabilities: Tensor) -> Tensor:
    """[episodes, 1]: the likeliest kind of action, and if that is a pick, the likeliest EDU.

    A plain argmax would set a label against each EDU alone, and so stop whenever the selector is
    unsure which EDU comes next.
    """
    labels, edus = log_probabilities[:, :FIRST_EDU], log_probabilities[:, FIRST_EDU:]
    kinds = torch.cat([labels, edus.logsumexp(1, keepdim=True)], 1).argmax(1, keepdim=True)
    return torch.where(kinds == FIRST_EDU, FIRST_EDU + edus.argmax(1, keepdim=True), kinds)
