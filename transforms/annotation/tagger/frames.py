"""Chooses an event's FrameNet frame among all of them, or none.

The network scores every frame from the trigger's context. It adds to that what the lexicon knows
of four units: the word, its phrase, the word with its object, and its other part of speech.
"""

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.inputs import layers_of, pad
from transforms.annotation.tagger.lexicon import NO_FRAME, Lexicon, Sense, frame_names, load_lexicon
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.runtime import open_session
from transforms.annotation.tagger.settings import TaggerSettings
from transforms.annotation.tagger.tagger import Predicate
from transforms.annotation.tagger.triggers import is_verb, particle_of

UNITS, UNIT_FEATURES = 5, 8
_WILD_GUESS = 0.15  # A frame less likely than this would only mislead, so none is given.
_OBJECTS = ("dobj", "nsubjpass", "compound", "acomp")
_COMPLEMENTS = (*_OBJECTS, "prt", "prep", "amod", "xcomp", "ccomp", "oprd")

# A unit that the trigger lacks is "". A fifth is the one that FrameNet's benchmark gives instead.
Units = tuple[str, ...]


def units_of(sentence: Sentence, token: int, lexicon: Lexicon) -> Units:
    """The lexicon's keys for a trigger, such as `hold.v`, `hold off.v`, `hold+bid.v`, `hold.n`."""
    lemma = sentence.lemmas[token].lower()
    pos, other = "vn" if is_verb(sentence, token) else "nv"
    if pos == "v":
        following = [word.lower() for word in sentence.words[token + 1 : token + 3]]
        phrases = [" ".join([lemma, *following[:count]]) for count in (2, 1) if following]
    else:
        phrases = [f"{sentence.words[token - 1].lower()} {lemma}"] if token else []
    phrase = next((p for p in phrases if any(s.listed for s in lexicon.get(f"{p}.{pos}", ()))), "")
    if not phrase:
        partner = particle_of(sentence, token)
        if partner is None and sentence.deps[token + 1 : token + 2] in (["prep"], ["aux"]):
            partner = token + 1
        phrase = "" if partner is None else f"{lemma} {sentence.words[partner].lower()}"
    objects = [i for i in _dependents(sentence, token) if sentence.deps[i] in _OBJECTS]
    pair = f"{lemma}+{sentence.lemmas[objects[-1]].lower()}.{pos}" if objects else ""
    return f"{lemma}.{pos}", phrase and f"{phrase}.{pos}", pair, f"{lemma}.{other}"


def _dependents(sentence: Sentence, token: int) -> list[int]:
    return [index for index, head in enumerate(sentence.heads) if head == token != index]


def context_of(sentence: Sentence, token: int) -> Floats:
    """The trigger's vectors, and the low layer's mean over its complements and its sentence."""
    low, middle, last, _ = layers_of(sentence)
    near = [i for i in _dependents(sentence, token) if sentence.deps[i] in _COMPLEMENTS]
    near += [j for i in near if sentence.deps[i] == "prep" for j in _dependents(sentence, i)]
    complements = low[near].sum(axis=0) / max(1, len(near))
    whole = low.sum(axis=0) * (2 / len(low))
    return np.concatenate([low[token], middle[token], last[token], complements, whole])


def frame_numbers(lexicon: Lexicon) -> dict[str, int]:
    """Each answer's column in the network's scores."""
    return {name: number for number, name in enumerate(sorted({NO_FRAME, *frame_names(lexicon)}))}


def describe_senses(
    units: Sequence[Sequence[Sense]], numbers: Mapping[str, int]
) -> tuple[np.ndarray, Floats]:
    """The numbers of the units' frames and of `NO_FRAME`, and a row of features for each."""
    frames = list(dict.fromkeys([NO_FRAME, *(sense.frame for own in units for sense in own)]))
    features = np.zeros((len(frames), UNITS, UNIT_FEATURES), dtype=np.float32)
    for place, senses in enumerate(units):
        if not senses:
            continue
        _, *columns = zip(*senses, strict=True)
        in_text, in_examples, in_news, listed = map(sum, columns)
        features[:, place, :3] = math.log1p(in_text) / 2, math.log1p(in_news) / 2, listed > 0
        for sense in senses:
            features[frames.index(sense.frame), place, 3:] = (
                sense.listed and 1 / listed**0.5,
                sense.in_text / (in_text + 1),
                sense.in_examples / (in_examples + 5),
                sense.in_news / (in_news + 0.5),
                math.log1p(sense.in_news) / 2,
            )
    return np.array([numbers[frame] for frame in frames]), features.reshape(len(frames), -1)


def frame_inputs(
    contexts: Sequence[np.ndarray], senses: Sequence[tuple[np.ndarray, Floats]]
) -> dict[str, np.ndarray]:
    """The arguments of the frame graph, one row an event."""
    frames, features = zip(*senses, strict=True)
    return {"contexts": np.stack(contexts), "frames": pad(frames, -1), "features": pad(features)}


class FrameChooser:
    """The frame head of a tagger's folder."""

    def __init__(self, folder: str = files.BUNDLED, device: str = "cpu") -> None:
        self.lexicon = load_lexicon(folder)
        self._numbers = frame_numbers(self.lexicon)
        self._names = list(self._numbers)
        self._session = open_session(f"{folder}/{files.FRAMES}", device)
        self._temperature = TaggerSettings.load(folder).frame_temperature
        self._describe = functools.lru_cache(maxsize=4000)(self._describe_units)

    def choose(
        self, events: Sequence[tuple[Sentence, Predicate]]
    ) -> list[tuple[str | None, float]]:
        """Each event's likeliest frame, or None, with the probability that this is right."""
        if not events:
            return []
        units = [units_of(sentence, p.token, self.lexicon) for sentence, p in events]
        scores = self._score(events, units) / self._temperature
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        none = self._numbers[NO_FRAME]
        chosen = np.where(chances.max(axis=1) < _WILD_GUESS, none, chances.argmax(axis=1))
        return [
            (None if number == none else self._names[number], float(own[number]))
            for number, own in zip(chosen.tolist(), chances, strict=True)
        ]

    def choose_listed(
        self, events: Sequence[tuple[Sentence, Predicate]], units: Sequence[str]
    ) -> list[str]:
        """For each target, the likeliest of the frames that FrameNet lists for its unit."""
        scores = self._score(events, [("", "", "", "", unit) for unit in units])
        options = ([s.frame for s in self.lexicon[unit] if s.listed] for unit in units)
        return [
            max(frames, key=dict(zip(self._names, own, strict=True)).__getitem__)
            for frames, own in zip(options, scores, strict=True)
        ]

    def _score(
        self, events: Sequence[tuple[Sentence, Predicate]], units: Sequence[Units]
    ) -> Floats:
        contexts = [context_of(sentence, predicate.token) for sentence, predicate in events]
        inputs = frame_inputs(contexts, list(map(self._describe, units)))
        scores: Floats = self._session.run(None, inputs)[0]
        return scores

    def _describe_units(self, units: Units) -> tuple[np.ndarray, Floats]:
        return describe_senses([self.lexicon.get(unit, ()) for unit in units], self._numbers)
