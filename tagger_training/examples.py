"""Gold records as parsed sentences, each with the labels that its source vouches for."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from schemas.errors import NewsmillError
from tagger_training import gold
from tagger_training.framenet import FrameChoice, exemplar_choices, fulltext_choices
from tagger_training.gold import Record
from transforms.annotation.parsing import Parser
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.features import Ids
from transforms.annotation.tagger.inputs import batches
from transforms.annotation.tagger.lexicon import Lexicon
from transforms.annotation.tagger.roles import Argument, encode_arguments

# The yes-or-no questions asked of each token. Three corpora define an event in three ways,
# and each definition has an output of its own.
FLAGS = ("event", "predicate", "eventive_noun", "edu_start")
EVENT, PREDICATE, EVENTIVE_NOUN, EDU_START = range(len(FLAGS))
UNKNOWN = -1
SENTENCES_A_CALL = 256  # Of the tagger, which sorts them by length.

_TAG_PREFIXES = {"verb": "VB", "noun": "NN", "adj": "JJ"}

logger = logging.getLogger(__name__)


@dataclass
class Example:
    """A sentence with partial labels."""

    sentence: Sentence
    flags: Ids  # [tokens, FLAGS] of 0, 1 and UNKNOWN.
    arguments: dict[int, Ids] = field(default_factory=dict)  # BIO labels by predicate.
    frames: list[FrameChoice] = field(default_factory=list)

    @classmethod
    def unlabelled(cls, sentence: Sentence) -> "Example":
        """An example that teaches nothing yet."""
        return cls(sentence, np.full((len(sentence), len(FLAGS)), UNKNOWN))


def read_examples(folder: Path, lexicon: Lexicon) -> dict[str, list[Example]]:
    """The examples of every training file, by corpus name."""
    parser = Parser()
    readers = {
        "srl": _srl,
        "edu": edu_examples,
        "triggers": _triggers,
        "frames": lambda records, parser: _frames(records, parser, lexicon),
    }
    corpora: dict[str, list[Example]] = {}
    for task, reader in readers.items():
        for path in gold.gold_files(folder, task, "train"):
            logger.info("Parsing %s", path)
            try:
                examples = list(reader(gold.read_records(path), parser))
            except (KeyError, IndexError, TypeError, ValueError) as error:
                raise NewsmillError(
                    f"{path} is not in the {task} format of docs/gold-data.md: {error!r}"
                ) from error
            corpora.setdefault(gold.corpus_name(path), []).extend(examples)
    return corpora


def _srl(records: Sequence[Record], parser: Parser) -> Iterator[Example]:
    sentences = parser.parse_tokens(list(map(gold.srl_tokens, records)))
    for record, sentence in zip(records, sentences, strict=True):
        example = Example.unlabelled(sentence)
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
        if covered or any(p["pos"] != "adj" for p in record["predicates"]):
            yield example


def edu_examples(records: Sequence[Record], parser: Parser) -> Iterator[Example]:
    """The sentences of EDU documents."""
    for record in records:
        starts = {start for start, _ in record["edus"]}
        for sentence in parser.parse_tokens(list(gold.edu_tokens(record))):
            example = Example.unlabelled(sentence)
            example.flags[1:, EDU_START] = [start in starts for start in sentence.starts[1:]]
            yield example


def _triggers(records: Sequence[Record], parser: Parser) -> Iterator[Example]:
    for record in records:
        runs = [gold.text_tokens(parser, record["text"], s) for s in record["annotated_sentences"]]
        for sentence in parser.parse_tokens(runs):
            example = Example.unlabelled(sentence)
            example.flags[:, EVENT] = 0
            for event in record["events"]:
                if tokens := gold.covered_tokens(sentence, event):
                    example.flags[gold.head_token(sentence, tokens), EVENT] = 1
            yield example


def _frames(records: Sequence[Record], parser: Parser, lexicon: Lexicon) -> Iterator[Example]:
    in_text = fulltext_choices([r for r in records if "doc" in r], lexicon, parser)
    exemplars = exemplar_choices([r for r in records if "doc" not in r], lexicon)
    for sentence, choices in (*in_text, *exemplars):
        example = Example.unlabelled(sentence)
        example.frames = choices
        yield example


def shuffled_batches(sizes: Sequence[int], budget: int, rng: random.Random) -> list[list[int]]:
    """An epoch's batches of indices, each of like sizes."""
    order = sorted(range(len(sizes)), key=lambda index: sizes[index] + 2 * rng.random())
    cut = list(batches(order, sizes, budget))
    return rng.sample(cut, len(cut))
