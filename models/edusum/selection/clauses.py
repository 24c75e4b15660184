"""The clause selector, from an article to its summary.

A small network on a frozen encoder's vectors predicts the reference summary: how often it has
each of the article's words, which of the article's word pairs it has, and its length. That gives
any candidate an expected ROUGE, and a search takes the clauses that raise it most.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from models.common.examples import Example, ExampleRecipe
from models.common.settings import flatten
from models.common.summary_encoder import SummaryEncoder
from models.edusum.selection import prose
from models.edusum.selection.offers import Offer, offers, reads_well
from models.edusum.selection.selector import Selector
from models.edusum.settings import AnyPreset, PretrainedSettings
from models.edusum.summary import Length, Summary
from schemas import Document, NewsmillError

Numbers = NDArray[np.int64]

_WORD = re.compile(r"[A-Za-z0-9]+")  # As ROUGE finds them.
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$")
_REPEATS = 5  # A word's further occurrences in a summary are expected to earn nothing.
_FEATURES = 16
_USUAL_LENGTH = 50
# The search aims at a share of the forecast length, and discounts pairs. Both validate better.
_BREVITY, _PAIR_ODDS = 0.85, 0.5
_SHORTLIST, _FEW_CUTS, _MANY_CUTS = 20, 2, 7
_DOUBT_COST = 0.004  # The expected ROUGE that a sentence gives up for each sign of a caption.
_DROPOUT = 0.2
_ROUNDS = 3


# What the network reads. A "kind" is a word or pair, wherever in the article it occurs.


def word_example(document: Document, max_words: int, labelled: bool = False) -> Example:
    """The article's first words, their kinds and features, and if asked, the labels."""
    found = list(_WORD.finditer(document.text)) or list(re.finditer(r"\S+", document.text))
    keys = [_key(match[0]) for match in found]
    counts, pair_counts = Counter(keys), Counter(itertools.pairwise(keys))
    found, keys = found[:max_words], keys[:max_words]
    pairs = list(itertools.pairwise([*keys, ""]))
    tokens = np.searchsorted(document.token_starts, [match.start() for match in found], "right") - 1
    sentences = np.searchsorted([span.start for span in document.sentences], tokens, "right") - 1
    kinds, places = _numbered(keys), np.arange(len(keys))
    features = [
        np.log1p(places / 10) - 3,
        1 / (1 + places / 100),
        places / max(counts.total(), 1),
        np.full(len(keys), math.log1p(counts.total()) - 6),
        *(sentences == number for number in range(3)),
        np.log1p(places - np.searchsorted(sentences, sentences)) - 2,
        np.log([counts[key] for key in keys]),
        np.log([max(pair_counts[pair], 1) for pair in pairs]),
        np.isin(places, np.unique(kinds, return_index=True)[1]),
        np.isin(
            tokens, [t for entity in document.entities for t in range(entity.start, entity.end)]
        ),
        np.isin(tokens, [event.trigger.start for event in document.events]),
        [match[0][0].isupper() for match in found],
        [match[0][0].isdigit() for match in found],
        np.log([len(key) for key in keys]) - 1,
    ]
    example: Example = {
        "word_keys": keys,
        "word_tokens": tokens,
        "word_sentences": _numbered(sentences.tolist()),
        "word_kinds": kinds,
        "pair_kinds": _numbered(pairs),
        "word_features": np.column_stack(features).astype(np.float16),
    }
    if labelled:
        reference = [key for line in document.summary for key in word_keys(line.text)]
        wanted, wanted_pairs = Counter(reference), set(itertools.pairwise(reference))
        example["word_labels"] = np.array([wanted[key] for key in dict.fromkeys(keys)], np.int16)
        example["pair_labels"] = np.array([p in wanted_pairs for p in dict.fromkeys(pairs)], bool)
        example["length"] = len(reference)
    return example


def word_keys(text: str) -> list[str]:
    """What tells the kind of each of its words."""
    return list(map(_key, _WORD.findall(text)))


def _key(word: str) -> str:
    """A rough stem. It spares a single summary the two seconds that importing ROUGE's takes."""
    return _ENDING.sub("", word.lower())


