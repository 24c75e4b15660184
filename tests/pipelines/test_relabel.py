import gzip
import json
import shutil
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from schemas import Dataset, validate_dataset
from tests.jobs import STORY, annotate, rejects, relabel, rows, shard_times, write_files
from transforms.api import annotate_text
from transforms.labelling.labels import label_document
from transforms.labelling.settings import LabelSettings


def test_equal_settings_give_equal_rows_without_a_model(sample_output, tmp_path, monkeypatch):
    monkeypatch.setattr("transforms.annotation.parsing.Parser.__init__", None)
    monkeypatch.setattr("transforms.annotation.annotator.Annotator.annotate", None)
    assert relabel("--input", sample_output, "--output", tmp_path) == 0
    ours, theirs = Dataset(tmp_path).manifest, Dataset(sample_output).manifest
    assert [shard.sha256 for shard in ours.shards] == [shard.sha256 for shard in theirs.shards]
    assert (ours.settings, ours.words, ours.rows) == (theirs.settings, theirs.words, theirs.rows)


@pytest.mark.parametrize(
    "flags",
    [["--oracle_min_gain=3", "--salient_by=stem"], ["--oracle=best_pair", "--oracle_reuse"]],
)
def test_relabelling_equals_annotating_and_can_be_undone(flags, sample_output, tmp_path):
    direct, changed, kept, back = (tmp_path / name for name in "abcd")
    assert annotate("--output", direct, *flags) == 0
    assert relabel("--input", sample_output, "--output", changed, *flags) == 0
    assert relabel("--input", changed, "--output", kept) == 0
    assert rows(direct) == rows(changed) == rows(kept) != rows(sample_output)
    assert list(validate_dataset(Dataset(changed))) == []
    usual = ["--oracle=greedy", "--oracle_min_gain=1", "--oracle_reuse=false", "--salient_by=lemma"]
    assert relabel("--input", kept, "--output", back, *usual) == 0
    assert rows(back) == rows(sample_output)


def test_stems_match_where_lemmas_do_not():
    document = annotate_text("Police investigated the fire.", ["The investigation goes on"])
    assert document.events[0].salient is False
    assert label_document(document, LabelSettings(salient_by="stem")).events[0].salient is True


@pytest.mark.parametrize("name", ["new.jsonl.gz", "new.csv", "new.parquet"])
def test_new_summaries_replace_or_remove_old_ones(name, sample_output, tmp_path, capsys):
    text, path = "Crews fought a fire in the café. Homes burned.", tmp_path / name
    table = {"doc_id": ["wildfire", "mine-rescue", "unknown"], "summary": [text, "", "Lost"]}
    pairs = list(zip(*table.values(), strict=True))
    if name == "new.csv":
        path.write_text("ID;Highlights\r\n" + "".join(f"{i};{s}\r\n" for i, s in pairs), "cp1252")
    elif name == "new.parquet":
        pq.write_table(pa.table(table), path)
    else:
        lines = (json.dumps({"id": i, "highlights": s}) for i, s in pairs)
        path.write_bytes(gzip.compress("\n".join(lines).encode("utf-8-sig")))
    assert relabel("--input", sample_output, "--output", tmp_path / "out", "--summaries", path) == 0
    old, new = rows(sample_output), rows(tmp_path / "out")
    expected = annotate_text(old["wildfire"].text, text, doc_id="wildfire")
    origin = {"split": "test", "corpus": old["wildfire"].corpus, "source": "wildfire.story"}
    assert new.pop("wildfire") == replace(expected, **origin)
    bare = new.pop("mine-rescue")
    assert not bare.oracle_groups and {event.salient for event in bare.events} == {None}
    assert new.items() <= old.items() and len(new) == 18
    said = capsys.readouterr().out
    assert "1 of the 3 ids" in said and "18 documents are not in" in said


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("s.jsonl", '{"id": "wildfire", "summary": "a"}\n{"id": "x"', "s.jsonl:2: bad JSON"),
        ("s.jsonl", '{"id": "a", "summary": "a"}\n{"id": "b"}', "s.jsonl:2 has no column"),
        ("s.jsonl", '{"id": "a", "summary": 3}', "s.jsonl:1: the summary is '3'"),
        ("s.csv", "id,summary\na,b\na,c\n", "s.csv:3 repeats the id a"),
        ("s.csv", "key,summary\na,b\n", "Name it with --id_column"),
        ("s.csv", "id,text\na,b\n", "Name it with --summary_column"),
        ("s.csv", "id,summary\na,b\n", "1 of the 1 ids"),
        ("s.csv", "id,summary\n", "holds no summaries"),
        ("s.parquet", "text", "truncated or damaged"),
        ("s.txt", "text", "not a table"),
    ],
)
def test_a_bad_table_of_summaries_is_named(name, content, cause, sample_output, tmp_path, capsys):
    path = write_files(tmp_path, {name: content}) / name
    assert relabel("--input", sample_output, "--output", tmp_path / "out", "--summaries", path) == 1
    error = capsys.readouterr().err
    assert cause in error and str(path) in error


def test_rejects_carry_over_and_a_rerun_rebuilds_only_what_is_lost(tmp_path, capsys):
    stories = {"a.story": STORY, "b.story": " ", "c.story": STORY, "split_lists/test.txt": "c"}
    source, output = tmp_path / "shards", tmp_path / "out"
    assert annotate("--input", write_files(tmp_path / "in", stories), "--output", source) == 0
    assert relabel("--input", source, "--output", output) == 0
    assert rejects(output) == rejects(source) != [] and Dataset(output).manifest.documents_read == 3
    times, lost = shard_times(output), next(output.glob("test/*"))
    lost.unlink()
    assert relabel("--input", source, "--output", output, "--direct_num_workers=2") == 0
    assert [name for name, time in shard_times(output).items() if time != times[name]] == [
        lost.name
    ]
    assert relabel("--input", source, "--output", output, "--oracle_reuse") == 1
    assert "oracle_reuse was false, now true" in capsys.readouterr().err


def test_the_input_is_never_harmed_and_its_faults_are_named(sample_output, tmp_path, capsys):
    source, output = shutil.copytree(sample_output, tmp_path / "shards"), tmp_path / "out"
    (tmp_path / "link").symlink_to(source)
    assert relabel("--input", source, "--output", tmp_path / "link", "--overwrite") == 1
    assert rows(source) == rows(sample_output)
    assert relabel("--input", tmp_path, "--output", output) == 1
    assert relabel(
        "--input", source, "--output", output, "--oracle=best_pair", "--oracle_min_gain=2"
    )
    shard = next(source.glob("test/*"))
    shard.write_bytes(shard.read_bytes()[:-1])
    assert relabel("--input", source, "--output", output) == 1
    errors = capsys.readouterr().err
    for cause in (
        "must not be the input",
        "not a finished",
        "only to the greedy",
        f"{shard} is dam",
    ):
        assert cause in errors
