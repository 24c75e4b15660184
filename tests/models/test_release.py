"""What release 0.2.0's trainers wrote, on its dataset. `trainers.json` has their flags."""

import json
import shutil

import pytest

from models.common.command import CommandLine
from models.common.settings import flatten
from models.edusum.__main__ import main as edusum
from models.salience.__main__ import main as salience
from tests.jobs import ROOT

FOLDER = ROOT / "tests/data/release_0_2_0"
RELEASED = json.loads((FOLDER / "trainers.json").read_text())
MAINS = {"salience": salience, "edusum": edusum}


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The detector names its encoder by a path from here."""
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "release"))


def predictions(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_released_detector_predicts_as_it_did(copy, tmp_path):
    assert salience(["predict", "--shards=dataset", "--run=salience", "--split=test"]) == 0
    found = predictions(tmp_path / "release/salience/predictions.jsonl")
    for new, old in zip(found, predictions(FOLDER / "salience/predictions.jsonl"), strict=True):
        for now, then in zip(new["events"], old["events"], strict=True):
            assert {name: now[name] for name in then} == pytest.approx(then, abs=1e-4)


def test_a_released_summariser_predicts_as_it_did(copy, tmp_path):
    flags = ["--shards=dataset", "--run=edusum", "--split=test", "--system=rl-events"]
    assert edusum(["predict", *flags]) == 0
    found = predictions(tmp_path / "release/edusum/predictions.jsonl")
    for new, old in zip(found, predictions(FOLDER / "edusum/predictions.jsonl"), strict=True):
        assert new["summary"] == old["summary"]
        assert [s["edus"] for s in new["sentences"]] == [s["edus"] for s in old["sentences"]]


@pytest.mark.parametrize("name", MAINS)
def test_a_released_run_is_still_found_trained(name, copy, monkeypatch, caplog):
    monkeypatch.setattr("models.salience.training.locate", lambda name: name)
    flags = RELEASED[name]["trained_with"].split()
    assert MAINS[name](["train", "--shards=dataset", f"--run={name}", *flags]) == 0
    assert "trained already" in caplog.text and "step" not in caplog.text


@pytest.mark.parametrize("name", MAINS)
def test_released_flags_parse_and_presets_keep_their_values(name, monkeypatch):
    seen = []
    monkeypatch.setattr(CommandLine, "_call", lambda line, flags: seen.append(line))
    for command, flags in RELEASED[name]["flags"].items():
        assert MAINS[name]([command, *flags.split()]) == 0
    for preset, values in RELEASED[name]["presets"].items():
        assert flatten(seen[0]._presets[preset]).items() >= values.items()
