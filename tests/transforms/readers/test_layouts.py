import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xopen

from schemas import NewsmillError
from tests.jobs import STORY, tar_bytes, write_files
from transforms.readers.notes import Notes
from transforms.readers.reading import read_articles

TABLE = pa.table({"id": ["a"], "article": ["A mill burned."], "highlights": ["Fire\nLoss"]})
ROW = b'{"id": "a", "article": "A mill burned.", "highlights": ["Fire", "Loss"]}\n'
COMPRESSIONS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": xopen.zstd.compress,
}


def zip_bytes(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def table_bytes(writer):
    sink = io.BytesIO()
    with writer(sink, TABLE.schema) as opened:
        opened.write_table(TABLE)
    return sink.getvalue()


LAYOUTS = {
    "save_to_disk": {
        "dataset_dict.json": b'{"splits": ["test"]}',
        "test/state.json": b"{\n}",
        "test/dataset_info.json": b"{\n}",
        "test/cache-0123abcd.arrow": table_bytes(pa.ipc.new_stream),
        "test/data-00000-of-00001.arrow": table_bytes(pa.ipc.new_stream),
    },
    "hub": {
        "README.md": b"# News",
        ".gitattributes": b"*",
        "3.0.0/test-00000-of-00001.parquet": table_bytes(pq.ParquetWriter),
    },
    "feather": {"test.feather": table_bytes(pa.ipc.new_file)},
    "csv": {"test.csv": b"article,highlights\nA mill burned.,\"['Fire' 'Loss']\""},
    "pair": {"test.tgt": b"Fire<n>Loss\n", "test.src": b"A mill burned.\n"},
    "tagged_pair": {
        "test.txt.src": b"A mill burned.",
        "test.txt.tgt.tagged": b"<t>Fire</t> <t>Loss",
    },
    **{ending: {f"test.jsonl.{ending}": pack(ROW)} for ending, pack in COMPRESSIONS.items()},
    "already_gunzipped": {"test.jsonl.gz": ROW},
}
HOLDERS = {
    "folder": lambda files: files,
    "zip": lambda files: {"x.zip": zip_bytes(files)},
    "tar_zst": lambda files: {"x.tar.zst": xopen.zstd.compress(tar_bytes(files, "w"))},
    "zip_in_tar": lambda files: {"x.tgz": tar_bytes({"y.zip": zip_bytes(files)})},
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_alike_in_every_holder(tmp_path, layout, holder):
    notes = Notes()
    (article,) = read_articles(
        [write_files(tmp_path, HOLDERS[holder](LAYOUTS[layout]))], None, notes
    )
    assert (article.text, article.summary) == ("A mill burned.", ["Fire", "Loss"])
    assert article.split == "test" and not notes.warnings()


def test_a_source_is_relative_to_the_input(tmp_path):
    write_files(tmp_path, {"a/x.zip": zip_bytes({"t.jsonl": ROW}), "b.story": STORY})
    assert [a.source for a in read_articles([tmp_path])] == ["a/x.zip!t.jsonl:1", "b.story"]


@pytest.mark.parametrize("index", [{"i.csv": b"file,size\na,1"}, {"i.jsonl": b'{"file": "a"}'}])
def test_an_index_beside_an_archives_stories_is_only_reported(tmp_path, index):
    notes = Notes()
    write_files(tmp_path, {"x.tgz": tar_bytes(index | {"a.story": STORY.encode()})})
    assert [article.doc_id for article in read_articles([tmp_path], None, notes)] == ["a"]
    assert "no column 'article'" in notes.warnings()[0]


@pytest.mark.parametrize("ending", [*COMPRESSIONS, "zip"])
def test_a_file_cut_anywhere_is_reported(tmp_path, ending):
    whole = zip_bytes({"t.jsonl": ROW}) if ending == "zip" else COMPRESSIONS[ending](ROW)
    for size in range(8, len(whole), 5):
        write_files(tmp_path, {f"t.jsonl.{ending}": whole[:size]})
        with pytest.raises(NewsmillError, match=rf"t\.jsonl\.{ending} is truncated"):
            list(read_articles([tmp_path]))


def test_a_damaged_inner_archive_is_named(tmp_path):
    write_files(tmp_path, {"x.zip": zip_bytes({"01.tgz": tar_bytes({"a.story": b"A"})[:-9]})})
    with pytest.raises(NewsmillError, match=r"x\.zip!01\.tgz is truncated"):
        list(read_articles([tmp_path]))


def test_archives_may_not_nest_without_end(tmp_path):
    files = {"a.story": b"A"}
    for _ in range(4):
        files = {"x.zip": zip_bytes(files)}
    with pytest.raises(NewsmillError, match="only 3 deep"):
        list(read_articles([write_files(tmp_path, files)]))