def _numbered(items: Iterable[Hashable]) -> Numbers:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int64)


# The network.


class Forecast(NamedTuple):
    """What one article's reference summary is expected to hold."""

    words: Tensor  # [kinds, _REPEATS]: the logit of its having a word once, twice, ...
    pairs: Tensor  # [kinds]: the logit of its having a pair.
    log_length: Tensor
    states: Tensor  # [words, size]


class Forecaster(nn.Module):
    """Reads each word among its neighbours, its other mentions and the article's sentences."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.vectors, self.features = nn.Linear(inputs, size), nn.Linear(_FEATURES, size)
        self.neighbours = nn.Linear(3 * size, size)
        self.mentions = nn.Linear(size, size)
        self.sentences = nn.LSTM(size, size // 2, bidirectional=True)
        self.mix = nn.Linear(size + size // 2 * 2, size)
        self.word = nn.Sequential(nn.Linear(2 * size, size), nn.GELU(), nn.Linear(size, _REPEATS))
        self.join = nn.Linear(2 * size, size)
        self.pair = nn.Linear(size, 1)
        self.length = nn.Linear(size, 1)

    def forward(self, example: Example, vectors: Tensor) -> Forecast:
        """For one article, given its tokens' vectors."""
        names = ("word_tokens", "word_sentences", "word_kinds", "pair_kinds", "word_features")
        tokens, sentences, kinds, pair_kinds, features = (
            torch.tensor(example[name], device=vectors.device) for name in names
        )
        vectors = functional.dropout1d(vectors[tokens].T, _DROPOUT, self.training).T
        states = functional.gelu(self.vectors(vectors) + self.features(features.float()))
        padded = functional.pad(states, (0, 0, 1, 1))
        near = self.neighbours(torch.cat([padded[:-2], states, padded[2:]], 1))
        mentions = self.mentions(_pooled(states, kinds, "mean")).index_select(0, kinds)
        states = states + functional.gelu(near + mentions)
        context = self.sentences(_pooled(states, sentences, "mean"))[0].index_select(0, sentences)
        states = states + functional.gelu(self.mix(torch.cat([states, context], 1)))

        words = torch.cat([_pooled(states, kinds, how) for how in ("max", "mean")], 1)
        pairs = functional.gelu(self.join(torch.cat([states, states.roll(-1, 0)], 1)))
        return Forecast(
            self.word(words) - 2,  # Few of an article's words are in its summary.
            self.pair(_pooled(pairs, pair_kinds, "max"))[:, 0] - 4,
            self.length(states.mean(0))[0] + math.log(_USUAL_LENGTH),
            states,
        )


def _pooled(states: Tensor, groups: Tensor, how: str) -> Tensor:
    sizes = groups.bincount()
    return functional.embedding_bag(
        groups.argsort(stable=True), states, sizes.cumsum(0) - sizes, mode=how
    )


def _losses(forecast: Forecast, example: Example) -> Tensor:
    """[3]: for words, pairs and length. Only what an extract could earn is learned."""
    device, entropy = forecast.words.device, functional.binary_cross_entropy_with_logits
    wanted, present, pairs = (
        torch.tensor(array, device=device)
        for array in (
            example["word_labels"],
            np.bincount(example["word_kinds"]),
            example["pair_labels"],
        )
    )
    times = torch.arange(_REPEATS, device=device)
    labels, possible = (wanted[:, None] > times).float(), (present[:, None] > times).float()
    terms = [
        entropy(forecast.words, labels, possible, reduction="sum") / _USUAL_LENGTH,
        entropy(forecast.pairs, pairs.float(), reduction="sum") / _USUAL_LENGTH,
        (forecast.log_length - math.log1p(example["length"])).square(),
    ]
    return torch.stack(terms)


# Expected ROUGE.


