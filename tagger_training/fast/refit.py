"""Refits the trigger, argument and EDU heads to the pruned encoder and our own parse.

They start from the base tagger's weights. They learn the gold labels again, now with every role's
name, and also the base tagger's output on news, of which the gold data has little.
"""

import itertools
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, nn

from tagger_training.base.edu_head import EduHead
from tagger_training.examples import (
    FLAG_WEIGHTS,
    FLAGS,
    UNKNOWN,
    GoldSentence,
    in_calls,
    shuffled_batches,
)
from tagger_training.export import export_graph, placeholder
from tagger_training.fast.recover import recover_weights
from tagger_training.fitting import fit, tensors
from tagger_training.network import (
    FEATURE_SIZE,
    STATE_SIZE,
    ArgumentScorer,
    BiLstm,
    Dropout,
    feature_table,
)
from transforms.annotation.sentence import Sentence
from transforms.annotation.summaries import RunParser
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.features import TOKEN_ROWS, Ids
from transforms.annotation.tagger.inputs import (
    SYNTAX_SIZE,
    Window,
    argument_inputs,
    pad,
    token_inputs,
)
from transforms.annotation.tagger.roles import Argument, Floats, coarse_role, encode_arguments
from transforms.annotation.tagger.tagger import Tagger
from transforms.annotation.tokens import Tokens

_EPOCHS, _RATE, _BATCH_TOKENS, _MAX_TOKENS = 2, 6e-4, 700, 100
_TEMPERATURE = 2  # Softens the base tagger's logits, whose doubts are most of the lesson.
_NAMED_ROLE = 12  # A role with fewer examples than this, for each 100,000, is never given.


class HeadLesson(NamedTuple):
    """A sentence as the heads read it, with what they should say."""

    sentence: Sentence  # Without its vectors.
    vectors: np.ndarray
    features: Ids
    flags: Floats  # [tokens, FLAGS] of probabilities and `UNKNOWN`.
    arguments: dict[int, list[Argument]]
    gold: bool


class TokenHeads(nn.Module):
    """The base tagger's layers above its encoder, which now also read the syntax head's states."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.features = feature_table(TOKEN_ROWS, FEATURE_SIZE)
        self.project = nn.Linear(size + SYNTAX_SIZE + FEATURE_SIZE, STATE_SIZE)
        self.context = BiLstm(STATE_SIZE, STATE_SIZE)
        self.trigger = nn.Sequential(
            nn.Linear(STATE_SIZE, 128), nn.ReLU(), nn.Linear(128, len(FLAGS) - 1)
        )
        self.edus = EduHead(size + STATE_SIZE)
        self.dropout = Dropout(0.1)

    def forward(self, vectors: Tensor, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's state and its logits of `FLAGS`."""
        joined = torch.cat([vectors, self.features(features).sum(dim=2)], dim=-1)
        states = self.project(self.dropout(joined))
        states = self.dropout(states + self.context(states, lengths))
        edus = self.edus(vectors[..., : self.size], states, features, lengths)
        return states, torch.cat([self.trigger(states), edus[..., None]], dim=-1)


class RoleScorer(ArgumentScorer):
    """Adds an output that names each span's PropBank role."""

    def __init__(self, roles: int) -> None:
        super().__init__()
        self.roles = nn.Linear(self.labels.in_features, roles)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        """Each token's label scores and role logits, for each predicate."""
        tokens = self.read(*inputs)
        return self.labels(tokens), 4 * self.roles(tokens)  # A new layer must learn faster.


def _lesson(
    sentence: Sentence, flags: np.ndarray, arguments: dict[int, list[Argument]], gold: bool
) -> HeadLesson:
    inputs = token_inputs([sentence])
    vectors, features = inputs["vectors"][0].astype(np.float16), inputs["features"][0]
    bare = replace(sentence, vectors=None)
    return HeadLesson(bare, vectors, features, flags.astype(np.float32), arguments, gold)


def gold_lesson(example: GoldSentence) -> HeadLesson:
    """From an example that our own parser parsed."""
    return _lesson(example.sentence, example.flags, example.roles, gold=True)


def taught_lessons(
    sentences: Sequence[Sentence], base: Tagger, parser: RunParser
) -> list[HeadLesson]:
    """The base tagger's output on sentences with the teacher's parse, to be given from ours."""
    lessons = []
    for part in in_calls(sentences):
        ours = parser.parse_tokens([Tokens.one_sentence(s.words, s.starts) for s in part])
        for sentence, tagging in zip(ours, base.tag(part), strict=True):
            flags = (1 + np.tanh(tagging.logits / _TEMPERATURE / 2)) / 2
            flags[0, FLAGS.index("edu_start")] = UNKNOWN
            arguments = {predicate.token: predicate.arguments for predicate in tagging.predicates}
            lessons.append(_lesson(sentence, flags, arguments, gold=False))
    return lessons


def name_roles(lessons: Sequence[HeadLesson]) -> tuple[str, ...]:
    """The PropBank roles that are common enough to learn."""
    spans = (lesson.arguments.values() for lesson in lessons if lesson.gold)
    counts = Counter(span.role for own in itertools.chain.from_iterable(spans) for span in own)
    least = _NAMED_ROLE * counts.total() / 1e5
    return tuple(sorted(role for role, n in counts.items() if n >= least and coarse_role(role)))


