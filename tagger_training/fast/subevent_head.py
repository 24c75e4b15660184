"""Trains the subevent head on the frozen encoder: a network over all of an article's events."""

import itertools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tagger_training import gold
from tagger_training.export import export_graph
from tagger_training.fitting import fit, tensors
from tagger_training.gold import Record
from tagger_training.network import feature_table
from transforms.annotation.annotator import Annotator
from transforms.annotation.tagger import event_inputs as columns
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.event_inputs import BAGS, TRAIT_ROWS, event_inputs
from transforms.annotation.tagger.subevents import READ_AT_ONCE
from transforms.support.stopwatch import Stopwatch

_SIZE, _HEADS, _PAIR_SIZE, _DROPOUT = 96, 4, 24, 0.3
_PAIR_FEATURES = BAGS + 15
_EPOCHS, _RATE, _DECAY, _BATCH = 4, 4e-3, 0.1, 6


class Story(NamedTuple):
    """Our own events in a labelled story. The matrices are [events, events]."""

    inputs: dict[str, np.ndarray]
    known: np.ndarray  # Whether each event was labelled.
    links: np.ndarray
    same: np.ndarray  # Mentions of one parent.


def read_story(record: Record, annotator: Annotator) -> Story | None:
    """None if the tagger finds fewer than two of its labelled events."""
    sentences, _, mentions = annotator.read(record["text"], Stopwatch())
    starts = {sentences[m.sentence].starts[m.token]: row for row, m in enumerate(mentions)}
    rows = {e["id"]: starts[e["start"]] for e in record["events"] if e["start"] in starts}
    if len(rows) < 2:
        return None
    known = np.isin(np.arange(len(mentions)), list(rows.values()))
    links, same = np.zeros((2, len(known), len(known)), dtype=bool)
    for head, tail in gold.parent_links(record):
        if head in rows and tail in rows:
            links[rows[head], rows[tail]] = True
    for group in record.get("groups", []):
        parent = [rows[event] for event in group["parent"] if event in rows]
        same[np.ix_(parent, parent)] = True
    return Story(event_inputs(sentences, mentions), known, links, same)


def pair_features(vectors: Tensor, places: Tensor, bags: Tensor) -> Tensor:
    """[events, events, _PAIR_FEATURES]: how near two events stand, and what they share."""
    above, below = places[:, None], places[None]
    equal = above == below
    events, sentences = (
        (below - above)[..., c].float() for c in (columns.NUMBER, columns.SENTENCE)
    )
    words = nn.functional.normalize(bags.float(), dim=-1).transpose(0, 1)
    meanings = nn.functional.normalize(
        (vectors - vectors.mean(dim=0)).unflatten(1, (3, -1)), dim=-1
    )
    own, gist = meanings[:, 0], meanings[:, 2]
    features = [
        *(2 * words @ words.transpose(1, 2)).unbind(),
        2 * own @ own.T,
        2 * gist @ gist.T,
        4 * own @ gist.T,
        events.sign(),
        2 / (1 + events.abs()),
        sentences.abs().log1p() / 2,
        sentences == 0,
        sentences.abs() == 1,
        above[..., columns.GOVERNOR] == below[..., columns.NUMBER],
        above[..., columns.NUMBER] == below[..., columns.GOVERNOR],
        *(equal[..., column] for column in range(columns.GOVERNOR, columns.TIME + 1)),
    ]
    return torch.stack([feature.float() for feature in features], dim=-1)


