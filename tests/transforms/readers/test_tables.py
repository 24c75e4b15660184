import csv
import datetime
import io
import json
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas import NewsmillError
from tests.jobs import write_files
from transforms.readers.dates import parse_date
from transforms.readers.decoding import decompressed, lines
from transforms.readers.formats.sizes import cell_sizes
from transforms.readers.notes import Notes
from transforms.readers.reading import read_articles
from transforms.readers.saved_summaries import summary_sentences
from transforms.readers.settings import ReadingSettings

seeded = settings(derandomize=True, deadline=None, max_examples=60)
PROSE = st.lists(
    st.sampled_from(["Zo\u00eb", "didn't", '"Go,"', "said,", "1,200", "a\\b", "[sic]", "s\u00ed"]),
    min_size=1,
    max_size=6,
).map(" ".join)
NITF = """<nitf><head><identified-content><classifier type="descriptor">Arson</classifier>
<classifier type="descriptor"/></identified-content><pubdata date.publication="20030702T000000"/>
</head><block class="full_text"><p>A mill burned.</p></block></nitf>"""


@pytest.fixture
def read(tmp_path):
    def read(name, content, **choices):
        notes, path = Notes(), write_files(tmp_path, {name: content}) / name
        found = list(read_articles([path], ReadingSettings(**choices), notes))
        read.warnings = " ".join(notes.warnings())
        return found

    return read


def read_text(content, monkeypatch, kind):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    return list(read_articles("-", ReadingSettings(format=kind)))


def parquet(**columns):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink, compression="zstd")
    return sink.getvalue()


@seeded
@given(st.lists(PROSE, min_size=2, max_size=5))
def test_a_summary_is_the_same_however_it_was_saved(sentences):
    savings = [sentences, repr(sentences), json.dumps(sentences), str(np.array(sentences))]
    savings += [mark.join(sentences) for mark in ("\n", "\r\n", "\u2028", "<n>", " <q> ", "<br>")]
    savings += ["".join(f"<{tag}> {s} </{tag}> " for s in sentences) for tag in ("s", "t", "li")]
    for saved in savings:
        assert summary_sentences(saved) == sentences


@pytest.mark.parametrize("prose", ["One. Two.", "[Video] Mill burns [updated]", "[1, 2]", "['a"])
def test_prose_is_left_to_the_parser(prose):
    assert summary_sentences(prose) == prose


@seeded
@given(st.lists(PROSE, min_size=1), st.sampled_from(["utf-8-sig", "utf-16", "cp1252"]))
def test_lines_decode_however_late_the_first_accent_comes(texts, encoding):
    texts = [f"{text}\n" for text in ("a" * 70_000, *texts)]
    content = "".join(texts).replace("\n", "\r\n").encode(encoding)
    assert list(lines(decompressed(io.BytesIO(content)))) == texts


@seeded
@given(st.lists(st.lists(PROSE, min_size=1).map("\n".join), min_size=1), st.sampled_from(",;\t"))
def test_well_quoted_paragraphs_are_never_taken_for_rows(texts, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("id", "article"), *enumerate(texts)])
    with pytest.MonkeyPatch.context() as patch:
        assert [a.text for a in read_text(table.getvalue(), patch, "csv")] == texts


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("between", [[], ["q2|Rain fell.|Rain"]])
@pytest.mark.parametrize("last", ['q3|A disaster"|Upset', 'q3|A disaster.|Mayor is 6 feet 2"'])
def test_a_stray_quote_never_merges_rows(read, delimiter, between, last):
    table = "\n".join(["id|article|highlights", 'q1|"We will rebuild.|Vow', *between, last])
    with pytest.raises(NewsmillError, match=r"t\.csv, row at line 2: a quote joins"):
        read("t.csv", table.replace("|", delimiter))
    first, *rest = read("t.tsv", table.replace("|", "\t"), format="unquoted_tsv")
    assert (first.text, first.summary, len(rest)) == ('"We will rebuild.', "Vow", len(between) + 1)


def test_the_header_of_a_joined_file_is_no_story(read):
    found = read("t.csv", "\ufeffid,article\n1,A\n\ufeffid,article\n2,B\nArticle,ID\nC,3\n")
    assert [(a.doc_id, a.text, a.source) for a in found] == [
        ("1", "A", "t.csv:2"),
        ("2", "B", "t.csv:4"),
        ("3", "C", "t.csv:6"),
    ]


def test_a_table_with_no_summary_names_the_likely_column(read):
    read("t.jsonl", '{"article": "A", "description": "B", "Summary": "C"}')
    assert (
        "no summary in any row" in read.warnings and "--summary_column 'Summary'" in read.warnings
    )
    read("t.csv", "article,highlights\nA,\nB,b\n")
    assert not read.warnings


def test_kept_columns_keep_their_shape(read):
    columns = {"article": ["A"], "Desk": [{"tags": ["\u00e9"], "rank": float("nan")}]}
    content = parquet(**columns, date=[datetime.datetime(2020, 1, 2, 3)])
    (article,) = read("t.parquet", content, keep_columns=["desk", "date"])
    assert article.date == "20200102"
    assert json.loads(article.metadata) == {
        "desk": {"tags": ["\u00e9"], "rank": None},
        "date": "2020-01-02T03:00:00",
    }
    found = read("t.jsonl", '{"article": "A"}\n{"article": "B", "url": "u"}', keep_columns=["url"])
    assert [a.metadata for a in found] == ['{"url": null}', '{"url": "u"}']


