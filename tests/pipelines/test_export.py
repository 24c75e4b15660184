import csv
import json
import shutil
from dataclasses import replace

import conllu
import pandas as pd
import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Corpus

from pipelines import export
from schemas import Entity, read_documents
from schemas.roles import roles_of
from tests.invented import event, invent, parsed
from tests.jobs import ROOT
from tests.shard_files import write_dataset

OLD_SHARDS = ROOT / "tests/data/release_0_2_0/dataset"
FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", " \u00a0=1", "\uff1d1", "\r=1"]

ROLES = {"ARG0": "Police", "ARGM-MOD": "may", "ARGM-NEG": "not", "ARG1": "Ann Lee"}
ARREST = parsed(
    "Police/NNS/nsubj/arrest may/MD/aux/arrest not/RB/neg/arrest arrest/VB/ROOT/arrest "
    "Ann/NNP/compound/Lee Lee/NNP/dobj/arrest ././ROOT/.",
    event("arrest", None, ROLES, modal="may", frame="Arrest", confidence=0.9),
    entities=[Entity(4, 6, "PERSON")],
    summary=["No arrest"],
)
ODD = invent(
    " # a_b | c=d  fell,\u2028and\tbroke.\n\n=HYPERLINK(x) ran.\n",
    event("fell"),
    event("ran", None, {"ARG0": "=HYPERLINK(x)"}, modal="a|b=c"),
    doc_id="odd\n# text = 1\tid",
    title="Two\nlines",
)


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("export") / "shards", [ARREST, ODD])


@pytest.fixture(params=["invented", "sample_output", "format 1"])
def shards(request):
    return OLD_SHARDS if request.param == "format 1" else request.getfixturevalue(request.param)


def run(shards, output, *flags):
    return export.main(["--shards", str(shards), "--output", str(output), *flags])


def roles(document):
    events = enumerate(document.events)
    return [(n, role, span.start, span.end) for n, e in events for role, span in roles_of(e)]


def test_spacy_reads_the_docbin(shards, tmp_path):
    assert run(shards, tmp_path / "all.spacy") == 0
    docs = DocBin().from_disk(tmp_path / "all.spacy").get_docs(spacy.blank("en").vocab)
    for doc, document in zip(docs, read_documents(shards), strict=True):
        words, text = [token for token in doc if not token.is_space], document.span_text
        assert (doc.text, doc.user_data["doc_id"]) == (document.text, document.doc_id)
        assert [word.idx for word in words] == document.token_starts
        assert [word.lemma_ for word in words] == document.lemmas
        assert [word.tag_ for word in words] == (document.tags or [""] * len(words))
        assert [s.text.strip() for s in doc.sents] == list(map(text, document.sentences))
        assert [s.text for s in doc.spans["edus"]] == list(map(text, document.edus))
        assert [s.text for s in doc.ents] == list(map(text, document.entities))
        assert [s.text for s in doc.spans["events"]] == [text(e.trigger) for e in document.events]
        assert [
            (int(s.id_), s.label_, words.index(s[0]), words.index(s[-1]) + 1)
            for s in doc.spans["arguments"]
        ] == roles(document)
        assert [e["negated"] for e in doc.user_data["events"]] == [
            e.negated for e in document.events
        ]
        for word, head, label in zip(
            words, document.heads or [], document.deps or [], strict=False
        ):
            assert word.dep_ in ("dep", "ROOT") or (word.head, word.dep_) == (words[head], label)


def test_conllu_reads_the_roles_and_edus(shards, tmp_path):
    assert run(shards, tmp_path / "all.conllu") == 0
    sentences = iter(conllu.parse((tmp_path / "all.conllu").read_text(encoding="utf-8")))
    for document in read_documents(shards):
        own = [next(sentences) for _ in document.sentences]
        assert own[0].metadata["newdoc id"].split() == document.doc_id.split()
        tokens = [token for sentence in own for token in sentence]
        assert [token["form"] for token in tokens] == document.tokens
        edus = [n for n, edu in enumerate(document.edus) for _ in range(edu.start, edu.end)]
        assert [int(token["misc"]["EDU"]) for token in tokens] == edus
        found = []
        for sentence, span in zip(own, document.sentences, strict=True):
            spaced = (t["form"] + " " * ("SpaceAfter" not in t["misc"]) for t in sentence)
            assert "".join(spaced).strip() == sentence.metadata["text"]
            assert [token["head"] for token in sentence].count(0) == bool(document.heads)
            for notes in (token["misc"] for token in sentence if "Event" in token["misc"]):
                for role, ids in (item.split(":") for item in notes["Roles"].split(",")[1:]):
                    first, last = (span.start + int(n) for n in ids.split("-"))
                    found.append((int(notes["Event"]), role, first - 1, last))
        assert found == roles(document)
    assert next(sentences, None) is None


