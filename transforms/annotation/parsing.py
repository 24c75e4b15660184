"""Tags, entities and a dependency parse from spaCy's model, for taggers that give none."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.attrs import DEP, HEAD, NORM, ORTH, SENT_START, TAG
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import NumpyOps

from schemas.records import Entity
from transforms.annotation.boundaries import CONTINUES
from transforms.annotation.casing import parse_recased
from transforms.annotation.lemmas import lemma
from transforms.annotation.sentence import Sentence
from transforms.annotation.spacy_model import find_model
from transforms.annotation.tokens import Tokens, shared_tokeniser

# spaCy keeps every word that it has seen, so the model is loaded afresh past this many new ones.
_NEW_STRINGS = 300_000
_NETWORKS = ("tok2vec", "tagger", "parser", "ner")
_BATCH_SENTENCES = 64


class Parser:
    """spaCy's small English model. A text's analysis depends on that text alone."""

    def __init__(self, model: Path | None = None) -> None:
        self._model = model or find_model()
        self._nlp = _load(self._model)
        self._most_strings = len(self._nlp.vocab.strings) + _NEW_STRINGS
        self._tokeniser = shared_tokeniser()

    def parse(self, text: str) -> list[Sentence]:
        """The sentences of `text`. A paragraph break ends one; a single newline does not."""
        return parse_recased(self.parse_tokens, self._tokeniser.runs(text))

    def tokenise(self, text: str) -> tuple[list[str], list[int]]:
        """The words of `text`, without white space, and their offsets."""
        return self._tokeniser.tokenise(text)

    def parse_tokens(self, runs: Sequence[Tokens]) -> list[Sentence]:
        """Parses runs of tokens, each of one or more sentences.

        The parser and the entity recogniser advance all runs of a batch in step, which is
        several times as fast as one pass over a whole article.
        """
        if len(self._nlp.vocab.strings) > self._most_strings:
            self._nlp = _load(self._model)
        sentences: list[Sentence] = []
        for first in range(0, len(runs), _BATCH_SENTENCES):
            batch = runs[first : first + _BATCH_SENTENCES]
            docs = self._apply(batch)
            for run, doc in zip(batch, docs, strict=True):
                sentences.extend(self._sentences(run, doc))
        return sentences

    def _apply(self, runs: Sequence[Tokens]) -> list[Doc]:
        docs = [self._doc(run) for run in runs]
        for name in _NETWORKS:
            component = self._nlp.get_pipe(name)
            docs = list(component.pipe(docs, batch_size=_BATCH_SENTENCES))  # type: ignore[attr-defined]
        return docs

    def _doc(self, run: Tokens) -> Doc:
        ends = (start + len(word) for word, start in zip(run.words, run.starts, strict=True))
        spaces = [end < start for end, start in zip(ends, run.starts[1:], strict=False)]
        return Doc(self._nlp.vocab, run.words, [*spaces, False], sent_starts=list(run.marks))

    def _sentences(self, run: Tokens, doc: Doc) -> Iterator[Sentence]:
        strings = self._nlp.vocab.strings
        columns = doc.to_array([TAG, DEP, HEAD, SENT_START])
        tags = [strings[tag] for tag in columns[:, 0].tolist()]
        whole = Sentence(
            run.words,
            run.starts,
            list(map(lemma, run.words, tags)),
            tags,
            [strings[dep] for dep in columns[:, 1].tolist()],
            (columns[:, 2].astype(np.int64) + np.arange(len(doc))).tolist(),
            [Entity(entity.start, entity.end, entity.label_) for entity in doc.ents],
        )
        chosen = np.flatnonzero(columns[:, 3] == 1).tolist()
        cuts = [index for index in chosen if index and run.marks[index] != CONTINUES]
        for start, end in itertools.pairwise([0, *cuts, len(doc)]):
            yield whole.slice(start, end)


def _load(model: Path) -> Language:
    nlp = spacy.load(model, exclude=["senter", "attribute_ruler", "lemmatizer"])
    _speed_up(nlp)
    _keep_norms(nlp)
    return nlp


def _speed_up(nlp: Any) -> None:
    # NumPy's OpenBLAS multiplies these matrices several times as fast as the BLIS in spaCy.
    ops = NumpyOps(use_blis=False)
    for name in _NETWORKS:
        for layer in nlp.get_pipe(name).model.walk():
            layer.ops = ops


def _keep_norms(nlp: Any) -> None:
    """Docs are built from bare words, so the tokenizer's norms move into the vocabulary."""
    rules, norms = nlp.tokenizer.rules, defaultdict(set)
    for piece in itertools.chain.from_iterable(rules.values()):
        if NORM in piece and any(mark in piece[ORTH] for mark in "'\u2019."):
            norms[piece[ORTH]].add(piece[NORM])
    for word, choices in norms.items():
        if len(choices) == 1:
            nlp.vocab[word].norm_ = choices.pop()
