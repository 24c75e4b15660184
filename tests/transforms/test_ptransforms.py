from dataclasses import replace

import apache_beam as beam
import pytest

from schemas import Dataset, NewsmillError, validate_dataset
from tests.jobs import STORY, annotate, rejects, relabel, rows, write_files
from transforms.ptransforms import (
    AnnotateArticles,
    CleanArticles,
    LabelDocuments,
    ReadArticles,
    ReadShards,
    WriteDataset,
)


def copy(source, output, change, **options):
    with beam.Pipeline("FnApiRunner") as pipeline:
        documents = pipeline | ReadShards(source) | beam.FlatMap(lambda batch: batch.items)
        _ = documents | beam.FlatMap(change) | WriteDataset(output, **options)
    assert list(validate_dataset(Dataset(output))) == []
    return rows(output)


def test_a_users_pipeline_can_do_what_the_job_does(tmp_path):
    files = {"a.story": f"(CNN) -- {STORY}", "b.story": "", "t.csv": "id,article\nc,It sank."}
    source, ours, theirs = write_files(tmp_path / "in", files), tmp_path / "a", tmp_path / "b"
    assert annotate("--input", source, "--output", ours, "--salient_by=stem") == 0
    with beam.Pipeline("FnApiRunner") as pipeline:
        batches = pipeline | ReadArticles(source) | CleanArticles() | AnnotateArticles()
        _ = batches | LabelDocuments(salient_by="stem") | WriteDataset(theirs)
    assert (rows(theirs), rejects(theirs)) == (rows(ours), rejects(ours))
    expected, found = Dataset(ours).manifest, Dataset(theirs).manifest
    assert found.models == expected.models and found.settings.items() <= expected.settings.items()
    assert found.settings["salient_by"] == "stem" and found.documents_read == 3


def test_filtered_shards_are_a_dataset_like_any_other(sample_output, tmp_path):
    kept = copy(sample_output, tmp_path / "out", lambda d: [d] * (d.split != "train"))
    assert len(kept) == 6 and kept.items() < rows(sample_output).items()
    assert Dataset(tmp_path / "out").manifest.settings == Dataset(sample_output).manifest.settings
    assert relabel("--input", tmp_path / "out", "--output", tmp_path / "again") == 0
    with pytest.raises(NewsmillError, match="overwrite=True"):
        copy(sample_output, tmp_path / "out", lambda d: [])
    with pytest.raises(NewsmillError, match="lies in"):
        copy(tmp_path / "out", tmp_path / "out", lambda d: [], overwrite=True)
    with pytest.raises(Exception, match="edus do not partition"):
        copy(sample_output, tmp_path / "out", lambda d: [replace(d, edus=[])], overwrite=True)
    assert rows(tmp_path / "out") == kept
    assert copy(sample_output, tmp_path / "out", lambda d: [], overwrite=True) == {}


def test_repeated_ids_become_rejects(sample_output, tmp_path):
    def thrice(document):
        return [document, document, replace(document, split="test")]

    assert copy(sample_output, tmp_path, thrice).keys() == rows(sample_output).keys()
    assert Dataset(tmp_path).manifest.rejects == {"repeated_id": 40}