class Expectation:
    """The expected ROUGE-1 plus ROUGE-2 F1 of any choice among candidate lists of tokens."""

    def __init__(
        self, forecast: Forecast, example: Example, candidates: Sequence[Sequence[int]]
    ) -> None:
        words, pairs = (logits.detach().sigmoid().cpu().numpy() for logits in forecast[:2])
        self.reference = math.exp(forecast.log_length.item())
        self._worth = np.zeros((len(words) + len(pairs), _REPEATS + 1))  # By kind and count.
        self._worth[: len(words), 1:] = words.cumsum(1)
        self._worth[len(words) :, 1:] = pairs[:, None]

        tokens = example["word_tokens"]
        holds = np.zeros((len(candidates), tokens[-1] + 2), bool)
        for row, candidate in zip(holds, candidates, strict=True):
            row[np.minimum(candidate, tokens[-1] + 1)] = True
        holds = holds[:, tokens]  # [candidates, words]
        self.lengths = holds.sum(1)
        (owners, places), (pair_owners, firsts) = (
            holds.nonzero(),
            (holds[:, :-1] & holds[:, 1:]).nonzero(),
        )
        kinds = np.r_[example["word_kinds"][places], len(words) + example["pair_kinds"][firsts]]
        entries = np.r_[owners, pair_owners] * len(self._worth) + kinds
        entries, self._counts = np.unique(entries, return_counts=True)
        self._owners, self._kinds = np.divmod(entries, len(self._worth))

    def score(self, counts: Mapping[int, int], length: int) -> float:
        """That of any text with `length` words, and so many of each kind. Pairs follow words."""
        matches = sum(self._worth[kind, min(count, _REPEATS)] for kind, count in counts.items())
        return float(2 * matches / (self.reference + length))

    def matches(self, chosen: Sequence[int]) -> tuple[float, NDArray[np.float64]]:
        """How many matches the chosen are expected to make, and how many with each candidate."""
        taken = np.zeros(len(self.lengths), bool)
        taken[list(chosen)] = True
        own = taken[self._owners]
        had = np.bincount(self._kinds[own], self._counts[own], len(self._worth)).astype(int)
        now = self._worth[np.arange(len(had)), had.clip(max=_REPEATS)]
        more = self._worth[self._kinds, (had[self._kinds] + self._counts).clip(max=_REPEATS)]
        gains = np.bincount(self._owners, more - now[self._kinds], len(self.lengths))
        return now.sum(), now.sum() + gains

    def gains(
        self, chosen: Sequence[int], sets: NDArray[np.bool_] | None = None
    ) -> NDArray[np.float64]:
        """What each candidate would add to the chosen ones' expected ROUGE, or roughly, each row
        of `sets` of candidates.
        """
        (now, more), lengths = self.matches(chosen), self.lengths
        if sets is not None:
            more, lengths = now + sets @ (more - now), sets @ lengths
        both = self.reference + self.lengths[list(chosen)].sum()
        gains: NDArray[np.float64] = 2 * (more / (both + lengths) - now / both)
        return gains


# The search.


def choose(document: Document, example: Example, forecast: Forecast, length: Length) -> list[Offer]:
    """Shortlists sentences by a few offers each, and then searches among all of theirs."""
    shorter = forecast.log_length + math.log(_BREVITY)
    forecast = forecast._replace(pairs=forecast.pairs + math.log(_PAIR_ODDS), log_length=shorter)

    def expected(found: Sequence[Offer]) -> Expectation:
        return Expectation(
            forecast, example, [[o.sentence.start + t for t in o.kept] for o in found]
        )

    found = offers(prose.sentences(document, example["word_tokens"][-1] + 1), _FEW_CUTS)
    ranked = (found[i].sentence for i in np.argsort(-expected(found).gains([]), kind="stable"))
    count = _SHORTLIST + (length.sentences or 0) + (length.words or 0) // 10
    shortlist = {*list(dict.fromkeys(ranked))[:count], *(o.sentence for o in found[:1])}
    found = offers(sorted(shortlist, key=lambda sentence: sentence.start), _MANY_CUTS)
    return [found[i] for i in search(found, expected(found), length)]


