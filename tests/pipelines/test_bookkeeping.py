"""Damaged bookkeeping is rebuilt, the machine's faults stop a job, and users' files are safe."""

import errno
import os
import re
import shutil
from dataclasses import replace

import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as onnx_errors

from schemas import Dataset, NewsmillError, validate_dataset
from tests.jobs import STORY, annotate, rejects, relabel, rows, write_files
from transforms import batches
from transforms.articles import Article
from transforms.job import steps
from transforms.job.output import Output
from transforms.job.shards import finished_receipt, write_shard
from transforms.support import storage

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


@pytest.mark.parametrize(
    "change",
    [
        lambda text: re.sub(r'"(words|seconds)": (?=\d)', r"\g<0>1", text),
        lambda text: text.replace('"fingerprint"', '"fingerprinz"').replace('"a"', '"z"'),
        lambda text: "[" * 100_000,
    ],
    ids=["a_number", "a_name", "nesting"],
)
def test_bookkeeping_with_changed_bytes_is_not_believed(outputs, tmp_path, change):
    expected = Dataset(outputs / "finished").manifest
    for state in ("finished", "staged"):
        output = shutil.copytree(outputs / state, tmp_path / state)
        for path in output.rglob("*.json"):
            path.write_text(change(path.read_text()))
        assert relabel("--input", output, "--output", tmp_path / "relabelled") == 1
        assert annotate("--input", outputs / "in", "--output", output) == 0
        found = Dataset(output).manifest
        assert replace(found, seconds=expected.seconds, jobs=expected.jobs) == expected
        assert [job["fingerprint"] for job in found.jobs] == [expected.jobs[0]["fingerprint"]]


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


def test_a_file_that_the_machine_could_not_open_is_no_reject(
    outputs, tmp_path, monkeypatch, capsys
):
    def fail(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    job = ["--input", outputs / "in", "--output", tmp_path]
    with monkeypatch.context() as patch:
        patch.setattr(storage, "open", fail, raising=False)
        assert annotate(*job) == 1
    assert capsys.readouterr().err.endswith("a.story: Too many open files\n")
    assert annotate(*job) == 0 and rows(tmp_path).keys() == {"a"}


def test_a_job_does_not_resume_once_a_renamed_folder_changes_the_corpus(tmp_path, capsys):
    stories, output = write_files(tmp_path / "cnn/stories", {"a.story": STORY}), tmp_path / "out"
    assert annotate("--input", stories, "--output", output) == 0
    for name in ("_manifest.json", "_newsmill/manifest.json"):
        (output / name).unlink()
    assert annotate("--input", stories.rename(tmp_path / "news"), "--output", output) == 1
    assert "made by another job: the input" in capsys.readouterr().err
    (tmp_path / "moved/cnn").mkdir(parents=True)
    moved = (tmp_path / "news").rename(tmp_path / "moved/cnn/stories")
    assert annotate("--input", moved, "--output", output) == 0 and rows(output)["a"].corpus == "cnn"
