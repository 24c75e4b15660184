"""Sentences with no EDU labels, from the other tasks' training files, for the teacher to label."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tagger_training import gold
from tagger_training.examples import EDU_START, in_calls
from tagger_training.gold import Record
from transforms.annotation.parsing import Parser
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.tagger import Tagger
from transforms.annotation.tokens import Tokens

_SENTENCES_A_FILE = 12_000
_LENGTHS = range(7, 81)
_KEPT_SHARE = 0.4
_QUOTE = re.compile("[\"\u201c\u201d]|``|''")
_QUOTATION = re.compile(r'(?<!\w)["\u201c](?!\s)[^"\u201c\u201d]+(?<!\s)["\u201d](?!\w)')


def read_pool(folder: Path, parser: Parser, seed: int) -> list[Sentence]:
    """A sample of each file's sentences, parsed. None is one that EDUs are scored on."""
    rng = random.Random(seed)
    runs: dict[tuple[str, ...], Tokens] = {}
    for task in ("srl", "triggers", "frames"):
        for path in gold.gold_files(folder, task, "train"):
            records = gold.read_records(path)
            for record in rng.sample(records, min(len(records), _SENTENCES_A_FILE)):
                runs |= {tuple(r.words): r for r in _runs(record) if len(r.words) in _LENGTHS}
    for path in (*folder.glob("edu/*.dev.jsonl*"), *folder.glob("edu/*.test.jsonl*")):
        for record in gold.read_records(path):
            for run in gold.edu_tokens(record):
                runs.pop(tuple(run.words), None)
    return parser.parse_tokens(list(runs.values()))


def _runs(record: Record) -> Iterator[Tokens]:
    if "predicates" in record:
        yield gold.srl_tokens(record)
    else:
        for span in record.get("sentences") or record.get("annotated_sentences", [None]):
            yield gold.text_tokens(record["text"], span)


def most_doubtful(sentences: Sequence[Sentence], tagger: Tagger) -> list[Sentence]:
    """The sentences in which joint training is least sure of the EDUs. The teacher is slow."""
    doubts = []
    for part in in_calls(sentences):
        for tagging in tagger.tag(part, find_arguments=False):
            doubts.append(np.exp(-np.abs(tagging.logits[1:, EDU_START]) / 2).mean())
    order = np.argsort(doubts, kind="stable")[::-1]
    return [sentences[index] for index in order[: round(len(order) * _KEPT_SHARE)]]


def has_natural_quotes(sentence: Sentence) -> bool:
    """Whether its quotation marks are paired, and spaced as in print.

    Tokenised corpora have lost that spacing. The teacher then takes a closing mark for an opening
    one, and would teach the head to miss the EDU in *"It fell," he said*.
    """
    text = gold.spaced_text(sentence.words, sentence.starts)
    return not _QUOTE.search(_QUOTATION.sub("", text))
