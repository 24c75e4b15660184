"""Trains the subevent classifier on the frozen, exported encoder."""

import bisect
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, nn

from tagger_training import gold
from tagger_training.scores import Links, link_f1
from transforms.annotation.annotator import Annotator
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.event_pairs import EventPairs
from transforms.annotation.tagger.mentions import Mention
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.subevents import SubeventLinker
from transforms.annotation.tagger.triggers import LIGHT_LEMMAS

# Sixty articles are few, so several small, heavily regularised networks are averaged.
MEMBERS, HIDDEN, EPOCHS = 6, 16, 5
VECTOR_SCALE, VECTOR_DROPOUT = 0.3, 0.6
RATE, DECAY = 3e-3, 0.1


class GoldEvents(NamedTuple):
    """A HiEve article with its gold mentions. `rows` gives each gold event's mention."""

    sentences: list[Sentence]
    mentions: list[Mention]
    rows: list[int]
    links: set[tuple[int, int]]  # Between gold events.

    def gold_numbering(self, children: Sequence[Sequence[int]]) -> Links:
        """Links between mentions, as links between gold events."""
        events = list(enumerate(self.rows))
        return [(p, c) for p, above in events for c, below in events if below in children[above]]


def gold_links(record: gold.Record) -> set[tuple[int, int]]:
    """A record's parent links, with events numbered in text order."""
    number = {event["id"]: index for index, event in enumerate(record["events"])}
    relations = (r for r in record["relations"] if r["type"] == "parent_of")
    return {(number[relation["head"]], number[relation["tail"]]) for relation in relations}


def read_gold_events(
    folder: Path, split: str, annotator: Annotator, with_own_triggers: bool = False
) -> list[GoldEvents]:
    """Parses and encodes each article. Its triggers are the gold events, and optionally ours."""
    documents = []
    for record in gold.gold_records(folder, "subevents", split):
        sentences = annotator.parser.parse(record["text"])
        starts, places = [sentence.starts[0] for sentence in sentences], []
        for event in record["events"]:
            number = bisect.bisect(starts, event["start"]) - 1
            tokens = gold.covered_tokens(sentences[number], event)
            places.append((number, gold.head_token(sentences[number], tokens)))
        own = (
            annotator.tagger.tag(sentences, LIGHT_LEMMAS, find_arguments=False)
            if with_own_triggers
            else []
        )
        distinct = sorted(
            {*places, *((n, p.token) for n, t in enumerate(own) for p in t.predicates)}
        )
        triggers = [[token for at, token in distinct if at == n] for n in range(len(sentences))]
        taggings = annotator.tagger.tag(sentences, triggers=triggers, find_arguments=False)
        mentions = annotator.mentions(sentences, taggings)
        rows = [distinct.index(place) for place in places]
        documents.append(GoldEvents(sentences, mentions, rows, gold_links(record)))
    return documents


def train_subevent_head(gold_folder: Path, folder: Path, annotator: Annotator) -> None:
    """Writes the head into the tagger's folder, with the threshold that is best on dev."""
    train, dev = (read_gold_events(gold_folder, split, annotator) for split in ("train", "dev"))
    # Unless it also sees our own triggers, it learns that every noun is a likely parent.
    with_ours = read_gold_events(gold_folder, "train", annotator, with_own_triggers=True)
    weights = fit(3 * train + with_ours)
    described = [EventPairs(d.sentences, d.mentions, weights["centre"]) for d in dev]

    def dev_f1(threshold: float) -> float:
        linker = SubeventLinker(weights | {"threshold": np.array([threshold], np.float32)})
        found = [d.gold_numbering(linker.link(e)) for d, e in zip(dev, described, strict=True)]
        return link_f1(zip(found, (d.links for d in dev), strict=True))

    weights["threshold"] = np.array([max(np.arange(-1.5, 4, 0.1), key=dev_f1)], np.float32)
    (folder / files.SUBEVENTS).write_bytes(safetensors.numpy.save(weights))


class _Ensemble(nn.Module):
    """The members side by side, so that together they are one wide hidden layer."""

    def __init__(self, vector_size: int, traits: int, pair_features: int) -> None:
        super().__init__()
        self.as_parent = nn.Linear(vector_size + traits, MEMBERS * HIDDEN)
        self.as_child = nn.Linear(vector_size + traits, MEMBERS * HIDDEN, bias=False)
        self.pair = nn.Linear(pair_features, MEMBERS * HIDDEN, bias=False)
        self.output = nn.Parameter(torch.randn(MEMBERS, HIDDEN) * 0.2)
        self.offset = nn.Parameter(torch.full((MEMBERS,), -3.0))

    def forward(
        self, vectors: Tensor, traits: Tensor, parents: Tensor, children: Tensor, features: Tensor
    ) -> Tensor:
        """Each member's logits, [pairs, MEMBERS]."""
        inputs = torch.cat([nn.functional.dropout(vectors, VECTOR_DROPOUT), traits], dim=1)
        hidden = self.as_parent(inputs)[parents] + self.as_child(inputs)[children]
        hidden = (hidden + self.pair(features)).relu().view(-1, MEMBERS, HIDDEN)
        return (hidden * self.output).sum(dim=2) + self.offset


def fit(documents: Sequence[GoldEvents], seed: int = 0) -> dict[str, Floats]:
    """The weights of a `SubeventLinker`, less its threshold."""
    torch.manual_seed(seed)
    vectors = np.array([mention.vector for d in documents for mention in d.mentions])
    centre, scale = vectors.mean(axis=0), VECTOR_SCALE / vectors.std(axis=0).mean()
    examples = []
    for document in (d for d in documents if len(d.mentions) > 1):
        events = EventPairs(document.sentences, document.mentions, centre)
        parents, children, features = map(np.concatenate, zip(*events.blocks(), strict=True))
        links = {(document.rows[parent], document.rows[child]) for parent, child in document.links}
        labels = np.array([pair in links for pair in zip(parents, children, strict=True)], "f")
        arrays = (events.vectors * scale, events.traits, parents, children, features, labels)
        examples.append([torch.from_numpy(array) for array in arrays])

    model = _Ensemble(len(centre), examples[0][1].shape[1], examples[0][4].shape[1])
    optimiser = torch.optim.AdamW(model.parameters(), lr=RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, EPOCHS * len(examples))
    for _ in range(EPOCHS):
        for index in torch.randperm(len(examples)).tolist():
            *inputs, targets = examples[index]
            logits = model(*inputs)
            loss = nn.functional.binary_cross_entropy_with_logits(
                logits, targets[:, None].expand_as(logits), reduction="sum"
            )
            optimiser.zero_grad()
            (loss / len(targets) ** 0.5).backward()  # A long article counts for more, but not much.
            optimiser.step()
            schedule.step()

    state = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    unscale = np.ones((model.as_parent.in_features, 1))
    unscale[: len(centre)] = scale
    weights = {
        "centre": centre,
        "parent": state["as_parent.weight"].T * unscale,
        "child": state["as_child.weight"].T * unscale,
        "pair": state["pair.weight"].T,
        "bias": state["as_parent.bias"],
        "output": state["output"].ravel() / MEMBERS,
    }
    return {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
