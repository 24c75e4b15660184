"""What the two trainers share: resuming, streaming, checkpoints and errors."""

import contextlib
import importlib
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from models.common import board, checkpoints, examples, training
from models.common.checkpoints import Checkpoint
from models.common.examples import ExampleRecipe, Examples
from models.common.presets import choose_preset
from models.common.run_folder import RunFolder
from models.common.settings import Schedule, flatten
from models.common.shards import Shards
from models.edusum.__main__ import main as edusum
from models.salience.__main__ import main as salience
from models.salience.settings import PRESETS
from schemas import NewsmillError
from tests.jobs import ROOT, wait_for
from tests.shard_files import without_summary, write_dataset

IDS = ExampleRecipe(
    {}, lambda d: [{"size": len(d.tokens), "id": d.doc_id, "x": np.ones(len(d.edus))}], ""
)


def call(main, command, shards, run, *flags):
    return main([command, "--shards", str(shards), "--run", str(run), *map(str, flags)])


def same_weights(first, second):
    first, second = (load_file(folder / "best.safetensors") for folder in (first, second))
    return first.keys() == second.keys() and all(first[k].equal(second[k]) for k in first)


def test_a_killed_run_resumes_to_the_same_weights(sample_output, tmp_path, caplog):
    flags = ["--encoder", "none", "--stage", "select", "--select_batch_size", "3"]
    flags += ["--select_validate_every", "7", "--select_max_steps", "40", "--select_patience", "9"]
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    command = [sys.executable, "-m", "models.edusum", "train", "--shards", sample_output]
    with subprocess.Popen([*command, "--run", killed, *flags], cwd=ROOT) as process:
        wait_for((killed / "selector/last.safetensors").exists)
        process.kill()
    for run in (killed, whole):
        assert call(edusum, "train", sample_output, run, *flags) == 0
    assert "Resuming" in caplog.text and same_weights(killed / "selector", whole / "selector")
    logged = EventAccumulator(str(killed / "selector/tensorboard")).Reload()
    assert logged.Scalars("validation/loss")[-1].step == 40


@pytest.fixture
def interrupting(monkeypatch):
    """Within it, training is interrupted after each step."""

    def save_then_interrupt(self, *arguments):
        save(self, *arguments)
        raise KeyboardInterrupt

    @contextlib.contextmanager
    def block():
        with monkeypatch.context() as patch:
            patch.setattr(training, "_SAVE_SECONDS", -1)
            patch.setattr(RunFolder, "save_last", save_then_interrupt)
            yield

    save = RunFolder.save_last
    return block


@pytest.fixture
def train(sample_output, t5, tmp_path):
    """Trains the default detector for three steps."""

    def call_train(name, *more):
        flags = ["--encoder", t5, "--max_steps", 3, "--cache", tmp_path / "cache", *more]
        return call(salience, "train", sample_output, tmp_path / name, *flags)

    return call_train


def test_an_interrupted_detector_resumes_and_seeds_matter(train, interrupting, tmp_path, caplog):
    with interrupting():
        assert [train("broken") for _ in range(2)] == [130] * 2
    assert train("broken") == train("whole") == train("other", "--seed", 1) == 0
    assert f"Resuming {tmp_path / 'broken'} from step 2" in caplog.text
    assert same_weights(tmp_path / "broken", tmp_path / "whole")
    assert not same_weights(tmp_path / "other", tmp_path / "whole")


def test_the_cpu_preset_resumes_its_word_graph_and_then_its_detector(
    train, encoder, interrupting, tmp_path, caplog
):
    flags = ["--encoder", encoder, "--max_steps", 2, "--graph_max_steps", 1, "--graph_size", 4]
    with interrupting():
        assert [train("broken", *flags) for _ in range(2)] == [130] * 2
    assert train("broken", *flags) == train("whole", *flags) == 0
    for folder in ("broken/word_graph", "broken"):
        assert f"Resuming {tmp_path / folder} from step 1" in caplog.text
    assert same_weights(tmp_path / "broken", tmp_path / "whole")


def test_a_run_resumes_although_its_best_checkpoint_was_cut_short(train, interrupting, tmp_path):
    with interrupting():
        assert train("run", "--max_steps", 1) == 130
    best = tmp_path / "run/best.safetensors"
    weights = load_file(best)["head.key.bias"].clone()
    best.write_bytes(best.read_bytes()[:-9])
    assert train("run", "--max_steps", 1) == 0
    assert Checkpoint.read(best).tensors()["head.key.bias"].equal(weights)


