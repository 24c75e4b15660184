"""A summary's sentences, with the tokens and lemmas that salience labels are made from."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Protocol

from schemas.records import SummarySentence
from transforms.annotation.casing import in_headline_case, parse_recased
from transforms.annotation.sentence import Sentence
from transforms.annotation.tokens import Tokens, shared_tokeniser


class RunParser(Protocol):
    """Whatever gives runs of tokens their sentences and lemmas."""

    def parse_tokens(self, runs: Sequence[Tokens]) -> list[Sentence]:
        """Every token, in order, in one sentence."""


def parse_summary(
    summary: list[str] | str, article: Iterable[Sequence[str]], parser: RunParser
) -> list[SummarySentence]:
    """A list keeps its sentences, and prose is split. `article` is the words of each sentence.

    A sentence in Title Case or capitals gets the lemmas that it would have in ordinary case.
    """
    texts = [text for text in ([summary] if isinstance(summary, str) else summary) if text.strip()]
    if not texts:
        return []
    runs = [shared_tokeniser().runs(text) for text in texts]
    every_run = list(itertools.chain.from_iterable(runs))
    parsed = parse_recased(parser.parse_tokens, every_run, article, in_headline_case)
    if isinstance(summary, str):
        return [
            SummarySentence(
                summary[s.starts[0] : s.starts[-1] + len(s.words[-1])], s.words, s.lemmas
            )
            for s in parsed
        ]
    lemmas = itertools.chain.from_iterable(sentence.lemmas for sentence in parsed)
    tokens = ([word for run in own for word in run.words] for own in runs)
    return [
        SummarySentence(text, words, list(itertools.islice(lemmas, len(words))))
        for text, words in zip(texts, tokens, strict=True)
    ]