class _Attention(nn.Module):
    """A transformer layer whose attention is biased by the pairs' features."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList([nn.LayerNorm(_SIZE), nn.LayerNorm(_SIZE)])
        self.asks, self.bias = nn.Linear(_SIZE, 3 * _SIZE), nn.Linear(_PAIR_FEATURES, _HEADS)
        self.mix = nn.Linear(_SIZE, _SIZE)
        self.feed = nn.Sequential(
            nn.Linear(_SIZE, 2 * _SIZE), nn.ReLU(), nn.Linear(2 * _SIZE, _SIZE)
        )
        self.dropout = nn.Dropout(0.1)

    def forward(self, states: Tensor, pairs: Tensor) -> Tensor:
        parts = self.asks(self.norms[0](states)).view(-1, 3, _HEADS, _SIZE // _HEADS)
        query, key, value = parts.permute(1, 2, 0, 3).unbind()
        scores = query @ key.transpose(1, 2) / 5 + 3 * self.bias(pairs).permute(2, 0, 1)
        gathered = (scores.softmax(dim=-1) @ value).transpose(0, 1).flatten(1)
        states = states + self.dropout(self.mix(gathered))
        return states + self.dropout(self.feed(self.norms[1](states)))


class _PairScorer(nn.Module):
    """Logits that one event is another's parent, and that they are mentions of one parent."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_SIZE)
        self.sides = nn.Linear(_SIZE, 2 * (_SIZE + _PAIR_SIZE))
        self.pair = nn.Linear(features + _HEADS, _PAIR_SIZE)
        self.output = nn.Linear(_PAIR_SIZE, 2)

    def forward(self, states: Tensor, pairs: Tensor) -> Tensor:
        sizes = [_SIZE, _SIZE, _PAIR_SIZE, _PAIR_SIZE]
        seeks, offers, as_parent, as_child = self.sides(self.norm(states)).split(sizes, dim=-1)
        seeks, offers = (
            side.view(-1, _HEADS, _SIZE // _HEADS).transpose(0, 1) for side in (seeks, offers)
        )
        fits = seeks @ offers.transpose(1, 2) / 5
        hidden = self.pair(torch.cat([pairs, fits.permute(1, 2, 0)], dim=-1))
        hidden = (hidden + as_parent[:, None] + as_child[None]).relu()
        logits: Tensor = 2 * self.output(hidden) + fits[:2].permute(1, 2, 0) - 5
        return logits


class SubeventHead(nn.Module):
    """Scores the pairs twice. The second time it sees what the first scores imply: mentions of
    one parent share children, a child's children are its parent's, and like events share parents.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.project, self.traits = nn.Linear(size, _SIZE), feature_table(TRAIT_ROWS, 32)
        self.widen = nn.Linear(32, _SIZE)
        self.order = nn.LSTM(_SIZE, _SIZE // 2, bidirectional=True)
        self.layers = nn.ModuleList([_Attention(), _Attention()])
        self.first, self.second = _PairScorer(_PAIR_FEATURES), _PairScorer(_PAIR_FEATURES + 7)
        self.update = nn.Linear(3 * _SIZE + 3, _SIZE)
        self.dropout = nn.Dropout(_DROPOUT)

    def score(self, vectors: Tensor, traits: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Both rounds' logits, each [parent, child, 2]."""
        states = self.project(self.dropout(vectors))
        states = self.dropout(states + 4 * self.widen(self.traits(traits).sum(dim=1)))
        states = states + self.order(states[:, None])[0][:, 0]
        for layer in self.layers:
            states = layer(states, pairs)
        first = self.first(states, pairs)
        itself = pairs[..., BAGS + 3] == 0
        links, same = (first.sigmoid() * ~itself[..., None]).unbind(dim=-1)
        ways = torch.stack([links, links.T, (same + same.T) / 2])
        totals = ways.sum(dim=2, keepdim=True)
        children, parents, twins = (ways / (totals + 0.5)).unbind()
        heard = [way @ states for way in (children, parents, twins)]
        states = states + self.update(torch.cat([*heard, *totals.log1p().unbind()], dim=-1))
        near = (pairs[..., BAGS + 4] + pairs[..., 1]).square() * ~itself
        near = near / (near.sum(dim=0) + 0.5)
        implied = [*ways.unbind(), twins @ links, links @ twins.T, links @ parents.T, links @ near]
        second = self.second(states, torch.cat([pairs, 3 * torch.stack(implied, dim=-1)], dim=-1))
        return first, (first + second) / 2

    def forward(self, vectors: Tensor, traits: Tensor, places: Tensor, bags: Tensor) -> Tensor:
        """The logits of a link, [parent, child]."""
        return self.score(vectors, traits, pair_features(vectors, places, bags))[1][..., 0]


def _losses(head: SubeventHead, story: Story, rng: random.Random) -> dict[str, Tensor]:
    """On the story less a few random events, and less its end if it is long."""
    rows = np.array([row for row in range(len(story.known)) if row < 2 or rng.random() > 0.1])
    rows = rows[:READ_AT_ONCE]
    vectors, traits, places, bags = tensors({k: v[rows] for k, v in story.inputs.items()}).values()
    both = np.ix_(rows, rows)
    wanted = torch.tensor(np.stack([story.links[both], story.same[both]], axis=-1)).float()
    asked = np.outer(story.known, story.known)[both] & ~np.eye(len(rows), dtype=bool)
    weights = torch.tensor(asked[..., None] * np.array([1, 2], np.float32) / 100)
    rounds = head.score(vectors, traits, pair_features(vectors, places, bags))
    binary = nn.functional.binary_cross_entropy_with_logits
    return {
        name: share * binary(logits, wanted, weights, reduction="sum")
        for name, share, logits in zip(("first", "second"), (0.5, 1), rounds, strict=True)
    }


def train_subevent_head(stories: Sequence[Story], folder: Path, seed: int) -> None:
    """Writes the head into the tagger's folder."""
    torch.manual_seed(seed)
    rng, head = random.Random(seed), SubeventHead(stories[0].inputs["vectors"].shape[1])
    order = list(itertools.chain(*(rng.sample(stories, len(stories)) for _ in range(_EPOCHS))))
    plan = [order[first : first + _BATCH] for first in range(0, len(order), _BATCH)]

    def losses(batch: Sequence[Story]) -> dict[str, Tensor]:
        each = [_losses(head, story, rng) for story in batch]
        return {name: torch.stack([own[name] for own in each]).mean() for name in each[0]}

    fit(head, plan, losses, _RATE, _DECAY, half=False, muon=True)
    export_graph(head, tensors(stories[0].inputs), ["logits"], folder / files.SUBEVENTS)