def test_nyt_offers_its_date_and_descriptors(read):
    (article,) = read("1.xml", NITF, keep_columns=["date", "descriptors"])
    assert json.loads(article.metadata) == {"date": "2003-07-02", "descriptors": ["Arson"]}


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        ("t.csv", "article,desk\nA,B", "desk"),
        ("t.jsonl", '{"article": "A", "desk": "B"}', "desk"),
        ("t.parquet", parquet(article=["A"], desk=["B"]), "desk"),
        ("1.xml", NITF, "descriptors"),
    ],
    ids=["csv", "jsonl", "parquet", "nitf"],
)
def test_a_missing_kept_column_is_an_error_that_lists_the_others(read, name, content, found):
    with pytest.raises(NewsmillError, match=f"{name} has no column 'dsek' .found: .*'{found}'"):
        read(name, content, keep_columns=["dsek"])


@pytest.mark.parametrize(
    "written",
    [
        *("2016-05-03", "2016-05-03T23:15:00-05:00", "2016/5/3", "20160503", "20160503091500"),
        *("May 3, 2016", "Tue, 03 May 2016 09:15:00 EST", "1462266900", "1462266900000"),
    ],
)
def test_dates_as_feeds_write_them(written):
    assert parse_date(written) == "20160503"


@pytest.mark.parametrize("written", ["01/02/2024", "2016", "May 2016", "soon", "2016-13-45"])
def test_an_unclear_date_is_left_out_and_reported(read, written):
    (article,) = read("t.csv", f"article,date\nA,{written}")
    assert article.date is None and f"{written!r} in t.csv:2" in read.warnings


def test_a_time_out_of_range_rejects_its_row_only_as_the_id(read):
    times = pa.array([2**60, 0], pa.timestamp("us"))
    bad, good = read("t.parquet", parquet(id=times, article=["A", "B"]))
    assert (bad.reason, bad.source, good.text) == ("unreadable", "t.parquet:1", "B")
    assert [a.date for a in read("t.pq", parquet(date=times, article=["A", "B"]))] == [
        None,
        "19700101",
    ]


def test_equal_huge_cells_are_rejected_a_few_at_a_time(tmp_path):
    cells = pa.DictionaryArray.from_arrays([0] * 40 + [1], ["w" * 10**7, "Small."])
    table = pa.table({"id": range(41), "article": cells})
    pq.write_table(table, tmp_path / "t.parquet", compression="zstd", store_schema=False)
    before, held, found = pa.total_allocated_bytes(), 0, []
    for item in read_articles([tmp_path / "t.parquet"]):
        held = max(held, pa.total_allocated_bytes() - before)
        found.append(item)
    assert [(r.doc_id, r.reason) for r in found[:-1]] == [(str(n), "too_large") for n in range(40)]
    assert found[-1].text == "Small." and held < 200 * 10**6


def repeating(text, *counts):
    """A column of lists that hold one stored text many times."""
    items = pa.DictionaryArray.from_arrays(np.zeros(sum(counts), np.int32), [text])
    return pa.table({"article": pa.ListArray.from_arrays(np.cumsum([0, *counts]), items)})


def arrow(table, layout, compression):
    sink, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression=compression)
    with layout(sink, table.schema, options=options) as writer:
        writer.write(table)
    return sink.getvalue()


def test_a_list_that_repeats_a_text_too_often_is_rejected_or_refused(read):
    def saved(count):
        sink = io.BytesIO()
        pq.write_table(repeating("w" * 10**4, 1, count, 1), sink, store_schema=False)
        return sink.getvalue()

    vast = arrow(repeating("w" * 10**4, 1, 10**6, 1), pa.ipc.new_file, None)
    for name, content in (("t.parquet", saved(10**3)), ("t.arrow", vast)):
        first, reject, last = read(name, content)
        assert (first.text, reject.reason, last.text) == ("w" * 10**4, "too_large", "w" * 10**4)
    with pytest.raises(NewsmillError, match=r"t\.parquet: the column 'article.*a list of 200,"):
        read("t.parquet", saved(2 * 10**4))


@pytest.mark.parametrize("layout", [pa.ipc.new_file, pa.ipc.new_stream])
def test_a_compressed_arrow_batch_is_read_unless_it_unpacks_too_far(read, layout):
    for compression in ("lz4", "zstd"):
        found = read("t.arrow", arrow(repeating("It fell.", 2), layout, compression))
        assert [article.text for article in found] == ["It fell.\n\nIt fell."]
    vast = pa.table({"article": pa.repeat("w" * 10**5, 1500)})
    with pytest.raises(NewsmillError, match=r"t\.arrow: a batch unpacks to 150,"):
        read("t.arrow", arrow(vast, layout, "zstd"))


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        ("w" * 99, pa.large_string()),
        ("w" * 99, pa.string_view()),
        ("w" * 99, pa.dictionary(pa.int8(), pa.string())),
        (["w" * 50] * 2, pa.large_list(pa.string())),
        (["w" * 50] * 2, pa.list_(pa.string(), 2)),
        ([("k", "w" * 99)], pa.map_(pa.string(), pa.string())),
        ({"a": ["w" * 99]}, pa.struct({"a": pa.list_(pa.string())})),
    ],
)
def test_a_cell_of_any_type_is_measured(cell, kind):
    empty, full = cell_sizes(pa.array([cell, None, cell], kind).slice(1))
    assert empty < 10 and 99 <= full < 120


def test_a_format_may_be_named_for_any_file(read, monkeypatch):
    with pytest.raises(NewsmillError, match=r"feed\.dat is in no known format.*--format"):
        read("feed.dat", '{"article": "A"}')
    for name in ("feed.dat", "feed.txt"):
        assert [a.text for a in read(name, '{"article": "A"}', format="jsonl")] == ["A"]
    assert [(a.doc_id, a.text) for a in read_text("A b.\n", monkeypatch, None)] == [
        ("stdin", "A b.")
    ]
