"""The FrameNet lexicon, and its annotated targets as choices among a unit's frames."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagger_training.gold import Record, covered_tokens, head_token, read_records, text_tokens
from transforms.annotation.sentence import Sentence
from transforms.annotation.summaries import RunParser
from transforms.annotation.tagger.lexicon import Lexicon, Sense, unit_name
from transforms.annotation.tagger.roles import Floats

_EXEMPLAR_CONTEXT = 7  # Tokens kept on each side of the target.


class FrameChoice(NamedTuple):
    """An ambiguous target. `answer` and `prior` index the senses of `unit`."""

    token: int
    unit: str
    answer: int
    prior: Floats


def read_lexicon(gold: Path) -> Lexicon:
    """Each unit's senses, most frequent first."""
    counts: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for unit in read_records(gold / "frames" / "lexical_units.jsonl.gz"):
        senses = counts[unit_name(unit["lemma"], unit["pos"])]
        for sense in unit["frames"]:
            in_text, in_examples = senses.get(sense["frame"], (0, 0))
            senses[sense["frame"]] = (in_text + sense["train"], in_examples + sense["exemplars"])
    return {
        name: sorted((Sense(frame, *n) for frame, n in senses.items()), key=lambda s: -s.in_text)
        for name, senses in counts.items()
    }


def _log_prior(senses: list[Sense]) -> Floats:
    """Log frequencies in running text, smoothed towards senses that have many examples."""
    examples = np.sqrt([sense.in_examples + 3 for sense in senses])
    counts = np.array([sense.in_text for sense in senses]) + examples / examples.sum()
    return np.log(counts / counts.sum()).astype(np.float32)


def _ambiguous(record: Record, lexicon: Lexicon) -> Iterator[tuple[Record, str, int]]:
    for target in record["targets"]:
        unit = unit_name(target["lemma"], target["pos"])
        frames = [sense.frame for sense in lexicon.get(unit, [])]
        if len(frames) > 1 and target["frame"] in frames:
            yield target, unit, frames.index(target["frame"])


def fulltext_choices(
    records: Sequence[Record], lexicon: Lexicon, parser: RunParser
) -> Iterator[tuple[Sentence, list[FrameChoice]]]:
    """Training targets in running text.

    A target's prior leaves out its own document, so that it is as fallible as on new text.
    """
    records = [record for record in records if any(_ambiguous(record, lexicon))]
    own = Counter(
        (r.get("doc"), u, answer) for r in records for _, u, answer in _ambiguous(r, lexicon)
    )
    sentences = parser.parse_tokens([text_tokens(record["text"]) for record in records])
    for record, sentence in zip(records, sentences, strict=True):
        choices = []
        for target, unit, answer in _ambiguous(record, lexicon):
            elsewhere = [
                sense._replace(in_text=max(0, sense.in_text - own[record.get("doc"), unit, index]))
                for index, sense in enumerate(lexicon[unit])
            ]
            if tokens := covered_tokens(sentence, target):
                token = head_token(sentence, tokens)
                choices.append(FrameChoice(token, unit, answer, _log_prior(elsewhere)))
        yield sentence, choices


def exemplar_choices(
    records: Sequence[Record], lexicon: Lexicon
) -> Iterator[tuple[Sentence, list[FrameChoice]]]:
    """The lexicon's examples, cropped round the target and unparsed: frames need no parse."""
    for record in records:
        for target, unit, answer in _ambiguous(record, lexicon):
            before = record["text"][: target["start"]].split()[-_EXEMPLAR_CONTEXT:]
            words = before + record["text"][target["start"] :].split()[: _EXEMPLAR_CONTEXT + 1]
            blank, indices = [""] * len(words), list(range(len(words)))
            counts = np.array([sense.in_examples + 0.5 for sense in lexicon[unit]], np.float32)
            choice = FrameChoice(len(before), unit, answer, np.log(counts / counts.sum()))
            yield Sentence(words, indices, words, blank, blank, indices, []), [choice]