def test_a_failed_overwrite_leaves_the_earlier_run(train, tmp_path, monkeypatch, capsys):
    def full_disk(*_):
        raise SafetensorError("No space left on device")

    assert train("run") == 0
    before = (tmp_path / "run/best.safetensors").read_bytes()
    assert train("run", "--overwrite", "--preset", "cpu", "--encoder", tmp_path / "typo") == 1
    monkeypatch.setattr(checkpoints, "save_file", full_disk)
    assert train("run", "--overwrite") == 1
    assert "best.safetensors: No space left" in capsys.readouterr().err
    assert (tmp_path / "run/best.safetensors").read_bytes() == before
    assert (tmp_path / "run/preset.txt").read_text() == "small\n"


def test_the_log_forgets_lost_steps_and_names_a_full_disk(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    for steps, loss in (([1, 2, 3], 9), ([2], 7)):
        log = board.Board(tmp_path, steps[0] - 1)
        for step in steps:
            log.add("train", {"loss": loss}, step)
    logged = EventAccumulator(str(tmp_path)).Reload().Scalars("train/loss")
    assert [(scalar.step, scalar.value) for scalar in logged] == [(1, 9), (2, 7)]
    monkeypatch.setattr(board.RecordWriter, "write", full_disk)
    with pytest.raises(NewsmillError, match=r"tfevents.*No space left"):
        log.add("train", {"loss": 1}, 3)


def test_a_run_keeps_its_preset_and_flags_find_theirs(train, encoder, tmp_path, capsys):
    assert train("large", "--preset", "large") == train("large") == 0
    assert train("bert", "--encoder", encoder, "--features") == 0
    presets = [(tmp_path / name / "preset.txt").read_text() for name in ("large", "bert")]
    assert presets == ["large\n", "cpu\n"]
    assert train("large", "--fine_tune") == 1
    assert "--fine_tune is for --preset cpu or paper, not large" in capsys.readouterr().err


@pytest.mark.parametrize("preset", ["cpu", "paper"])
def test_a_run_that_does_not_name_its_preset_keeps_it_too(preset, tmp_path):
    stored = flatten(PRESETS[preset]) | {"seed": 3}
    Checkpoint(tmp_path / "last.safetensors", "salience", stored, {}).write({})
    flags = dict.fromkeys(["preset", *stored]) | {"run": tmp_path, "seed": 3}
    assert choose_preset(PRESETS, flags) == preset


@pytest.mark.parametrize("old, new", [(b"\0\0\x80\x3f", b"\0\0\x81\x3f"), (b"111", b"112")])
def test_changed_bytes_in_a_checkpoint_are_noticed(old, new, tmp_path):
    path = tmp_path / "best.safetensors"
    Checkpoint(path, "toy", {"size": 111}, {}).write({"weight": torch.ones(1)})
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(NewsmillError, match="checksum differs"):
        Checkpoint.read(path)


@pytest.mark.parametrize("main", [salience, edusum])
def test_predictions_replace_nothing_else(main, sample_output, tmp_path, capsys):
    shards, articles = shutil.copytree(sample_output, tmp_path / "shards"), tmp_path / "in.jsonl"
    articles.write_text('{"doc_id": "a", "split": "test", "article": "Text."}\n')
    for output in (shards / "_manifest.json", next(shards.glob("test/*")), shards, articles):
        assert call(main, "predict", shards, tmp_path, "--output", output) == 1
        assert f"{output} exists, and holds no predictions" in capsys.readouterr().err


def test_training_stops_early_and_keeps_the_best(sample_output, tmp_path):
    model, scores, seen = torch.nn.Linear(1, 1), iter([1, 3, 2, 3, 9]), []

    def validate():
        seen.append(model.bias.clone())
        return {"score": next(scores)}

    run = RunFolder(tmp_path, "toy", {}, {})
    data = Examples(Shards(sample_output), "train", IDS, tmp_path)
    schedule = Schedule(validate_every=1, patience=2)
    training.fit(model, lambda _: {"loss": model.bias.sum()}, validate, data, schedule, 0, run)
    best = Checkpoint.read(tmp_path / "best.safetensors", "toy")
    assert len(seen) == 4 and best.tensors()["bias"] == seen[1] and best.state["finished"]


@pytest.mark.parametrize("size", [1, 3, 4, 50])
def test_an_epoch_has_each_example_once_and_holds_few_shards(
    size, documents, tmp_path, monkeypatch
):
    shards = Shards(write_dataset(tmp_path / "shards", documents, rows=2))
    data, loaded, load = Examples(shards, "train", IDS, tmp_path), [], Examples._load
    monkeypatch.setattr(examples, "_POOL", 4)
    monkeypatch.setattr(Examples, "_load", lambda own, path: loaded.append(path) or load(own, path))
    next(data.shuffled(size, "seed"))
    assert len(loaded) == (2 if size <= 4 else 7)
    batches = list(data.shuffled(size, "seed"))
    expected = {d.doc_id: len(d.edus) for d in documents if d.split == "train"}
    assert sorted((e["id"], len(e["x"])) for b in batches for e in b) == sorted(expected.items())
    assert len(batches) == data.steps(size)


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b.replace(b'"id": "', b'"id":"x')])
def test_a_damaged_cache_file_is_rebuilt(damage, sample_output, tmp_path):
    before = [e["id"] for e in Examples(Shards(sample_output), "test", IDS, tmp_path)]
    (file,) = tmp_path.glob("examples-*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [e["id"] for e in Examples(Shards(sample_output), "test", IDS, tmp_path)] == before


def test_examples_follow_the_code_that_makes_them(sample_output, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for size in (1, 22):
        (tmp_path / "recipe.py").write_text(f"make = lambda document: [{{'size': {size}}}]")
        recipe = ExampleRecipe({}, importlib.reload(importlib.import_module("recipe")).make, "")
        assert next(iter(Examples(Shards(sample_output), "test", recipe, tmp_path)))["size"] == size


@pytest.mark.parametrize("main", [salience, edusum])
def test_wrong_or_empty_shards_get_one_clear_line(main, documents, encoder, tmp_path, capsys):
    damaged = write_dataset(tmp_path / "damaged", documents)
    (damaged / "train/0.parquet").write_bytes(b"x" * (damaged / "train/0.parquet").stat().st_size)
    unfinished = write_dataset(tmp_path / "unfinished", documents)
    (unfinished / "_manifest.json").unlink()
    encoder = encoder if main is salience else "none"
    for shards, cause in {
        tmp_path / "nowhere": "holds no newsmill dataset",
        damaged: "0.parquet is damaged",
        unfinished: "is unfinished",
        write_dataset(tmp_path / "empty", []): "has no train documents",
        write_dataset(tmp_path / "train", documents[:1]): "has no",
        write_dataset(tmp_path / "bare", list(map(without_summary, documents))): "a summary",
    }.items():
        assert call(main, "train", shards, tmp_path / "run", "--encoder", encoder) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert str(shards) in line and cause in line


def test_missing_parent_scores_are_never_read_as_zeros(documents, encoder, tmp_path, capsys):
    shards = write_dataset(tmp_path / "shards", documents, skip=["parents"])
    assert call(salience, "train", shards, tmp_path / "a", "--preset", "cpu") == 1
    assert call(edusum, "train", shards, tmp_path / "b", "--events") == 1
    advice = capsys.readouterr().err.splitlines()[0].partition("Train one with ")[2].split()
    flags = ["--encoder", encoder, "--graph_size", 4, "--max_steps", 1, *advice]
    assert call(salience, "train", shards, tmp_path / "a", *flags) == 0


def test_a_run_is_protected_and_its_faults_are_named(
    sample_output, encoder, tmp_path, capsys, monkeypatch
):
    def fails(command, cause, *flags):
        assert call(salience, command, sample_output, run, *flags) == 1
        assert cause in capsys.readouterr().err

    run, flags = tmp_path / "run", ["--encoder", encoder, "--graph_size", 4, "--max_steps", 1]
    best = run / "best.safetensors"
    fails("evaluate", "Run `train` first")
    fails("train", "Cannot load the encoder no/such", "--encoder", "no/such")
    fails("train", "--window is at most 512", *flags, "--window", 513)
    assert call(salience, "train", sample_output, run, *flags) == 0
    written = best.stat().st_mtime_ns
    moved = shutil.copytree(sample_output, tmp_path / "moved")
    assert call(salience, "train", moved, run, *flags) == 0
    fails("train", "--head was iea, now base", *flags, "--head", "base")
    assert best.stat().st_mtime_ns == written
    with RunFolder(run, "salience", {}, {}).claimed(overwrite=False):
        fails("train", "Another process", *flags)
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "FORMAT_VERSION", 2)
        assert call(salience, "train", moved, run, *flags, "--head", "base", "--overwrite") == 0
    fails("predict", "format version 2, newer")
    best.write_bytes(best.read_bytes()[:-9])
    fails("predict", f"{best} is damaged")


@pytest.mark.parametrize("flag", ["--batch_size=0", "--dropout=nan", "--balance=2", "--feat=frame"])
def test_a_bad_flag_is_a_usage_error(flag):
    with pytest.raises(SystemExit, match="2"):
        salience(["train", flag])
