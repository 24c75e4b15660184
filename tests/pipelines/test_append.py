"""--append and --overwrite: the dataset that was there stays whole until the new one is."""

import itertools
import json
import os
import shutil

import pyarrow.parquet as pq
import pytest

from models.common.examples import ExampleRecipe, Examples
from models.common.shards import Shards
from schemas import Dataset, validate_dataset
from tests.jobs import annotate, rejects, relabel, rows, shard_times, write_files
from transforms.job import shards
from transforms.support import storage


def table(**texts):
    lines = ({"id": i, "article": text, "split": "train"} for i, text in texts.items())
    return "\n".join(map(json.dumps, lines))


FEEDS = {
    "week1.jsonl": table(a="A fire destroyed a mill.", b="Police arrested a guard.", bad=""),
    "week2.jsonl": table(b="Other words.", c="(CNN) -- A fire destroyed a mill.", d="It sank."),
}


@pytest.fixture(scope="module")
def first_week(built_once):
    def build(folder):
        write_files(folder, FEEDS)
        assert annotate("--input", folder / "week1.jsonl", "--output", folder / "out") == 0

    return built_once("first_week", build)


@pytest.fixture
def run(first_week, tmp_path, capsys):
    """Runs the command on a copy of the first week's dataset."""

    def run(feed, *flags):
        status = annotate("--input", tmp_path / feed, "--output", run.output, *flags)
        return status, "".join(capsys.readouterr())

    run.output = shutil.copytree(first_week, tmp_path, dirs_exist_ok=True) / "out"
    return run


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def assert_sound(output, ids):
    assert list(validate_dataset(Dataset(output))) == []
    assert sorted(pq.read_table(output)["doc_id"].to_pylist()) == list(ids)


def test_appending_adds_rows_and_neither_reads_nor_touches_old_shards(run, monkeypatch):
    before = shard_times(run.output)
    monkeypatch.setattr(shards, "read_shard", None)
    status, printed = run("week2.jsonl", "--append")
    manifest = Dataset(run.output).manifest
    assert status == 0 and "this one gave 3 documents: 2 rows and 1 reject\n" in printed
    assert before.items() < shard_times(run.output).items()
    assert_sound(run.output, "abcd")
    assert rows(run.output)["b"].text == "Police arrested a guard."
    assert (manifest.documents_read, manifest.rejects) == (6, {"no_article": 1, "repeated_id": 1})
    assert manifest.duplicates["examples"] == [{"ids": ["a", "c"], "splits": ["train", "train"]}]
    assert "week2.jsonl" in (run.output / "_README.md").read_text()
    done = contents(run.output)
    for again in (["week2.jsonl", "--append"], ["week1.jsonl", "--append"], ["week1.jsonl"]):
        assert "Already complete" in run(*again)[1] and contents(run.output) == done


def test_a_trainer_prepares_only_the_new_rows(run, tmp_path):
    prepared = []
    recipe = ExampleRecipe({}, lambda row: prepared.append(row.doc_id) or [{"size": 1}], "a row")
    assert len(Examples(Shards(str(run.output)), "train", recipe, tmp_path / "cache")) == 2
    run("week2.jsonl", "--append")
    assert len(Examples(Shards(str(run.output)), "train", recipe, tmp_path / "cache")) == 4
    assert prepared == list("abcd")


def test_a_remote_dataset_is_made_grown_and_checked_with_no_download(s3, first_week, monkeypatch):
    read, real, output = [], storage.read_bytes, "s3://bkt/weekly"
    monkeypatch.setattr(storage, "read_bytes", lambda path: read.append(path) or real(path))
    for feed, *flags in [["week1.jsonl"], *[["week2.jsonl", "--append"]] * 2]:
        assert annotate(*s3, "--input", first_week / feed, "--output", output, *flags) == 0
    assert f"{output}/_manifest.json" in read and not any(".parquet" in path for path in read)
    assert list(validate_dataset(Dataset(output))) == [] and rows(output).keys() == set("abcd")


def test_each_input_repairs_its_own_share(run):
    run("week2.jsonl", "--append")
    whole, lost = rows(run.output), rejects(run.output)
    for path in [*run.output.glob("train/*"), *run.output.glob("_rejects/*")]:
        path.unlink()
    (run.output / "_manifest.json").write_text("{")
    assert run("week1.jsonl")[0] == run("week2.jsonl", "--append")[0] == 0
    assert_sound(run.output, "abcd")
    assert (rows(run.output), rejects(run.output)) == (whole, lost)


def test_a_relabelled_dataset_grows_even_without_its_bookkeeping(run, tmp_path):
    old, run.output = run.output, tmp_path / "relabelled"
    assert relabel("--input", old, "--output", run.output, "--salient_by=stem") == 0
    shutil.rmtree(run.output / "_newsmill")
    assert run("week2.jsonl", "--append", "--salient_by=stem")[0] == 0
    assert_sound(run.output, "abcd")
    assert Dataset(run.output).manifest.duplicates["same_article"] == 1


@pytest.mark.parametrize(
    ("feed", "flags", "message"),
    [
        ("week2.jsonl", [], "or --append to add to it"),
        ("week2.jsonl", ["--append", "--no_clean"], "no_clean was false, now true"),
        ("week2.jsonl", ["--append", "--keep_columns", "id"], 'keep_columns was [], now ["id"]'),
        ("week2.jsonl", ["--overwrite", "--article_column=body"], "no column 'body'"),
        ("blank.jsonl", ["--overwrite"], "The one document was rejected"),
        ("blank.jsonl", ["--append"], "was left as it was"),
        ("out/train", ["--overwrite", "--article_column=text"], "lies in"),
        ("link", ["--overwrite", "--article_column=text"], "lies in"),
    ],
)
def test_a_job_that_fails_leaves_the_dataset_as_it_was(run, tmp_path, feed, flags, message):
    write_files(tmp_path, {"blank.jsonl": table(x="")})
    (tmp_path / "link").symlink_to(run.output / "train")
    before = contents(run.output)
    status, printed = run(feed, *flags)
    assert status == 1 and message in printed
    assert before.items() <= contents(run.output).items()
    assert "Already complete" in run("week1.jsonl")[1]


def test_appending_needs_a_finished_dataset(run, tmp_path):
    (run.output / "_manifest.json").unlink()
    assert "needs a finished dataset" in run("week2.jsonl", "--append")[1]
    run.output = tmp_path / "mistyped"
    assert run("week2.jsonl", "--append")[0] == 1 and not run.output.exists()


@pytest.mark.parametrize(("flag", "ids"), [("--append", "abcd"), ("--overwrite", "bcd")])
def test_a_stop_at_any_step_leaves_a_readable_dataset_and_the_rerun_finishes(
    run, monkeypatch, flag, ids
):
    """Each run is allowed one more new file or removal than the one before."""
    allowed, seen = 0, []

    def limited(real):
        def call(*paths, **options):
            name = str(paths[-1])
            if name.startswith(str(run.output)) and "/tmp/" not in name[len(str(run.output)) :]:
                if (real, name) not in seen and len(seen) == allowed:
                    raise OSError("Stopped")
                seen.extend({(real, name)} - set(seen))
            return real(*paths, **options)

        return call

    monkeypatch.setattr(os, "replace", limited(os.replace))
    monkeypatch.setattr(os, "unlink", limited(os.unlink))
    for allowed in itertools.count():
        assert allowed < 60
        if run("week2.jsonl", flag)[0] == 0:
            break
        assert "".join(sorted(rows(run.output))) in ("ab", ids)
    assert allowed > 15 and not (run.output / "_newsmill/staging").exists()
    assert_sound(run.output, ids)
