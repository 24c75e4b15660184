import json
from dataclasses import replace

import pytest
from lxml import html

from schemas import NewsmillError
from tests.invented import event, invent
from transforms.api import Article, annotate_text, annotate_texts
from transforms.readers.reading import read_articles

TEXT = "Police arrested a guard on Monday. He denied the theft."


def test_many_texts_are_annotated_lazily_and_as_one_is():
    texts = iter([TEXT, Article("b", TEXT, "Guard arrested"), "Unread."])
    rows = annotate_texts(texts)
    assert next(rows) == annotate_text(TEXT, doc_id="0")
    assert next(rows) == annotate_text(TEXT, "Guard arrested", doc_id="b")
    assert list(texts) == ["Unread."]
    assert [row.text for row in annotate_texts(TEXT)] == [TEXT]


def test_a_bad_text_raises_or_is_handed_over():
    with pytest.raises(NewsmillError, match="'1': the article has no words"):
        list(annotate_texts([TEXT, " "]))
    rejects = []
    rows = annotate_texts([None, "word " * 70_000, TEXT], on_reject=rejects.append)
    assert [row.doc_id for row in rows] == ["2"]
    assert [reject.reason for reject in rejects] == ["unreadable", "too_large"]


@pytest.mark.parametrize(
    "summary",
    [
        "Guard arrested\nHe denies theft",
        "<t> Guard arrested </t> <t> He denies theft </t>",
        "['Guard arrested', 'He denies theft']",
        ["Guard arrested", " ", "He denies theft "],
    ],
)
def test_a_summary_is_read_as_the_job_reads_it(summary, tmp_path):
    row = {"id": "a", "article": TEXT, "highlights": summary}
    (tmp_path / "news.jsonl").write_text(json.dumps(row))
    (from_file,) = annotate_texts(read_articles([tmp_path / "news.jsonl"]))
    document = annotate_text(TEXT, summary, doc_id="a")
    assert document == replace(from_file, source=document.source)
    assert [s.text for s in document.summary] == ["Guard arrested", "He denies theft"]


def test_a_notebook_shows_a_document_with_its_text_as_text():
    markup = '"><script>$1 & $2</script>'
    text = f"Police {markup} arrested a guard."
    arrest = event("arrested", "arrest", {"ARG0": f"Police {markup}"}, frame="Arrest")
    document = invent(text, arrest, doc_id=markup, title=markup, summary=[markup])
    page = html.fromstring(document._repr_html_())
    assert not page.xpath("//script") and page.text_content().count(markup) == 4
    assert text in page.text_content()
    assert [(u.text_content(), u.get("title")) for u in page.xpath("//u")] == [
        ("arrested", f"arrest: Arrest\nARG0: Police {markup}")
    ]