def test_an_event_in_conllu(invented, tmp_path):
    assert run(invented, tmp_path / "all.txt", "--format", "conllu") == 0
    assert (
        "3\tnot\tnot\t_\tRB\t_\t4\tneg\t_\tEDU=0\n"
        "4\tarrest\tarrest\t_\tVB\t_\t0\troot\t_\tEDU=0|Event=0|"
        "Roles=V:4-4,ARG0:1-1,ARGM-MOD:2-2,ARGM-NEG:3-3,ARG1:5-6|"
        "Frame=Arrest|Negated=Yes|Modal=may|Confidence=0.9|Salient=Yes\n"
        "5\tAnn\tann\t_\tNNP\t_\t6\tcompound\t_\tEDU=0|NER=B-PERSON\n"
    ) in (tmp_path / "all.txt").read_text(encoding="utf-8")


def test_pandas_reads_a_row_for_each_event(shards, tmp_path):
    assert run(shards, tmp_path / "e.parquet") == run(shards, tmp_path / "e.csv") == 0
    table, sheet = pd.read_parquet(tmp_path / "e.parquet"), pd.read_csv(tmp_path / "e.csv")
    events = [(d, e) for d in read_documents(shards) for e in d.events]
    assert list(table) == list(sheet) and len(sheet) == len(events)
    assert table["doc_id"].tolist() == sheet["doc_id"].tolist() == [d.doc_id for d, _ in events]
    subjects = [d.span_text(e.subject) if e.subject else "" for d, e in events]
    assert table["subject"].fillna("").tolist() == subjects
    assert list(map(json.loads, sheet["children"])) == [e.children for _, e in events]


def test_no_cell_of_the_csv_is_a_formula(tmp_path):
    rows = [ARREST, ODD, *(replace(ODD, doc_id=formula) for formula in FORMULAS)]
    assert run(write_dataset(tmp_path / "shards", rows), tmp_path / "e.csv") == 0
    with open(tmp_path / "e.csv", encoding="utf-8", newline="") as file:
        cells = list(csv.DictReader(file))
    assert [row["doc_id"] for row in cells[3::2]] == [f"'{formula}" for formula in FORMULAS]
    assert (cells[2]["subject"], cells[0]["subject"]) == ("'=HYPERLINK(x)", "Police")
    assert (cells[0]["negated"], cells[0]["modal"]) == ("true", "may")
    assert json.loads(cells[0]["arguments"])[2] == {"role": "ARGM-NEG", "text": "not"}
    assert not [c for row in cells for c in row.values() if c.strip().startswith(tuple("=+-@"))]


def test_a_corpus_too_large_for_one_docbin_goes_to_a_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(export, "_MOST_DOCBIN_WORDS", 100)
    assert run(OLD_SHARDS, tmp_path / "all.spacy") == 1 and "a folder" in capsys.readouterr().err
    assert run(OLD_SHARDS, tmp_path / "docs", "--format", "docbin", "--split", "train") == 0
    examples = Corpus(tmp_path / "docs/train")(spacy.blank("en"))
    assert [e.reference.text for e in examples] == [
        document.text for document in read_documents(OLD_SHARDS, "train")
    ]
    assert [path.name for path in tmp_path.glob("*/*")] == ["train"]


def test_nothing_is_replaced_unasked_or_by_a_failed_export(invented, tmp_path, capsys):
    def fails(cause, output, *flags):
        assert run(shards, output, *flags) == 1 and cause in capsys.readouterr().err

    shards, mine = shutil.copytree(invented, tmp_path / "shards"), tmp_path / "mine.csv"
    mine.write_text("mine")
    fails("Add --overwrite", mine)
    fails("among the shards", shards / "test/0.parquet", "--overwrite")
    fails("new or empty folder", tmp_path, "--format", "csv", "--overwrite")
    fails("Give --format", tmp_path / "events.xlsx")
    fails("has no train documents", tmp_path / "new.csv", "--split", "train")
    (shards / "test/0.parquet").write_bytes((shards / "test/0.parquet").read_bytes()[::-1])
    fails("is damaged", mine, "--overwrite")
    assert mine.read_text() == "mine" and sorted(tmp_path.iterdir()) == [mine, shards]
    assert run(invented, mine, "--overwrite") == 0 and len(pd.read_csv(mine)) == 3
