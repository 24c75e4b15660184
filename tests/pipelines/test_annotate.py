import json
import shutil
from dataclasses import replace

import apache_beam as beam
import onnxruntime
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from pipelines.runners import running
from schemas import Dataset, validate_dataset
from tests.jobs import STORY, annotate, rejects, rows, shard_times, tar_bytes, write_files
from transforms.annotation.annotator import Annotator
from transforms.annotation.tagger.settings import BUNDLED, SUBEVENTS, TaggerSettings
from transforms.api import Article, Batch, annotate_text
from transforms.job.raw_files import prepare_annotation
from transforms.job.settings import JobSettings
from transforms.ptransforms import AnnotateArticles, CleanArticles, LabelDocuments


@pytest.fixture
def run(tmp_path, capsys):
    """Annotates some files, and gives the exit status with all that was printed."""

    def run(files, *flags):
        source = write_files(tmp_path / "in put", files)
        status = annotate("--input", source, "--output", run.output, *flags)
        return status, "".join(capsys.readouterr())

    run.output = tmp_path / "out put"
    return run


def test_the_sample_fills_every_split_and_column(sample_output):
    dataset = Dataset(sample_output)
    assert dataset.manifest.rows == {"train": 14, "validation": 3, "test": 3}
    assert dataset.manifest.seconds.keys() >= {"parse", "tag", "subevents", "oracles", "write"}
    assert list(validate_dataset(dataset)) == []
    events = [event for document in dataset.documents() for event in document.events]
    for field in ("subject", "object", "time", "location", "frame", "children", "salient"):
        assert any(getattr(event, field) for event in events), field
    assert not (sample_output / "_newsmill" / "staging").exists()


def test_documents_read_are_rows_plus_rejects(run):
    table = [
        {"id": "a", "article": "Again.", "split": "train"},
        {"id": "copy", "article": "A FIRE destroyed a mill on Monday! Police arrested a guard"},
    ]
    files = {
        "a.story": STORY,
        "b.story": "@highlight\n\nNo article",
        "c.xml": "<nitf>",
        "test.jsonl": "\n".join(map(json.dumps, table)),
        "z.txt": "the pier fell , and it did n't matter to anyone who saw it .",
        "split_lists/train.txt": "a\nabsent\nmissing",
    }
    status, printed = run(files)
    manifest = Dataset(run.output).manifest
    assert status == 0 and "Read 6 documents: 3 rows and 3 rejects" in printed
    assert rows(run.output).keys() == {"a", "copy", "z"}
    assert rows(run.output)["a"].text.startswith("A fire")
    assert {r["source"].rpartition("/")[2]: r["reason"] for r in rejects(run.output)} == {
        "b.story": "no_article",
        "c.xml": "unreadable",
        "test.jsonl:1": "repeated_id",
    }
    assert manifest.duplicates == {
        "repeated_ids": 1,
        "same_article": 1,
        "same_article_across_splits": 1,
        "examples": [{"ids": ["a", "copy"], "splits": ["train", "test"]}],
    }
    for warning in ("lower-cased", "tokenised", "not the official split", "2 of the 3 stories"):
        assert warning in printed


def test_a_document_that_breaks_an_annotator_becomes_a_reject(run, monkeypatch):
    real = Annotator.annotate
    monkeypatch.setattr(
        Annotator,
        "annotate",
        lambda self, a, *rest: 1 / 0 if a.doc_id == "b" else real(self, a, *rest),
    )
    files = dict.fromkeys(["a.story", "b.story", "c.story"], STORY)
    status, printed = run(files, "--max_reject_rate", "0.3")
    (reject,) = rejects(run.output)
    assert status == 1 and "33.3% of the documents were rejected" in printed
    assert rows(run.output).keys() == {"a", "c"}
    assert reject["reason"] == "annotation_failed" and reject["source"].endswith("b.story")
    assert run(files, "--max_reject_rate", "0.4")[0] == 0


@pytest.mark.parametrize(("line", "status"), [('{"id": 1, "article": "Fire."}', 0), ("{", 1)])
def test_by_default_many_rejects_fail_the_run_but_repeated_ids_do_not(run, line, status):
    table = "\n".join(['{"id": 1, "article": "Fire."}', *[line] * 21])
    assert run({"t.jsonl": table})[0] == status and len(rejects(run.output)) == 21


