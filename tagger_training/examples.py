"""Gold records as parsed sentences, each with the labels that its source vouches for."""

import functools
import logging
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from schemas.errors import NewsmillError
from tagger_training import gold
from tagger_training.framenet import FrameChoice, exemplar_choices, fulltext_choices
from tagger_training.gold import Record
from transforms.annotation.sentence import Sentence
from transforms.annotation.summaries import RunParser
from transforms.annotation.tagger.features import Ids
from transforms.annotation.tagger.inputs import batches
from transforms.annotation.tagger.lexicon import Lexicon
from transforms.annotation.tagger.roles import Argument, encode_arguments

# The yes-or-no questions asked of each token. Three corpora define an event in three ways,
# and each definition has an output of its own.
FLAGS = ("event", "predicate", "eventive_noun", "edu_start")
EVENT, PREDICATE, EVENTIVE_NOUN, EDU_START = range(len(FLAGS))
FLAG_WEIGHTS = (1.5, 0.5, 1.0, 3.0)  # In the loss.
UNKNOWN = -1
_SENTENCES_A_CALL = 256  # Of the tagger, which sorts them by length.

_TAG_PREFIXES = {"verb": "VB", "noun": "NN", "adj": "JJ"}

Item = TypeVar("Item")

logger = logging.getLogger(__name__)


@dataclass
class GoldSentence:
    """A sentence with partial labels."""

    sentence: Sentence
    flags: Ids  # [tokens, FLAGS] of 0, 1 and UNKNOWN.
    arguments: dict[int, Ids] = field(default_factory=dict)  # BIO labels by predicate.
    roles: dict[int, list[Argument]] = field(default_factory=dict)  # As PropBank names them.
    frames: list[FrameChoice] = field(default_factory=list)

    @classmethod
    def unlabelled(cls, sentence: Sentence) -> "GoldSentence":
        """An example that teaches nothing yet."""
        return cls(sentence, np.full((len(sentence), len(FLAGS)), UNKNOWN))


def read_examples(
    folder: Path, parser: RunParser, lexicon: Lexicon | None = None
) -> Iterator[tuple[str, GoldSentence]]:
    """The examples of every training file, with its corpus's name. Frames need a lexicon."""
    readers: dict[str, Callable[[Sequence[Record], RunParser], Iterator[GoldSentence]]]
    readers = {"srl": _srl, "edu": edu_examples, "triggers": _triggers}
    if lexicon:
        readers["frames"] = functools.partial(_frames, lexicon=lexicon)
    for task, reader in readers.items():
        for path in gold.gold_files(folder, task, "train"):
            logger.info("Parsing %s", path)
            try:
                for example in reader(gold.read_records(path), parser):
                    yield gold.corpus_name(path), example
            except (KeyError, IndexError, TypeError, ValueError) as error:
                raise NewsmillError(
                    f"{path} is not in the {task} format of docs/gold-data.md: {error!r}"
                ) from error


def _srl(records: Sequence[Record], parser: RunParser) -> Iterator[GoldSentence]:
    runs = list(map(gold.srl_tokens, records))
    sentences = (sentence for part in in_calls(runs) for sentence in parser.parse_tokens(part))
    for record, sentence in zip(records, sentences, strict=True):
        example = GoldSentence.unlabelled(sentence)
        if "non_predicates" in record:  # QANom: its roles are derived by rule, so they are unused.
            example.flags[record["non_predicates"], EVENTIVE_NOUN] = 0
            example.flags[[p["index"] for p in record["predicates"]], EVENTIVE_NOUN] = 1
            yield example
            continue
        covered = tuple(_TAG_PREFIXES[word_class] for word_class in record.get("covers", []))
        for index, tag in enumerate(record.get("xpos") or sentence.tags):
            if len(covered) == len(_TAG_PREFIXES) or tag.startswith(covered):
                example.flags[index, PREDICATE] = 0
        for predicate in record["predicates"]:
            index = predicate["index"]
            if covered:
                example.flags[index, PREDICATE] = not predicate.get("aux")
            if not predicate.get("aux"):
                spans = [Argument(a["role"], a["start"], a["end"]) for a in predicate["args"]]
                example.arguments[index] = encode_arguments(spans, len(sentence))
                example.roles[index] = spans
        if covered or any(p["pos"] != "adj" for p in record["predicates"]):
            yield example


def edu_examples(records: Sequence[Record], parser: RunParser) -> Iterator[GoldSentence]:
    """The sentences of EDU documents."""
    for record in records:
        starts = {start for start, _ in record["edus"]}
        for sentence in parser.parse_tokens(list(gold.edu_tokens(record))):
            example = GoldSentence.unlabelled(sentence)
            example.flags[1:, EDU_START] = [start in starts for start in sentence.starts[1:]]
            yield example


def _triggers(records: Sequence[Record], parser: RunParser) -> Iterator[GoldSentence]:
    for record in records:
        runs = [gold.text_tokens(record["text"], s) for s in record["annotated_sentences"]]
        for sentence in parser.parse_tokens(runs):
            example = GoldSentence.unlabelled(sentence)
            example.flags[:, EVENT] = 0
            for event in record["events"]:
                if tokens := gold.covered_tokens(sentence, event):
                    example.flags[gold.head_token(sentence, tokens), EVENT] = 1
            yield example


def _frames(
    records: Sequence[Record], parser: RunParser, lexicon: Lexicon
) -> Iterator[GoldSentence]:
    in_text = fulltext_choices([r for r in records if "doc" in r], lexicon, parser)
    exemplars = exemplar_choices([r for r in records if "doc" not in r], lexicon)
    for sentence, choices in (*in_text, *exemplars):
        example = GoldSentence.unlabelled(sentence)
        example.frames = choices
        yield example


def in_calls(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """As many sentences at a time as one call of the tagger should get."""
    return (items[at : at + _SENTENCES_A_CALL] for at in range(0, len(items), _SENTENCES_A_CALL))


def shuffled_batches(sizes: Sequence[int], budget: int, rng: random.Random) -> list[list[int]]:
    """An epoch's batches of indices, each of like sizes."""
    order = sorted(range(len(sizes)), key=lambda index: sizes[index] + 2 * rng.random())
    cut = list(batches(order, sizes, budget))
    return rng.sample(cut, len(cut))
