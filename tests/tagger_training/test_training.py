"""Trains a tiny tagger on invented gold data, through the real commands."""

import gzip
import json
import shutil

import numpy as np
import pytest
import torch

from tagger_training.__main__ import main
from tagger_training.base import distilling, joint
from tagger_training.base.edu_pool import has_natural_quotes
from tagger_training.calibration import fit_odds
from tagger_training.evaluation.scores import Tally, confidence_scores, count_overlaps, link_f1
from tagger_training.fast import frame_head, refit, subevent_head, syntax_head
from tagger_training.network import ArgumentScorer
from tagger_training.settings import TrainingSettings
from transforms.annotation.parsing import Parser
from transforms.annotation.tagger.roles import LABELS
from transforms.api import AnnotationSettings, annotate_text

WORDS = ["Soldiers", "fired", "rockets", "because", "rebels", "attacked", "."]
TEXT = " ".join(WORDS)
SPANS = [[TEXT.index(word), TEXT.index(word) + len(word)] for word in WORDS]
WHOLE = [[0, len(TEXT)]]
EVENTS = [{"id": str(i), "start": SPANS[i][0], "end": SPANS[i][1]} for i in (1, 5)]
ARGUMENTS = [{"role": "ARG0", "start": 0, "end": 1}, {"role": "ARG1", "start": 2, "end": 3}]
PREDICATES = [
    {"index": 1, "pos": "verb", "roleset": "fire.01", "args": ARGUMENTS},
    {"index": 5, "pos": "verb", "roleset": "attack.01", "args": []},
]
TARGET = EVENTS[0] | {"lemma": "fire", "pos": "v", "frame": "Shoot_projectiles"}
LINK = {"type": "parent_of", "head": "5", "tail": "1"}
GOLD = {
    "srl/ewt": {"doc": "d", "tokens": WORDS, "covers": ["verb"], "predicates": PREDICATES},
    "edu/gum": {"tokens": SPANS, "sentences": WHOLE, "edus": [[0, 22], [23, len(TEXT)]]},
    "triggers/ecbplus": {"annotated_sentences": WHOLE, "events": EVENTS},
    "frames/fulltext": {"doc": "d", "targets": [TARGET]},
    "event_frames/news": EVENTS[1] | {"frames": ["Firing"]},  # Not listed for the word.
    "subevents/news": {"events": EVENTS, "relations": [LINK]},
    "subevents/hieve": {"events": EVENTS, "relations": [LINK | {"head": "1", "tail": "5"}]},
}


@pytest.fixture
def flags(encoder, tmp_path):
    for name, record in GOLD.items():
        for split, count in (("train", 30), ("dev", 2)):
            path = tmp_path / "gold" / f"{name}.{split}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text((json.dumps(record | {"text": TEXT}) + "\n") * count)
    # The teacher gets only sentences that EDUs are not scored on.
    others = [{"tokens": [*WORDS[:-1], end], "predicates": []} for end in "!?;:"]
    (tmp_path / "gold/srl/plain.train.jsonl").write_text("\n".join(map(json.dumps, others)))
    senses = [{"frame": name, "train": 0, "exemplars": 1} for name in ("Firing", TARGET["frame"])]
    unit = json.dumps({"lemma": "fire", "pos": "v", "frames": senses}).encode()
    (tmp_path / "gold/frames/lexical_units.jsonl.gz").write_bytes(gzip.compress(unit))
    return ["--gold", tmp_path / "gold", "--encoder", encoder, "--epochs", 30, "--teacher", encoder]


def command(*flags):
    return main(list(map(str, flags)))