def test_flags_that_shape_rows(run, tmp_path):
    frames = write_files(tmp_path, {"frames.txt": "Arrest\rArest\r"}) / "frames.txt"
    tagger = shutil.copytree(BUNDLED, tmp_path / "tagger", ignore=shutil.ignore_patterns(SUBEVENTS))
    files = {"a.story": f"(CNN) -- {STORY}", "b.story": STORY}
    flags = ["--no_clean", "--limit", 1, "--event_frames", frames, "--tagger", tagger]
    assert "--skip parents" in run(files, *flags)[1]
    status, printed = run(files, *flags, "--skip", "parents")
    (document,) = rows(run.output).values()
    assert status == 0 and "Arest (Arrest?)" in printed and document.text.startswith("(CNN) --")
    assert [(e.frame, e.children, e.parent_score) for e in document.events] == [
        ("Arrest", None, None)
    ]


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        (
            {"a.story": STORY},
            ["--no_claen"],
            "Unknown argument --no_claen. Did you mean --no_clean?",
        ),
        ({"a.story": STORY}, ["--direct_num", "2"], "Unknown argument --direct_num"),
        ({"a.story": STORY}, ["--runner", "Nope"], "--runner"),
        ({"a.story": STORY}, ["--tagger", "nowhere"], "nowhere/tagger.json"),
        ({"a.story": STORY}, ["--runner", "DataflowRunner"], "needs --project"),
        ({"t.csv": "id,article\n"}, [], "There are no documents"),
        ({"s.tgz": tar_bytes({"a.story": STORY.encode()})[:-9]}, [], "s.tgz is truncated"),
    ],
)
def test_a_mistake_is_one_clear_error_and_no_dataset(run, files, flags, message):
    status, printed = run(files, *flags)
    assert status == 1 and message in printed and "Traceback" not in printed
    assert not (run.output / "_manifest.json").exists()
    assert (
        run(
            {name: "article\nMended." for name in files if name == "t.csv"} | {"b.story": STORY},
            "--limit",
            1,
        )[0]
        == 0
    )


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA")
def test_cuda_without_a_gpu_is_an_error(run):
    status, printed = run({"a.story": STORY}, "--device", "cuda")
    assert status == 1 and "--device cuda needs an NVIDIA GPU" in printed


def test_a_rerun_rebuilds_only_what_is_damaged(sample_output, tmp_path, capsys):
    output = shutil.copytree(sample_output, tmp_path / "copy")
    before = shard_times(output)
    assert annotate("--output", output) == 0 and "Already complete" in capsys.readouterr().out
    (output / "_manifest.json").unlink()
    assert annotate("--output", output) == 0 and shard_times(output) == before
    damaged = next(output.glob("test/*.parquet"))
    damaged.write_bytes(b"oops")
    assert annotate("--output", output) == 0
    assert {name for name, time in shard_times(output).items() if before[name] != time} == {
        damaged.name
    }
    assert rows(output) == rows(sample_output)


def test_another_job_is_refused_and_overwrite_spares_other_files(run, tmp_path):
    run({"a.story": STORY})
    mine = {"notes.txt": "A", "train/mine.parquet": "B", "_rejects/mine.jsonl": "{}"}
    write_files(run.output, mine)
    before = shard_times(run.output)
    tagger = shutil.copytree(BUNDLED, tmp_path / "tagger")
    replace(TaggerSettings.load(BUNDLED), edu_threshold=3).save(tagger)
    assert "oracle_min_gain was 1, now 2" in run({}, "--oracle_min_gain", 2)[1]
    assert "tagger was" in run({}, "--tagger", tagger)[1]
    status, printed = run({"a.story": STORY.replace("mill", "barn")})
    assert status == 1 and "the input" in printed and shard_times(run.output) == before
    assert run({}, "--overwrite")[0] == 0
    assert "barn" in rows(run.output)["a"].text and len(shard_times(run.output)) == len(before)
    assert all((run.output / name).read_text() == content for name, content in mine.items())


def test_beam_counts_documents_rejects_and_events(tmp_path):
    source = write_files(tmp_path / "in", {"a.story": STORY, "b.story": ""})
    job, staged = prepare_annotation([str(source)], str(tmp_path / "out"), JobSettings())
    for name, value in staged.items():
        job.output.write_json(job.staged(name), value)
    pipeline = beam.Pipeline(FnApiRunner())
    running.build(pipeline, job)
    counters = {c.key.metric.name: c.result for c in pipeline.run().metrics().query()["counters"]}
    events = len(rows(tmp_path / "out")["a"].events)
    assert counters == {"documents": 1, "rejects": 1, "events": events}


def test_the_public_transforms_work_in_another_pipeline():
    text, summary = "(CNN) -- Police arrested a guard.", ["Guard arrested"]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        batches = pipeline | beam.Create([Batch([Article("text", text, summary)])])
        labelled = batches | CleanArticles() | AnnotateArticles() | LabelDocuments()
        found = labelled | beam.FlatMap(lambda batch: batch.items)
        assert_that(found, equal_to([annotate_text(text, summary)]))
