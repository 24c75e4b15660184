"""Labelled frames, from news and from FrameNet, as the frame head reads them."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tagger_training import gold
from tagger_training.examples import in_calls
from tagger_training.gold import NO_EVENT, Record
from transforms.annotation.sentence import Sentence
from transforms.annotation.summaries import RunParser
from transforms.annotation.tagger.frames import UNITS, context_of, describe_senses, units_of
from transforms.annotation.tagger.lexicon import Lexicon, Sense, unit_name
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.triggers import particle_of

_EXEMPLARS = {True: 12, False: 3}  # For each sense, by whether its unit is ambiguous.
_EXEMPLAR_CONTEXT = 6  # Words kept on each side of the target.


class Target(NamedTuple):
    """A labelled word. `answers` share one vote."""

    context: np.ndarray
    units: tuple[str, ...]
    counted: tuple[str, ...]  # The units whose counts include it.
    answers: dict[str, float]
    document: str | None


class FrameLesson(NamedTuple):
    """A target with the lexicon's features, from counts that leave the target itself out."""

    context: np.ndarray
    senses: tuple[np.ndarray, Floats]
    answers: list[int]
    options: list[int]  # For FrameNet's targets, the frames listed for their unit.
    is_exemplar: bool


def _parsed(records: Sequence[Record], parser: RunParser) -> Iterator[tuple[Record, Sentence]]:
    for part in in_calls(records):
        texts = list(dict.fromkeys(record["text"] for record in part))
        sentences = parser.parse_tokens(list(map(gold.text_tokens, texts)))
        yield from ((record, sentences[texts.index(record["text"])]) for record in part)


def news_targets(records: Sequence[Record], lexicon: Lexicon, parser: RunParser) -> list[Target]:
    """The events of `event_frames` files."""
    targets = []
    for record, sentence in _parsed([r for r in records if r["frames"][0] != NO_EVENT], parser):
        token = gold.head_token(sentence, gold.covered_tokens(sentence, record))
        units = units_of(sentence, token, lexicon)
        # A particle changes the sense, so its event says nothing of the bare word.
        counted = units[:3] if particle_of(sentence, token) is None else units[1:2]
        frames = [frame for frame in record["frames"] if frame != NO_EVENT]
        answers = dict(zip(frames, (1,) if len(frames) == 1 else (0.625, 0.375), strict=True))
        context = context_of(sentence, token).astype(np.float16)
        targets.append(Target(context, units, tuple(filter(None, counted)), answers, None))
    return targets


def framenet_targets(
    records: Sequence[Record], lexicon: Lexicon, parser: RunParser, seed: int
) -> list[Target]:
    """The targets in FrameNet's running text, and a sample of its examples of each sense."""
    kept = [record for record in records if "doc" in record and record["targets"]]
    kept += _sample_exemplars([r for r in records if "doc" not in r], lexicon, random.Random(seed))
    targets = []
    for record, sentence in _parsed(kept, parser):
        for target in record["targets"]:
            unit, frame = unit_name(target["lemma"], target["pos"]), target["frame"]
            tokens = gold.covered_tokens(sentence, target)
            if tokens and any(sense.frame == frame for sense in lexicon.get(unit, ())):
                context = context_of(sentence, gold.head_token(sentence, tokens)).astype(np.float16)
                targets.append(Target(context, (unit,), (unit,), {frame: 1}, record.get("doc")))
    return targets


def _sample_exemplars(
    records: Sequence[Record], lexicon: Lexicon, rng: random.Random
) -> Iterator[Record]:
    """Cropped round their targets. Words that have one frame and cannot be events are left out."""
    taken: Counter[tuple[str, str]] = Counter()
    for record in rng.sample(records, len(records)):
        for target in record["targets"][:1]:
            unit = unit_name(target["lemma"], target["pos"])
            ambiguous = len(lexicon.get(unit, ())) > 1
            taken[unit, target["frame"]] += 1
            wanted = _EXEMPLARS[ambiguous] * (ambiguous or target["pos"] in ("v", "n"))
            if taken[unit, target["frame"]] <= wanted:
                text, start = record["text"], target["start"]
                before = "".join(f"{word} " for word in text[:start].split()[-_EXEMPLAR_CONTEXT:])
                words = text[start:].split()[: _EXEMPLAR_CONTEXT + 1]
                span = {"start": len(before), "end": len(before) + len(words[0]), "parts": None}
                yield {"text": before + " ".join(words), "targets": [target | span]}


def count_news(lexicon: Lexicon, targets: Sequence[Target]) -> Lexicon:
    """FrameNet's lexicon, with the senses and counts that the news labels add."""
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for target in targets:
        for unit in target.counted:
            for frame, share in target.answers.items():
                counts[unit][frame] += share
    counted = dict(lexicon)
    for unit, own in counts.items():
        listed = [s._replace(in_news=own.pop(s.frame, 0)) for s in lexicon.get(unit, ())]
        counted[unit] = listed + [Sense(frame, 0, 0, n, False) for frame, n in own.items()]
    return counted


def news_lessons(
    targets: Sequence[Target], lexicon: Lexicon, numbers: Mapping[str, int], counted: bool = True
) -> list[FrameLesson]:
    """`counted` says whether `count_news` saw these targets."""
    lessons = []
    for target in targets:
        units = []
        for unit in target.units:
            own = target.answers if counted and unit in target.counted else {}
            rest = (
                s._replace(in_news=s.in_news - own.get(s.frame, 0)) for s in lexicon.get(unit, ())
            )
            units.append([sense for sense in rest if sense.listed or sense.in_news])
        answers = [numbers[frame] for frame in target.answers if frame in numbers]
        lessons.append(
            FrameLesson(target.context, describe_senses(units, numbers), answers, [], False)
        )
    return lessons


def framenet_lessons(
    targets: Sequence[Target], lexicon: Lexicon, numbers: Mapping[str, int], counted: bool = True
) -> list[FrameLesson]:
    """A target's counts leave out its whole document, in which a word mostly keeps one sense."""
    own: Counter[tuple[str | None, ...]] = Counter(
        (t.document, *t.units, *t.answers) for t in targets if counted and t.document
    )
    lessons = []
    for target in targets:
        (unit,), (frame,) = target.units, target.answers
        senses = [
            sense._replace(in_text=max(0, sense.in_text - own[target.document, unit, sense.frame]))
            for sense in lexicon[unit]
        ]
        described = describe_senses([*[()] * (UNITS - 1), senses], numbers)
        options = [numbers[sense.frame] for sense in senses if sense.listed]
        lessons.append(
            FrameLesson(target.context, described, [numbers[frame]], options, not target.document)
        )
    return lessons
