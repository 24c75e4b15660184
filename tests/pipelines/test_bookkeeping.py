"""Damaged bookkeeping is rebuilt, the machine's faults stop a job, and users' files are safe."""

import json
import os
import shutil
from dataclasses import replace

import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as onnx_errors

from schemas import Dataset, NewsmillError, validate_dataset
from tests.jobs import STORY, annotate, rejects, rows, write_files
from transforms import batches
from transforms.articles import Article
from transforms.job import steps
from transforms.job.output import Output
from transforms.job.shards import finished_receipt, write_shard
from transforms.readers.language import looks_foreign

FILES = {"a.story": STORY, "b.story": ""}


@pytest.fixture(scope="module")
def outputs(built_once):
    """One job's output: finished, and stopped once all was staged."""

    def build(folder):
        job = ["--input", write_files(folder / "in", FILES), "--output"]
        assert annotate(*job, folder / "finished") == 0
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(steps, "write_shard", lambda *_: os.close(-1))
            assert annotate(*job, folder / "staged") == 1

    return built_once("bookkeeping", build)


@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
@pytest.mark.parametrize(
    ("state", "cut", "lost"),
    [
        ("finished", "_newsmill/receipts/*", "*/*.parquet"),
        ("finished", "_newsmill/*.json", "_manifest.json"),
        ("finished", "_manifest.json", "_README.md"),
        ("finished", "_newsmill/job.json", "_rejects/*"),
        ("staged", "_newsmill/staging/*/*.gz", "_newsmill/job.json"),
        ("staged", "_newsmill/**/*.json", "_newsmill/job.json"),
    ],
)
def test_a_rerun_rebuilds_what_was_cut_short_or_lost(outputs, tmp_path, state, cut, lost, flags):
    output = shutil.copytree(outputs / state, tmp_path / "out")
    damaged, missing = list(output.glob(cut)), list(output.glob(lost))
    assert damaged and missing
    for path in damaged:
        path.write_bytes(path.read_bytes()[:20])
    for path in missing:
        path.unlink()
    assert annotate("--input", outputs / "in", "--output", output, *flags) == 0
    assert (rows(output), rejects(output)) == (
        rows(outputs / "finished"),
        rejects(outputs / "finished"),
    )
    assert list(validate_dataset(Dataset(output))) == [] and (output / "_README.md").exists()
    assert not (output / "_newsmill/staging").exists()


def test_lost_rejects_fail_validation_and_leftover_text_is_removed(outputs, tmp_path):
    output = shutil.copytree(outputs / "finished", tmp_path / "out")
    shutil.copytree(outputs / "staged/_newsmill/staging", output / "_newsmill/staging")
    assert annotate("--input", outputs / "in", "--output", output) == 0
    assert not (output / "_newsmill/staging").exists()
    shutil.rmtree(output / "_rejects")
    (fault,) = validate_dataset(Dataset(output))
    assert "_rejects/part-" in fault and "Rerun the job" in fault


def test_a_users_own_card_and_manifest_are_never_replaced(outputs, tmp_path, capsys):
    edited = (outputs / "finished/_README.md").read_text().replace("Counts", "Our counts")
    job = ["--input", outputs / "in", "--overwrite", "--output"]
    for number, text in enumerate(["Mine", edited]):
        output = write_files(tmp_path / str(number), {"_README.md": text})
        assert annotate(*job, output) == 0 and (output / "_README.md").read_text() == text
        assert f"the dataset card is {output}/_newsmill/_README.md" in capsys.readouterr().out
    output = write_files(tmp_path / "other", {"_manifest.json": "[]"})
    assert annotate(*job, output) == 1 and (output / "_manifest.json").read_text() == "[]"


def test_a_shard_keeps_its_own_receipt_when_two_workers_write_a_unit(documents, tmp_path):
    output, name = Output(str(tmp_path)), "part-00000000-00000-00000"
    first = write_shard(output, batches.Batch(documents[:1], name=name))
    content = (tmp_path / first.shard.path).read_bytes()
    write_shard(output, batches.Batch([replace(documents[0], events=[])], name=name))
    (tmp_path / first.shard.path).write_bytes(content)
    assert finished_receipt(output, name) == first and "onnxruntime" in first.libraries


@pytest.mark.parametrize(
    "error",
    [
        onnx_errors.Fail("Failed to allocate memory"),
        onnx_errors.RuntimeException("std::bad_alloc"),
        RuntimeError("CUDA out of memory"),
        MemoryError(),
    ],
)
def test_a_fault_of_the_machines_is_not_blamed_on_a_document(error, monkeypatch):
    def fail(article):
        raise error

    monkeypatch.setattr(batches, "clean_article", fail)
    with pytest.raises(NewsmillError, match=r"The machine failed.*rerun to resume"):
        batches.clean_batch(batches.Batch([Article("a", "It sank.")]))


def test_ids_cannot_control_the_terminal_and_twins_and_german_are_reported(tmp_path, capsys):
    texts = {
        "x\x1b[31m\nDone": "(CNN) -- It didn't sink.",
        "y": "-LRB- CNN -RRB- -- It did n't sink .",
        "z": "Die Polizei hat am Montag einen Mann festgenommen.",
    }
    files = {f"{name}.story": text for name, text in texts.items()}
    assert annotate("--input", write_files(tmp_path / "in", files), "--output", tmp_path / "o") == 0
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and printed.count("\nDone") == 1
    assert "1 articles repeat another" in printed and r"x\x1b[31m\nDone" in printed
    assert "1 article does not seem to be in English, such as z.story" in printed


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("La police a arrêté un homme dans une usine.", True),
        ("Полиция задержала мужчину.", True),
        ("Poliisi pidätti miehen maanantaina tehtaalla. " * 12, True),
        ("Police arrested a guard.", False),
        ("Los Angeles police seek Van der Berg in Las Vegas after the fire at his home.", False),
    ],
)
def test_other_languages_are_noticed(text, foreign):
    assert looks_foreign(text) is foreign


def test_ids_may_restart_in_each_split(tmp_path, capsys):
    files = {
        f"{split}.jsonl": json.dumps({"id": 0, "article": text})
        for split, text in {"test": "It sank.", "train": "It burned."}.items()
    }
    assert annotate("--input", write_files(tmp_path / "in", files), "--output", tmp_path / "o") == 0
    assert {i: row.split for i, row in rows(tmp_path / "o").items()} == {
        "0": "test",
        "train/0": "train",
    }
    printed = capsys.readouterr().out
    for words in ("as in train/0", "Splits were chosen by the file", "no validation split"):
        assert words in printed


def test_a_renamed_folder_that_changes_the_corpus_is_another_input(tmp_path, capsys):
    stories = write_files(tmp_path / "cnn/stories", {"a.story": STORY})
    assert annotate("--input", stories, "--output", tmp_path / "out") == 0
    assert annotate("--input", stories.rename(tmp_path / "news"), "--output", tmp_path / "out") == 1
    assert "the input" in capsys.readouterr().err
