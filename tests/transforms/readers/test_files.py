import codecs
import csv
import gzip
import io
import json
import tarfile
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas import NewsmillError
from tests.jobs import STORY, tar_bytes
from transforms.articles import MAX_ARTICLE_CHARS, MAX_FILE_BYTES, Reject
from transforms.readers.files import InputFile
from transforms.readers.notes import Notes
from transforms.readers.reading import read_articles, read_file
from transforms.readers.settings import Columns, ReadingSettings

TEXT = "Zo\u00eb\u2019s caf\u00e9 closed.\n\nIt cost \u00a35; nobody came."
ROW = {"id": "a", "article": TEXT, "highlights": "Caf\u00e9 closes\nNobody came"}
NITF = """<?xml version="1.0" encoding="UTF-8"?>{doctype}
<nitf><head><docdata><doc-id id-string="4217"/></docdata>
<pubdata date.publication="19870114T000000"/></head><body><body.head>
<hedline><hl1>Pier Shuts</hl1></hedline><abstract><p>Ferry shuts pier; photo (M)</p></abstract>
</body.head><body.content><block class="lead_paragraph"><p>The pier shut.</p></block>
<block class="full_text"><p>The pier shut.</p><p/><p>{text}</p></block>
</body.content></body></nitf>"""
SAVINGS = {
    "plain": lambda text: text.encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old_mac": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content, target=None, ignored=None, **columns):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        if target is not None:
            (tmp_path / "t.target").write_bytes(target.encode())
            target = str(tmp_path / "t.target")
        file = InputFile(str(tmp_path / name), name, target=target)
        notes = Notes()
        found = [
            item for item, _ in read_file(file, ReadingSettings(Columns(**columns)), None, notes)
        ]
        if ignored is not None:
            ignored.append(notes.counts["IGNORED_MEMBER"][1])
        return found

    return read


def as_csv(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n", **dialect).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.story", TEXT + "\n\n@highlight\n\nCaf\u00e9 closes\n\n@highlight\n\nNobody came"),
        ("t.csv", as_csv([ROW, ROW.values()])),
        ("t.jsonl", json.dumps(ROW, ensure_ascii=False) + "\n\n"),
    ],
    ids=["story", "csv", "jsonl"],
)
def test_a_file_reads_the_same_however_it_was_saved(read, name, content, saving):
    (article,) = read(name, SAVINGS[saving](content))
    assert (article.doc_id, article.text) == ("a", TEXT)
    assert article.summary == ["Caf\u00e9 closes", "Nobody came"]


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_csv_with_any_delimiter_title_rows_and_header_case(read, delimiter):
    table = [
        ["Export of Monday"],
        [],
        [" ID", "Article ", "HIGHLIGHTS"],
        ["", "", ""],
        ROW.values(),
    ]
    (article,) = read("t.csv", as_csv(table, delimiter=delimiter))
    assert (article.doc_id, article.text, len(article.summary)) == ("a", TEXT, 2)


def test_csv_keeps_a_long_field_and_rejects_only_one_past_the_limit(read):
    table = [["article"], ["w" * 200_000], ["w" * (MAX_ARTICLE_CHARS + 1)], ["Last."]]
    long, too_long, last = read("t.csv", as_csv(table))
    assert (len(long.text), too_long.reason, last.doc_id) == (200_000, "too_large", "t.csv:3")


def test_csv_row_with_an_unquoted_delimiter_is_rejected_not_shifted(read):
    bad, good = read("t.csv", "id,article\n1,One, two\n2,Three\n")
    assert (bad.reason, bad.source[-7:], good.text) == ("unreadable", "t.csv:2", "Three")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id,text\n1,A\n", "no column 'article'.*'text'.*--article_column"),
        ("t.csv", 'id,article\n1,"Never closed\n2,B\n', "line 2"),
        ("t.jsonl", '{"text": "A"}\n', "no column 'article'"),
        ("t.json", '[{"article": "A"}]', "not JSON Lines"),
        ("t.parquet", b"PAR1 no", "damaged"),
        ("t.jsonl.gz", gzip.compress(b'{"article": "A"}\n' * 999)[:-12], "truncated"),
    ],
    ids=["csv_column", "quote", "json_column", "array", "parquet", "gzip"],
)
def test_a_fault_that_hides_documents_names_the_file(read, name, content, message):
    with pytest.raises(NewsmillError, match=f"{name}.*{message}"):
        read(name, content)


def test_a_column_named_by_a_flag_must_exist(read):
    with pytest.raises(NewsmillError, match="no column 'abstract'"):
        read("t.csv", "article,summary\nA,B\n", summary="abstract")


def test_bad_json_lines_are_rejects_and_their_neighbours_survive(read):
    lines = ['{"article": "A"}', "{oops", "[1]", '{"article": 5}', '{"article": null}']
    lines += ['{"article": "B", "split": "maybe"}', '{"article": "C \\ud83d", "split": "dev"}']
    first, *bad, last = read("t.jsonl", "\n".join(lines))
    assert [r.reason for r in bad] == [*["unreadable"] * 3, "no_article", "unreadable"]
    assert (first.text, last.text, last.split) == ("A", "C \ufffd", "validation")