def test_a_tagger_learns_resumes_and_runs_in_the_pipeline(flags, tmp_path, monkeypatch, capsys):
    run, resumed = tmp_path / "run", tmp_path / "resumed"
    real_save = torch.save

    def save_and_keep_the_first(state, path):
        real_save(state, path)
        if not resumed.exists():
            resumed.mkdir()
            shutil.copy(path, resumed / joint.CHECKPOINT)

    monkeypatch.setattr(joint, "_SAVE_STEPS", 20)
    monkeypatch.setattr(torch, "save", save_and_keep_the_first)
    for head, epochs in ((syntax_head, 20), (refit, 10), (frame_head, 30), (subevent_head, 6)):
        monkeypatch.setattr(head, "_EPOCHS", epochs)  # Here an epoch is a step or two.
    train = ["train", *flags, "--teacher_epochs", 60, "--run", run]
    assert command(*train) == 0
    weights, scores = run / "weights", tmp_path / "scores.json"
    assert command("evaluate", *flags[:2], "--tagger", weights, "--output", scores) == 0
    given, raw = json.loads(scores.read_text()).values()
    for part in (given, raw):
        assert [part[k] for k in ("srl_f1", "trigger_f1", "frame_accuracy", "edu_f1")] == [100] * 4
    assert (raw["news_frame_accuracy"], raw["news_link_f1"], raw["hieve_f1"]) == (100, 100, 0)
    fire, attack = annotate_text(TEXT, settings=AnnotationSettings(tagger=str(weights))).events
    assert (fire.frame, fire.children, attack.children) == ("Shoot_projectiles", [], [0])
    assert [argument.role for argument in fire.arguments] == ["ARG0", "ARG1"]

    head = (run / "base/edus.onnx").read_bytes()
    monkeypatch.setattr(distilling, "Teacher", None)  # A rerun reads its labels instead.
    parser, settings = Parser(), TrainingSettings(teacher=flags[3], teacher_epochs=60)
    distilling.distil_edus(flags[1], run / "base", parser, settings)
    assert (run / "base/edus.onnx").read_bytes() == head

    recipe = joint.JointSettings(encoder=str(flags[3]), epochs=30)
    assert torch.load(resumed / joint.CHECKPOINT)["step"] == 20
    first, second = (joint.train_jointly(flags[1], r, recipe, parser) for r in (run, resumed))
    assert all(map(torch.equal, first.parameters(), second.parameters()))

    (flags[1] / "srl/plain.train.jsonl").unlink()
    assert command(*train) == 1
    assert "was begun with another gold data" in capsys.readouterr().err


def test_a_split_is_scored_only_on_its_own_files(flags, tmp_path):
    gold, scores = flags[1], tmp_path / "scores.json"
    shutil.copy(gold / "srl/ewt.dev.jsonl", gold / "srl/ewt.test.jsonl")
    assert command("evaluate", "--gold", gold, "--split", "test", "--output", scores) == 0
    for part in json.loads(scores.read_text()).values():
        assert "srl_f1" in part and "trigger_f1" not in part


def test_bad_gold_data_names_its_file(flags, tmp_path, capsys):
    (flags[1] / "srl/mine.train.jsonl").write_text('{"words": []}')
    assert command("train", *flags, "--run", tmp_path / "run") == 1
    assert "mine.train.jsonl is not in the srl format" in capsys.readouterr().err


def test_hieve_is_never_trained_on(flags, tmp_path, capsys):
    (flags[1] / "subevents/news.train.jsonl").unlink()
    assert command("train", *flags, "--run", tmp_path / "run") == 1
    assert "--skip parents" in capsys.readouterr().err


def test_a_model_that_is_not_there_is_named(flags, tmp_path, capsys):
    missing = ["--encoder", tmp_path / "nowhere", "--run", tmp_path / "run"]
    assert command("train", *flags, *missing) == 1
    assert f"Cannot load {tmp_path / 'nowhere'}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "natural"),
    [
        ('"It fell," he said.', True),
        ("He said, \u201cIt fell.\u201d", True),
        ("It fell.", True),
        ('" It fell , " he said .', False),
        ("``It fell,'' he said.", False),
        ('It fell, "he said.', False),
    ],
)
def test_the_teacher_gets_only_quotes_that_are_spaced_as_in_print(text, natural, annotator):
    assert has_natural_quotes(*annotator.parser.parse(text)) == natural


def test_the_crf_loss_is_a_probability_that_ignores_padding():
    torch.manual_seed(0)
    scorer, scores = ArgumentScorer(), torch.randn(1, 4, len(LABELS))
    paths = [
        [a, b, 0, 0] for a in range(len(LABELS)) if LABELS[a][0] != "I" for b in range(len(LABELS))
    ]
    with torch.no_grad():
        losses = [scorer.loss(scores, torch.tensor([path]), torch.tensor([2])) for path in paths]
    assert np.exp(-np.array(losses)).sum() == pytest.approx(1, abs=1e-4)


def test_measures_on_worked_examples():
    assert count_overlaps([1, 2, 9], [[1, 2], [5]]) == Tally(right=1, found=3, gold=2)
    # Parent first: 1 right of 2 found and 1 gold, so F1 is 2/3. Child first: 0.
    assert link_f1([([(0, 1), (0, 2)], [(0, 1), (2, 1)])]) == pytest.approx(100 / 3)
    scores = confidence_scores("x", [(0.9, True), (0.9, False), (0.2, False), (0.2, False)], [0.5])
    assert scores == pytest.approx(
        {"x_ece": 0.3, "x_precision_at_0.5": 50, "x_coverage_at_0.5": 50}
    )


def test_calibration_recovers_the_true_odds():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=4000) * 3
    right = rng.random(4000) < 1 / (1 + np.exp(1 - scores / 2))
    assert fit_odds(list(zip(scores, right, strict=True))) == pytest.approx((0.5, -1), abs=0.1)
