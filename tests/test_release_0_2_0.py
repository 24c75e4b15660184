"""What release 0.2.0 wrote from ten invented stories of the sample, and what it made public."""

import argparse
import importlib
import inspect
import json
import shutil
from dataclasses import asdict

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipelines import report
from schemas import SCHEMA, Dataset, validate_dataset
from tests.jobs import ROOT, STORY, annotate, rejects, relabel, rows, shard_times, write_files

RELEASE = ROOT / "tests/data/release_0_2_0"
DATASET = RELEASE / "dataset"


def stored(name):
    return json.loads((RELEASE / name).read_text())


def test_its_dataset_opens_whole_with_the_new_columns_null():
    dataset, documents = Dataset(DATASET), rows(DATASET)
    assert list(validate_dataset(dataset)) == [] and len(documents) == 10
    assert [reject["reason"] for reject in dataset.rejects()] == ["no_article"]
    for old in pq.read_table(DATASET).to_pylist():
        new = asdict(documents[old["doc_id"]])
        pairs = [(old, new), *zip(old.pop("events"), new.pop("events"), strict=True)]
        assert new.pop("layers") == {}
        for before, now in pairs:
            assert now == dict.fromkeys(now) | before and len(now) == len(before) + 6
    assert pa.Table.from_batches(dataset.batches()).schema.equals(SCHEMA)
    (batch,) = dataset.batches("test", ["heads", "doc_id"])
    assert batch.to_pydict() == {"heads": [None, None], "doc_id": ["mine-rescue", "wildfire"]}


def test_its_dataset_relabels_as_it_did(tmp_path):
    flags = ["--oracle=best_pair", "--salient_by=stem"]
    assert relabel("--input", DATASET, "--output", tmp_path, *flags) == 0
    assert list(validate_dataset(Dataset(tmp_path))) == [] and rejects(tmp_path) == rejects(DATASET)
    assert Dataset(tmp_path).manifest.models["annotated_by"] == "0.2.0"
    assert "non-commercial. Parent scores **are in" in (tmp_path / "_README.md").read_text()
    assert stored("relabelled.json") == {
        doc_id: {
            "groups": [group.edus for group in document.oracle_groups],
            "salient": [index for index, event in enumerate(document.events) if event.salient],
        }
        for doc_id, document in rows(tmp_path).items()
    }


def test_its_dataset_has_a_report(tmp_path):
    assert report.main(["--shards", str(DATASET), "--output", str(tmp_path / "page.html")]) == 0
    page = (tmp_path / "page.html").read_text()
    assert all(doc_id in page for doc_id in rows(DATASET))


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("unfinished", [], "unfinished job of newsmill 0.2.0"),
        ("dataset", [], 'newsmill was "0.2.0"'),
        ("dataset", ["--append"], 'newsmill was "0.2.0"'),
    ],
)
def test_its_outputs_are_not_mixed_with_new_rows(name, flags, message, tmp_path, capsys):
    output = shutil.copytree(RELEASE / name, tmp_path / "out")
    job = ["--input", write_files(tmp_path / "in", {"a.story": STORY}), "--output", output]
    before = shard_times(output)
    assert annotate(*job, *flags) == 1 and shard_times(output) == before
    error = capsys.readouterr().err
    assert message in error and (flags or "--overwrite" in error)
    assert annotate(*job, "--overwrite") == 0 and rows(output).keys() == {"a"}
    assert list(validate_dataset(Dataset(output))) == [] and not rejects(output)
    assert "format version 2" in (output / "_README.md").read_text()


@pytest.mark.parametrize(("module", "flags"), stored("flags.json").items())
def test_its_flags_remain(module, flags, monkeypatch):
    def stop(parser, *_):
        raise SystemExit(parser)

    main = importlib.import_module(module).main
    monkeypatch.setattr(argparse.ArgumentParser, "parse_known_args", stop)
    with pytest.raises(SystemExit) as stopped:
        main()
    assert set(flags) <= stopped.value.code._option_string_actions.keys()


def test_its_public_names_take_the_same_arguments_in_the_same_order():
    for name, parameters in stored("names.json").items():
        module, _, attribute = name.rpartition(".")
        found = getattr(importlib.import_module(module), attribute)
        if parameters:
            positional = [p for p in parameters if not p.startswith("*")]
            keywords = {p[1:]: None for p in parameters if p.startswith("*")}
            bound = inspect.signature(found).bind(*positional, **keywords).arguments
            assert [bound[p] for p in positional] == positional, name