def _start_from(base: Path, size: int, roles: int) -> tuple[TokenHeads, RoleScorer]:
    tokens, scorer = TokenHeads(size), RoleScorer(roles)
    weights = recover_weights(base / files.ENCODER)
    encoded, parsed = weights["project.weight"].split([size, FEATURE_SIZE], dim=1)
    weights["project.weight"] = torch.cat(
        [encoded, torch.zeros(STATE_SIZE, SYNTAX_SIZE), parsed], 1
    )
    tokens.load_state_dict(weights, strict=False)
    if (base / files.FORMAT_1_EDUS).exists():
        tokens.edus.load_state_dict(recover_weights(base / files.FORMAT_1_EDUS))
    weights = recover_weights(base / files.ARGUMENTS)
    crf = safetensors.numpy.load_file(base / files.TRANSITIONS)["transitions"]
    weights["learned_transitions"] = torch.tensor(crf) - scorer.pair_penalties
    weights |= {f"roles.{k}": torch.zeros_like(v) for k, v in scorer.roles.state_dict().items()}
    scorer.load_state_dict(weights)
    return tokens, scorer


def _inputs(lessons: Sequence[HeadLesson]) -> dict[str, Tensor]:
    _, vectors, features, *_ = zip(*lessons, strict=True)
    lengths = np.array(list(map(len, vectors)))
    return tensors({"vectors": pad(vectors), "features": pad(features), "lengths": lengths})


def _pair_inputs(
    sentences: Sequence[Sentence], places: Sequence[tuple[int, int]]
) -> dict[str, Tensor]:
    windows = [Window(sentence, [], 0, range(len(sentence))) for sentence in sentences]
    return tensors(argument_inputs(windows, places))


def _losses(
    tokens: TokenHeads, scorer: RoleScorer, roles: Sequence[str], lessons: Sequence[HeadLesson]
) -> dict[str, Tensor]:
    states, logits = tokens(**_inputs(lessons))
    flags = torch.from_numpy(pad([lesson.flags for lesson in lessons], UNKNOWN))
    heat = torch.tensor([1 if lesson.gold else _TEMPERATURE for lesson in lessons])[:, None, None]
    weights = (flags != UNKNOWN) * torch.tensor(FLAG_WEIGHTS) * heat
    binary = nn.functional.binary_cross_entropy_with_logits
    losses = {"flags": binary(logits / heat, flags.clamp(min=0), weights, reduction="sum")}
    places = [(row, token) for row, lesson in enumerate(lessons) for token in lesson.arguments]
    if places:
        inputs = _pair_inputs([lesson.sentence for lesson in lessons], places)
        scores, named = scorer(states, *inputs.values())
        spans = [lessons[row].arguments[token] for row, token in places]
        labels = np.stack([encode_arguments(own, scores.shape[1]) for own in spans])
        losses["arguments"] = scorer.loss(
            scores.float(), torch.from_numpy(labels), inputs["lengths"]
        )
        wanted, shares = np.full(labels.shape, UNKNOWN), np.zeros(labels.shape, np.float32)
        for number, ((row, _), own) in enumerate(zip(places, spans, strict=True)):
            for role, start, end in own:
                if lessons[row].gold and role in roles and start < end:
                    wanted[number, start:end] = roles.index(role)
                    shares[number, start:end] = 1 / (end - start)
        asked = torch.from_numpy(wanted != UNKNOWN)
        each = nn.functional.cross_entropy(
            named[asked], torch.tensor(wanted)[asked], reduction="none"
        )
        losses["roles"] = (each * torch.from_numpy(shares)[asked]).sum()
    return {name: loss / 100 for name, loss in losses.items()}


def refit_heads(
    lessons: Sequence[HeadLesson], roles: Sequence[str], base: Path, folder: Path, seed: int
) -> None:
    """Writes the two graphs and the CRF's transitions into the tagger's folder."""
    torch.manual_seed(seed)
    lessons = [lesson for lesson in lessons if len(lesson.sentence) <= _MAX_TOKENS]
    tokens, scorer = _start_from(base, lessons[0].vectors.shape[1] - SYNTAX_SIZE, len(roles))
    rng, sizes = random.Random(seed), [len(lesson.sentence) for lesson in lessons]
    plan = [b for _ in range(_EPOCHS) for b in shuffled_batches(sizes, _BATCH_TOKENS, rng)]
    fit(
        nn.ModuleList([tokens, scorer]),
        plan,
        lambda batch: _losses(tokens, scorer, roles, [lessons[index] for index in batch]),
        _RATE,
    )
    export_graph(tokens, _inputs(lessons[:2]), ["states", "logits"], folder / files.TOKENS)
    pairs = _pair_inputs([placeholder(7), placeholder(5)], [(0, 1), (0, 2), (1, 3)])
    inputs = {"states": torch.zeros(2, 7, STATE_SIZE), **pairs}
    export_graph(scorer, inputs, ["scores", "roles"], folder / files.ARGUMENTS)
    transitions = scorer.transitions().detach().numpy()
    safetensors.numpy.save_file({"transitions": transitions}, folder / files.TRANSITIONS)
