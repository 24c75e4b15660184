"""Sentences with a spaCy model's tags, parse and entities, for the syntax head to learn from."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tagger_training import gold
from transforms.annotation.boundaries import DOUBTFUL, sentence_starts
from transforms.annotation.parsing import Parser
from transforms.annotation.sentence import Sentence
from transforms.annotation.tokens import Tokens

_JOINED_SHARE = 0.03  # Of sure boundaries, which add to the few doubtful ones to learn from.
# Tags that are not the Penn Treebank's: MASC's slips, and spaCy's for white space.
_RETAGGED = {"-LSB-": "-LRB-", "-RSB-": "-RRB-"} | dict.fromkeys(["(S*", "CODE", "SU", "_SP"], "XX")

Passage = list[Sentence]  # Sentences in a row. Their offsets are in one text.


def teach_news(folder: Path, teacher: Parser) -> list[Passage]:
    """The stories whose subevents are labelled."""
    stories = gold.subevent_stories(folder, "train")
    return [_retagged(teacher.parse(record["text"])) for record in stories]


def teach_corpora(folder: Path, teacher: Parser) -> list[Passage]:
    """The running text of the other corpora, with people's sentences, and their tags if given."""
    passages = [
        teacher.parse_tokens(list(gold.edu_tokens(record)))
        for record in gold.gold_records(folder, "edu", "train")
    ]
    tagged = [record for record in gold.gold_records(folder, "srl", "train") if record.get("xpos")]
    for records in gold.by_document(tagged):
        sentences = teacher.parse_tokens(list(_in_a_row(map(gold.srl_tokens, records))))
        passages.append(
            [replace(s, tags=r["xpos"]) for s, r in zip(sentences, records, strict=True)]
        )
    return list(map(_retagged, passages))


def _retagged(passage: Passage) -> Passage:
    return [replace(s, tags=[_RETAGGED.get(tag, tag) for tag in s.tags]) for s in passage]


def _in_a_row(runs: Iterator[Tokens]) -> Iterator[Tokens]:
    offset = 0
    for run in runs:
        yield run._replace(starts=[offset + start for start in run.starts])
        offset += run.starts[-1] + len(run.words[-1]) + 1


def as_runs(passages: Sequence[Passage], seed: int) -> list[Passage]:
    """The passages cut as the pipeline would cut them: doubtful boundaries stay inside a run."""
    rng, runs = random.Random(seed), []
    for passage in passages:
        runs.append(passage[:1])
        for before, sentence in itertools.pairwise(passage):
            words, starts = before.words + sentence.words, before.starts + sentence.starts
            text = gold.spaced_text(words, starts)
            mark = sentence_starts(text, words, [at - starts[0] for at in starts])[len(before)]
            stopped = not before.words[-1].isalnum()
            if mark == DOUBTFUL or (stopped and rng.random() < _JOINED_SHARE):
                runs[-1].append(sentence)
            else:
                runs.append([sentence])
    return [run for run in runs if run]