def search(found: Sequence[Offer], expectation: Expectation, length: Length) -> list[int]:
    """Adds the best offer per word while one helps. Then tries each pick against all others."""
    sizes = np.array([offer.words() for offer in found] if length.words else [0] * len(found))
    sentences = np.array([offer.sentence.start for offer in found])
    costs = _DOUBT_COST * np.array([offer.sentence.doubts for offer in found])
    must = bool(length.sentences)

    def extended(chosen: list[int], per_word: bool = False) -> list[int]:
        """With the best further offer that fits and reads well, if it helps or must be had."""
        if length.words:  # The room is there to be used, so a word costs nothing.
            now, more = expectation.matches(chosen)
            gains, room = more - now, sizes <= length.words - sizes[chosen].sum()
            gains = np.where(room, gains / np.sqrt(sizes), -sizes)
        else:
            gains = (expectation.gains(chosen) - costs) / expectation.lengths.clip(1) ** per_word
            room = np.ones(len(found), bool)
        free = ~np.isin(sentences, sentences[chosen]) & (room | (not chosen))
        for best in np.argsort(-gains, kind="stable").tolist():
            if gains[best] <= 0 and chosen and not must:
                break
            if free[best] and reads_well([found[i] for i in sorted([*chosen, best])]):
                return sorted([*chosen, best])
        return chosen

    chosen: list[int] = []
    for _ in range(_ROUNDS):
        before = chosen
        while len(chosen) != length.sentences:
            chosen, earlier = extended(chosen, per_word=True), chosen
            if chosen == earlier:
                break
        for pick in list(chosen):
            other = extended([i for i in chosen if i != pick])
            if reads_well([found[i] for i in other]):
                chosen = other
        if chosen == before:
            break
    return chosen


class ClauseSelector(Selector):
    """Writes a summary in the article's own words, a clause from each of a few sentences."""

    model = "edusum clauses"
    needs_parse = writes_sentences = True

    def __init__(
        self, settings: AnyPreset, data: dict[str, Any], encoder: SummaryEncoder | None
    ) -> None:
        super().__init__(settings, data, encoder)
        assert encoder and isinstance(settings, PretrainedSettings)
        self.settings, self.schedule = settings.clauses, settings.clauses.schedule
        self.encoder = encoder
        self.forecaster = Forecaster(encoder.size, self.settings.size)

    @staticmethod
    def own_settings(settings: AnyPreset) -> dict[str, Any]:
        if not isinstance(settings, PretrainedSettings):
            raise NewsmillError("The clause selector needs --preset small or large.")
        return flatten(settings.clauses, "clause_")

    def example(self, document: Document, labelled: bool = False) -> Example:
        """All that the network reads."""
        words = word_example(document, self.settings.max_words, labelled)
        return {"size": len(words["word_kinds"])} | words | self.encoder.example(document)

    def recipe(self) -> ExampleRecipe:
        def make(document: Document) -> list[Example]:
            return [self.example(document, labelled=True)] if document.summary else []

        key: dict[str, Any] = {"max_words": self.settings.max_words, "encoder": self.encoder.digest}
        return ExampleRecipe({"edusum": "words"} | key, make, "a summary")

    def forecast(self, example: Example) -> Forecast:
        """The network's output for an example."""
        forecast: Forecast = self.forecaster(example, self.encoder.vectors(example))
        return forecast

    def losses(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        """The cross-entropy of the words and the pairs, and the squared error of the log length."""
        terms = torch.stack([_losses(self.forecast(e), e) for e in examples]).mean(0)
        return {"loss": terms.sum()} | dict(zip(("words", "pairs", "length"), terms, strict=True))

    @torch.no_grad()
    def summarise(self, documents: Sequence[Document], length: Length) -> list[Summary]:
        """Each document's summary, in the article's order."""
        return [self._summary(document, length) for document in documents]

    def _summary(self, document: Document, length: Length) -> Summary:
        if document.heads is None or document.deps is None or document.tags is None:
            raise NewsmillError(
                f"The clause selector needs the columns tags, deps and heads, which "
                f"{document.doc_id} lacks, as shards of format 1 do. Annotate the articles again."
            )
        example = self.example(document)
        chosen = choose(document, example, self.forecast(example), length)
        starts = [edu.start for edu in document.edus]
        words = ([o.sentence.start + t for t in o.kept if o.sentence.is_word(t)] for o in chosen)
        edus = [np.unique(np.searchsorted(starts, own, "right") - 1).tolist() for own in words]
        return Summary([offer.text() for offer in chosen], edus)
