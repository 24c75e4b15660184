"""Runs the encoder and its trigger, argument and EDU heads over a document's sentences."""

import gzip
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from tokenizers import Tokenizer

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.edus import find_edu_starts
from transforms.annotation.tagger.features import Ids
from transforms.annotation.tagger.inputs import Window, WordPieces, argument_inputs, batches
from transforms.annotation.tagger.roles import (
    EVENT_ROLES,
    LABELS,
    Argument,
    Floats,
    bio_constraints,
    decode_arguments,
    viterbi,
)
from transforms.annotation.tagger.runtime import open_session
from transforms.annotation.tagger.settings import TaggerSettings
from transforms.annotation.tagger.triggers import find_triggers
from transforms.support import storage

# Small batches of like length waste little on padding, and int8 scales are set for each batch.
_BATCH_PIECES = 192
_JOINT_EDU_WEIGHT = 0.15  # Of the encoder's own, overconfident, logit beside the EDU head's.


class Predicate(NamedTuple):
    """An event's head word. Indices count from the start of its sentence."""

    token: int
    vector: Floats  # From the encoder, for the frame and subevent heads.
    arguments: list[Argument]  # The likeliest first.


@dataclass
class Tagging:
    """What the tagger found in one sentence."""

    logits: Floats  # [tokens, 4]: event, predicate, eventive noun, start of an EDU.
    edu_starts: list[int] = field(default_factory=list)
    predicates: list[Predicate] = field(default_factory=list)


class Reading(NamedTuple):
    """The encoder's work on a batch of windows. The arrays are [windows, tokens, size]."""

    numbers: Sequence[int]  # Of each window's sentence.
    windows: Sequence[Window]
    inputs: dict[str, Ids]
    vectors: Floats
    states: Floats
    logits: Floats


class Tagger:
    """The int8 network. A result depends only on the sentences passed in the same call."""

    def __init__(self, folder: str = files.BUNDLED, device: str = "cpu") -> None:
        self.settings = TaggerSettings.load(folder)
        tokenizer = gzip.decompress(storage.read_bytes(f"{folder}/{files.TOKENIZER}"))
        self._vocabulary = WordPieces(Tokenizer.from_buffer(tokenizer))
        self._encoder = open_session(f"{folder}/{files.ENCODER}", device)
        self._arguments = open_session(f"{folder}/{files.ARGUMENTS}", device)
        edus = f"{folder}/{files.EDUS}"
        self._edus = open_session(edus, device) if storage.exists(edus) else None
        crf = safetensors.numpy.load(storage.read_bytes(f"{folder}/{files.TRANSITIONS}"))
        self._first, self._transitions = bio_constraints(LABELS)[0], crf["transitions"]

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
        """Runs the encoder, and the EDU head if there is one, on windows of like length."""
        parts = [(i, w) for i, s in enumerate(sentences) for w in self._vocabulary.windows(s)]
        sizes = [window.size for _, window in parts]
        for batch in batches(np.argsort(sizes, kind="stable").tolist(), sizes, _BATCH_PIECES):
            numbers, windows = zip(*(parts[index] for index in batch), strict=True)
            inputs = self._vocabulary.encoder_inputs(windows)
            vectors, states, logits = self._encoder.run(None, inputs)
            if self._edus:
                parse = {name: inputs[name] for name in ("features", "lengths")}
                (edus,) = self._edus.run(None, {"vectors": vectors, "states": states, **parse})
                logits[..., 3] = edus + _JOINT_EDU_WEIGHT * logits[..., 3]
            yield Reading(numbers, windows, inputs, vectors, states, logits)

    def _find_arguments(
        self, windows: Sequence[Window], states: Floats, places: Sequence[tuple[int, int]]
    ) -> dict[tuple[int, int], list[Argument]]:
        if not places:
            return {}
        inputs = argument_inputs(windows, places)
        (scores,) = self._arguments.run(None, {"states": states, **inputs})
        scores[:, :, 0] -= self.settings.outside_penalty
        scores[np.arange(len(places)), inputs["predicates"], 1:] = -1e4  # Not its own argument.
        paths = viterbi(scores, inputs["lengths"].tolist(), self._first, self._transitions)
        found = {}
        for (row, token), path, own_scores in zip(places, paths, scores, strict=True):
            spans = decode_arguments([LABELS[label] for label in path])
            spans = [span for span in spans if span.role in EVENT_ROLES]
            if len({span.role for span in spans}) < len(spans):
                margins = own_scores[np.arange(len(path)), path] - own_scores[: len(path), 0]
                spans.sort(key=lambda span: -margins[span.start : span.end].mean())
            shift = windows[row].offset
            found[row, token] = [Argument(role, a + shift, b + shift) for role, a, b in spans]
        return found
