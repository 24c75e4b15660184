"""Sentences, tags, lemmas, entities and a dependency parse, from a head on our own encoder."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from schemas.records import Entity
from transforms.annotation.boundaries import DOUBTFUL
from transforms.annotation.casing import parse_recased
from transforms.annotation.lemmas import lemma
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.encoder import Encoder
from transforms.annotation.tagger.features import spelling_features
from transforms.annotation.tagger.inputs import SYNTAX_SIZE, like_sized, pad
from transforms.annotation.tagger.roles import Floats, bio_constraints, decode_arguments, viterbi
from transforms.annotation.tagger.runtime import BATCH_SIZES, open_session
from transforms.annotation.tagger.settings import TaggerSettings
from transforms.annotation.tagger.trees import best_tree
from transforms.annotation.tokens import Tokens, shared_tokeniser


class SyntaxParser:
    """Does the work of `parsing.Parser`, and leaves in each sentence the other heads' input."""

    def __init__(self, folder: str = files.BUNDLED, device: str = "cpu") -> None:
        self.encoder = Encoder(folder, device)
        self._settings = TaggerSettings.load(folder)
        self._session = open_session(f"{folder}/{files.SYNTAX}", device)
        self._batch_size = BATCH_SIZES[device]
        self._constraints = bio_constraints(self._settings.entities)

    def parse(self, text: str) -> list[Sentence]:
        """The sentences of `text`."""
        return parse_recased(self.parse_tokens, shared_tokeniser().runs(text))

    def parse_tokens(self, runs: Sequence[Tokens]) -> list[Sentence]:
        """Parses runs of tokens, each of one or more sentences."""
        encoded = self.encoder.read([run.words for run in runs], spare=SYNTAX_SIZE)
        parsed: list[list[Sentence]] = [[] for _ in runs]
        for batch in like_sized(list(map(len, encoded)), self._batch_size):
            inputs = {
                "vectors": pad([encoded[index][:, :-SYNTAX_SIZE] for index in batch]),
                "features": pad([spelling_features(*runs[index][:2]) for index in batch]),
                "lengths": np.array([len(encoded[index]) for index in batch], dtype=np.int64),
            }
            states, *outputs = self._session.run(None, inputs)
            for row, index in enumerate(batch):
                vectors = encoded[index]
                vectors[:, -SYNTAX_SIZE:] = states[row, : len(vectors)]
                parsed[index] += self._sentences(runs[index], vectors, [o[row] for o in outputs])
        return list(itertools.chain.from_iterable(parsed))

    def _sentences(
        self, run: Tokens, vectors: Floats, outputs: Sequence[np.ndarray]
    ) -> Iterator[Sentence]:
        tag_ids, entity_scores, begins, arcs, dep_ids = outputs
        cuts = [i for i, mark in enumerate(run.marks) if mark == DOUBTFUL and begins[i] > 0]
        for start, end in itertools.pairwise([0, *cuts, len(run.words)]):
            own = slice(start, end)
            tags = [self._settings.tags[tag] for tag in tag_ids[own].tolist()]
            heads = best_tree(arcs[own, own])
            deps = [
                "ROOT" if heads[token] == token else self._settings.deps[dep]
                for token, dep in enumerate(dep_ids[own].tolist())
            ]
            words, entities = run.words[own], self._entities(entity_scores[own])
            lemmas = list(map(lemma, words, tags))
            yield Sentence(
                words, run.starts[own], lemmas, tags, deps, heads, entities, vectors[own]
            )

    def _entities(self, scores: Floats) -> list[Entity]:
        first, pairs = self._constraints
        path = scores.argmax(axis=1)
        if first[path[0]] or pairs[path[:-1], path[1:]].any():
            path[:] = viterbi(scores[None], [len(scores)], first, pairs)[0]
        spans = decode_arguments([self._settings.entities[label] for label in path.tolist()])
        return [Entity(start, end, label) for label, start, end in spans]
