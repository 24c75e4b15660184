"""Runs the trigger, argument and EDU heads over parsed sentences."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.edus import find_edu_starts
from transforms.annotation.tagger.features import Ids
from transforms.annotation.tagger.inputs import (
    SYNTAX_SIZE,
    Window,
    WordPieces,
    argument_inputs,
    like_sized,
    token_inputs,
)
from transforms.annotation.tagger.roles import (
    LABELS,
    Argument,
    Floats,
    bio_constraints,
    coarse_role,
    decode_arguments,
    viterbi,
)
from transforms.annotation.tagger.runtime import BATCH_SIZES, open_session
from transforms.annotation.tagger.settings import TaggerSettings
from transforms.annotation.tagger.triggers import find_triggers
from transforms.support import storage

# PropBank's labellers often call these times, though they deny the event as *not* does.
_DENIALS = (["never"], ["no", "longer"])


class Predicate(NamedTuple):
    """An event's head word. Indices count from the start of its sentence."""

    token: int
    vector: Floats  # The encoder's last layer.
    arguments: list[Argument]  # The likeliest first.


@dataclass
class Tagging:
    """What the tagger found in one sentence."""

    logits: Floats  # [tokens, 4]: event, predicate, eventive noun, start of an EDU.
    edu_starts: list[int] = field(default_factory=list)
    predicates: list[Predicate] = field(default_factory=list)


class Reading(NamedTuple):
    """The heads' work on a batch of windows. The arrays are [windows, tokens, size]."""

    numbers: Sequence[int]  # Of each window's sentence.
    windows: Sequence[Window]
    inputs: dict[str, Ids]
    vectors: Floats
    states: Floats
    logits: Floats


class Tagger:
    """The int8 heads. A result depends only on the sentences passed in the same call."""

    graph = files.TOKENS

    def __init__(self, folder: str, device: str, vocabulary: WordPieces) -> None:
        self.settings = TaggerSettings.load(folder)
        self._vocabulary, self._batch_size = vocabulary, BATCH_SIZES[device]
        self._tokens = open_session(f"{folder}/{self.graph}", device)
        self._arguments = open_session(f"{folder}/{files.ARGUMENTS}", device)
        crf = safetensors.numpy.load(storage.read_bytes(f"{folder}/{files.TRANSITIONS}"))
        self._first, self._transitions = bio_constraints(LABELS)[0], crf["transitions"]
        self._finer: dict[str | None, list[int]] = defaultdict(list)
        for index, role in enumerate(self.settings.roles):
            self._finer[coarse_role(role)].append(index)

    def tag(
        self,
        sentences: Sequence[Sentence],
        excluded_lemmas: Collection[str] = (),
        triggers: Sequence[Collection[int]] | None = None,
        find_arguments: bool = True,
    ) -> list[Tagging]:
        """Tags each sentence, finding its triggers unless they are given."""
        taggings = [Tagging(np.zeros((len(s), 4), dtype=np.float32)) for s in sentences]
        for numbers, windows, _, vectors, states, logits in self.read(sentences):
            places = []  # Of the predicates, as (row, token in the window).
            for row, (number, window) in enumerate(zip(numbers, windows, strict=True)):
                owned, own_logits = window.owned, taggings[number].logits
                own_logits[owned.start : owned.stop] = logits[row, np.array(owned) - window.offset]
                chosen = (
                    find_triggers(
                        sentences[number], own_logits, owned, self.settings, excluded_lemmas
                    )
                    if triggers is None
                    else [token for token in triggers[number] if token in owned]
                )
                places += [(row, token - window.offset) for token in chosen]
            found = self._find_arguments(windows, states, places) if find_arguments else {}
            for row, token in places:
                vector, arguments = vectors[row, token].copy(), found.get((row, token), [])
                predicate = Predicate(token + windows[row].offset, vector, arguments)
                taggings[numbers[row]].predicates.append(predicate)
        for sentence, tagging in zip(sentences, taggings, strict=True):
            tagging.predicates.sort(key=lambda predicate: predicate.token)
            threshold = self.settings.edu_threshold
            tagging.edu_starts = find_edu_starts(sentence, tagging.logits[:, 3], threshold)
        return taggings

    def read(self, sentences: Sequence[Sentence]) -> Iterator[Reading]:
        """Scores the tokens, in batches of windows of like length."""
        parts = [(i, w) for i, s in enumerate(sentences) for w in self._vocabulary.windows(s)]
        for batch in like_sized([window.size for _, window in parts], self._batch_size):
            numbers, windows = zip(*(parts[index] for index in batch), strict=True)
            yield Reading(numbers, windows, *self._score_tokens(windows))

    def _score_tokens(self, windows: Sequence[Window]) -> Sequence[Any]:
        """The last four fields of a `Reading`."""
        inputs = token_inputs([window.sentence for window in windows])
        states, logits = self._tokens.run(None, inputs)
        return inputs, inputs["vectors"][..., :-SYNTAX_SIZE], states, logits

    def _find_arguments(
        self, windows: Sequence[Window], states: Floats, places: Sequence[tuple[int, int]]
    ) -> dict[tuple[int, int], list[Argument]]:
        if not places:
            return {}
        inputs = argument_inputs(windows, places)
        scores, *roles = self._arguments.run(None, {"states": states, **inputs})
        scores[:, :, 0] -= self.settings.outside_penalty
        scores[np.arange(len(places)), inputs["predicates"], 1:] = -1e4  # Not its own argument.
        paths = viterbi(scores, inputs["lengths"].tolist(), self._first, self._transitions)
        found = {}
        for number, ((row, token), path) in enumerate(zip(places, paths, strict=True)):
            spans = decode_arguments([LABELS[label] for label in path])
            if roles:
                words = windows[row].sentence.words
                spans = [self._refine(span, roles[0][number], words) for span in spans]
            if len({span.role for span in spans}) < len(spans):
                own = scores[number, : len(path)]
                margins = own[np.arange(len(path)), path] - own[:, 0]
                spans.sort(key=lambda span: -margins[span.start : span.end].mean())
            shift = windows[row].offset
            found[row, token] = [Argument(role, a + shift, b + shift) for role, a, b in spans]
        return found

    def _refine(self, span: Argument, logits: Floats, words: Sequence[str]) -> Argument:
        """The span under the likeliest of the PropBank roles that its label stands for."""
        role, start, end = span
        if end - start < 3 and [word.lower() for word in words[start:end]] in _DENIALS:
            return Argument("ARGM-NEG", start, end) if role.startswith("ARGM") else span
        options = self._finer[role]
        if not options:
            return span
        best = logits[start:end].sum(axis=0).take(options).argmax() if len(options) > 1 else 0
        return Argument(self.settings.roles[options[best]], start, end)