@pytest.mark.parametrize("name", ["t.parquet", "t.parquet.gz"])
def test_parquet_with_other_names_and_a_list_summary(read, name):
    sink = io.BytesIO()
    pq.write_table(pa.table({"id": [7.0], "body": ["A."], "points": [["B", "C"]]}), sink)
    content = gzip.compress(sink.getvalue()) if name.endswith("gz") else sink.getvalue()
    (article,) = read(name, content, article="body", summary="points")
    assert (article.doc_id, article.text, article.summary) == ("7", "A.", ["B", "C"])


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.text(st.sampled_from('ab ,;"\t\n\u00e9\u2028'), max_size=12), min_size=1, max_size=5
    )
)
def test_any_text_survives_csv_and_json_lines(tmp_path_factory, texts):
    texts = [f"x{text}x" for text in texts]
    folder = tmp_path_factory.getbasetemp()
    (folder / "p.csv").write_text(as_csv([["id", "article"], *enumerate(texts)]), "utf-8")
    lines = (json.dumps({"article": text}, ensure_ascii=False) + "\n" for text in texts)
    (folder / "p.jsonl").write_text("".join(lines), "utf-8")
    for name in ("p.csv", "p.jsonl"):
        found = read_articles([folder / name])
        assert [article.text for article in found] == texts


def test_a_lone_carriage_return_does_not_shift_summaries(read):
    articles = read("t.source", "One\rmore\u2028line\nTwo\n\n", "First.   Then.\r\nSecond\r\n")
    assert [(a.doc_id, a.summary) for a in articles] == [
        ("t.source:1", ["First.", "Then."]),
        ("t.source:2", "Second"),
    ]


def test_pairs_of_unequal_length_are_an_error(read):
    with pytest.raises(NewsmillError, match=r"t\.source has 3 lines but .*t\.target has 1"):
        read("t.source", "A\nB\nC\n", "a\n")


def test_nitf_takes_full_text_and_abstract(read):
    doctype = '<!DOCTYPE nitf SYSTEM "missing.dtd">'
    (article,) = read("x.xml", NITF.format(doctype=doctype, text="A <b>caf&eacute;</b> &amp; bar."))
    assert article.text == "The pier shut.\n\nA caf\u00e9 & bar."
    assert (article.doc_id, article.title, article.date) == ("0004217", "Pier Shuts", "19870114")
    assert article.summary == ["Ferry shuts pier", "photo (M)"]


def test_nitf_entities_read_no_file_and_do_not_expand(read, tmp_path):
    (tmp_path / "secret").write_text("classified")
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    for declared, text in (
        (f'<!ENTITY e SYSTEM "file://{tmp_path}/secret">', "&e;"),
        (f'<!ENTITY e0 "ha">{laughs}', "&e9;"),
    ):
        (reject,) = read("x.xml", NITF.format(doctype=f"<!DOCTYPE nitf [{declared}]>", text=text))
        assert reject.reason == "unreadable" and "classified" not in reject.detail


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("x.xml", NITF.format(doctype="", text="<b>" * 300 + "</b>" * 300), "unreadable"),
        ("x.xml", "<rss/>", "unreadable"),
        ("x.xml", "", "unreadable"),
        ("x.story", "\n\n@highlight\n\nOnly this", "no_article"),
        ("x.story", b"\x89PNG\0\0\1", "unreadable"),
        ("x.story.gz", gzip.compress(b"Text")[:-9], "unreadable"),
        ("x.txt.gz", gzip.compress(b"a" * (MAX_FILE_BYTES + 1)), "too_large"),
    ],
    ids=["deep", "other_xml", "empty_xml", "no_article", "binary", "cut_gzip", "bomb"],
)
def test_a_bad_document_is_a_reject_with_its_source(read, name, content, reason):
    (reject,) = read(name, content)
    assert reject.reason == reason and reject.source.endswith(name)


@pytest.mark.parametrize("name", ["t.jsonl.gz", "t.source.gz", "t.txt.gz", "t.tgz"])
def test_a_huge_document_is_rejected_without_being_held(read, name):
    huge = b"a" * (20 * MAX_FILE_BYTES)
    content = tar_bytes({"a.story": huge}) if name == "t.tgz" else gzip.compress(huge, 1)
    tracemalloc.start()
    (reject,) = read(name, content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reject.reason == "too_large" and peak < len(huge) / 3


def test_archive_members_are_only_labels(read, tmp_path):
    members = {
        "./dailymail/stories/a.story": STORY.encode(),
        "../escape.story": STORY.encode(),
        "./dailymail/stories/._a.story": b"\0",
        "big.story": b"a" * (MAX_FILE_BYTES + 1),
        "photo.jpg": b"\0",
    }
    ignored = []
    first, escape, big = read("s.tgz", tar_bytes(members), ignored=ignored)
    assert (first.doc_id, first.corpus, escape.doc_id) == ("a", "dailymail", "escape")
    assert isinstance(big, Reject) and big.reason == "too_large"
    assert ignored == ["s.tgz!photo.jpg"]
    assert not (tmp_path.parent / "escape.story").exists()


def test_names_that_are_not_utf8_become_text(read):
    (article,) = read("s.tgz", tar_bytes({"zo\udceb.story": b"A stray NUL\0 is no binary data."}))
    assert article.doc_id == "zo\u00eb" and article.source.endswith("!zo\u00eb.story")


def test_a_link_in_an_archive_is_not_followed(read):
    link, buffer, ignored = tarfile.TarInfo("a.story"), io.BytesIO(), []
    link.type, link.linkname = tarfile.SYMTYPE, __file__
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(link)
    assert read("s.tar", buffer.getvalue(), ignored=ignored) == [] and len(ignored) == 1


def test_an_archive_cut_anywhere_is_reported(read):
    members = {f"{n}.story": STORY.encode() for n in range(3)}
    zipped, plain = tar_bytes(members), tar_bytes(members, "w")
    cuts = [zipped[:size] for size in range(1, len(zipped), 7)]
    cuts += [plain[:size] for size in (300, 512, 550, 1024, 2048, 3072)]
    cuts += [gzip.compress(plain[:2048]), plain[:1024] + b"x" * 512 + plain[1536:]]
    for cut in cuts:
        with pytest.raises(NewsmillError, match=r"s\.tgz is truncated or damaged"):
            read("s.tgz", cut)
