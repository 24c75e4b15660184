import json
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from schemas import (
    SCHEMA,
    Argument,
    Dataset,
    DatasetError,
    Span,
    read_documents,
    validate_dataset,
    validate_document,
)
from schemas.arrow import VERSION_KEY, to_documents, to_table


@pytest.fixture
def copy(sample_output, tmp_path):
    return shutil.copytree(sample_output, tmp_path / "copy")


def shard_of(folder):
    return next(folder.glob("train/*.parquet"))


def test_documents_survive_arrow_and_plain_readers_see_the_same(sample_output):
    documents = list(read_documents(sample_output))
    assert list(to_documents(to_table(documents))) == documents
    table = pq.read_table(sample_output)
    assert table.schema.names == SCHEMA.names and table.num_rows == len(documents) == 20
    (batch,) = Dataset(sample_output).batches("test", ["doc_id"])
    assert batch.to_pydict() == {"doc_id": ["mine-rescue", "minister-resigns", "wildfire"]}


def test_pandas_keeps_spans_whole_beside_missing_ones(sample_output):
    events = [e for row in pq.read_table(sample_output).to_pandas()["events"] for e in row]
    assert {type(e["subject"] and e["subject"]["start"]) for e in events} == {int, type(None)}


def test_an_unfinished_dataset_needs_an_opt_in(copy):
    (copy / "_manifest.json").unlink()
    with pytest.raises(DatasetError, match="unfinished"):
        read_documents(copy)
    assert len(list(read_documents(copy, allow_unfinished=True))) == 20


def flip_a_bit(folder):
    content = bytearray(shard_of(folder).read_bytes())
    content[100] ^= 1
    shard_of(folder).write_bytes(content)


def newer_manifest(folder):
    (folder / "_manifest.json").write_text(json.dumps({"format_version": 99}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: shard_of(folder).unlink(), r"part-.*is missing"),
        (lambda folder: shard_of(folder).write_bytes(b"PAR1"), r"part-.*wrong size"),
        (flip_a_bit, r"part-.*checksum"),
        (lambda folder: (folder / "_manifest.json").write_text("{"), r"_manifest\.json is damaged"),
        (newer_manifest, "version 99.*Upgrade"),
        (shutil.rmtree, "no newsmill dataset"),
    ],
)
def test_damage_is_refused_with_its_cause(copy, damage, message):
    damage(copy)
    with pytest.raises(DatasetError, match=message):
        list(read_documents(copy))


def test_a_newer_shard_is_refused_even_without_a_manifest(copy):
    (copy / "_manifest.json").unlink()
    table = pq.read_table(shard_of(copy)).replace_schema_metadata({VERSION_KEY: "99"})
    pq.write_table(table, shard_of(copy))
    with pytest.raises(DatasetError, match="version 99"):
        list(read_documents(copy, allow_unfinished=True))


def test_the_validator_reports_a_stray_shard(copy):
    shutil.copy(shard_of(copy), copy / "train" / "extra.parquet")
    (fault,) = validate_dataset(Dataset(copy))
    assert "extra.parquet: not in the manifest" in fault


def with_event(document, **changes):
    return replace(document, events=[replace(document.events[0], **changes), *document.events[1:]])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: replace(d, text=" " + d.text), "not at offset"),
        (lambda d: replace(d, edus=d.edus[:-1]), "edus do not partition"),
        (lambda d: replace(d, edus=[Span(0, len(d.tokens))]), "crosses a sentence"),
        (lambda d: with_event(d, subject=Span(0, len(d.tokens))), "outside its sentence"),
        (lambda d: with_event(d, parent_score=99), "parent score"),
        (lambda d: with_event(d, salient=None), "salience label"),
        (lambda d: replace(d, oracle_groups=[]), "one oracle group"),
        (lambda d: replace(d, date="20260102"), "YYYY-MM-DD"),
        (lambda d: replace(d, metadata="[]"), "JSON object"),
        (lambda d: replace(d, tags=d.tags[1:]), "one a token"),
        (lambda d: replace(d, heads=[0] * len(d.heads)), "head is outside"),
        (lambda d: replace(d, heads=[1, 0, *d.heads[2:]]), "cycle"),
        (lambda d: with_event(d, arguments=[Argument("ARG0", 0, 999)]), "outside its sentence"),
        (lambda d: with_event(d, confidence=1.5), "not a probability"),
        (lambda d: with_event(d, child_confidences=[0.5] * 99), "each child"),
    ],
)
def test_the_validator_finds_faults(sample_output, spoil, message):
    document = next(read_documents(sample_output))
    assert validate_document(document) == []
    assert any(message in fault for fault in validate_document(spoil(document)))
