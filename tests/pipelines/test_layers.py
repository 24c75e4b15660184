import re
import sys

import pyarrow.parquet as pq
import pytest

from schemas import Dataset, validate_dataset
from tests.jobs import ROOT, STORY, annotate, rejects, relabel, rows, write_files

MANUAL = next(
    code
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    if "Layer(" in code
)
OTHERS = """
import pyarrow as pa
from transforms.layers import Layer

def fussy(document):
    if document.doc_id == "b":
        open("no such file")
    return "many" if document.doc_id == "c" else len(document.layers["actors"])

FUSSY = Layer("count", pa.int32(), 1, fussy)
BROKEN = Layer("count", pa.int32(), 1, lambda document: 1 / 0)
SECOND = Layer("actors", pa.string(), 2, lambda document: document.tokens.pop())
CLASH = Layer("Text", pa.string(), 1, str)
UNTYPED = Layer("words", int, 1, len)
"""


@pytest.fixture(autouse=True)
def modules(tmp_path, monkeypatch):
    files = {"mine.py": MANUAL, "others.py": OTHERS, "typo.py": "import pyarow"}
    monkeypatch.chdir(write_files(tmp_path, files | {f"in/{n}.story": STORY for n in "abc"}))
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    yield
    for name in ("mine", "others"):
        sys.modules.pop(name, None)


def test_the_manuals_layer_is_a_column_that_survives_relabelling(tmp_path, capsys):
    assert len(MANUAL.splitlines()) < 15
    assert annotate("--input", "in", "--output", "out", "--layer", "mine:ACTORS") == 0
    document = rows("out")["a"]
    actors = [document.span_text(event.subject) for event in document.events if event.subject]
    assert actors and document.layers == {"actors": actors}
    assert pq.read_table("out")["actors"].to_pylist() == [actors] * 3
    assert next(Dataset("out").batches(columns=["actors"])).schema.names == ["actors"]
    assert "| `actors` | A user's layer" in (tmp_path / "out/_README.md").read_text()
    assert annotate("--input", "in", "--output", "out", "--layer", "others:SECOND") == 1
    assert 'layer actors was {"version": "1"' in capsys.readouterr().err

    assert relabel("--input", "out", "--output", "kept", "--salient_by=stem") == 0
    assert "Layers were copied as they were: actors" in capsys.readouterr().out
    assert rows("kept")["a"].layers == document.layers
    assert relabel("--input", "out", "--output", "new", "--layer", "others:SECOND") == 0
    assert rows("new")["a"].layers == {"actors": "."} and rows("new")["a"].tokens == document.tokens

    assert relabel("--input", "out", "--output", "new", "--overwrite", "--layer", "others:BROKEN")
    assert "All 3 documents were rejected" in capsys.readouterr().err and len(rows("new")) == 3
    flags = ["--overwrite", "--layer", "others:FUSSY"]
    assert relabel("--input", "out", "--output", "new", *flags) == 0
    assert [row.layers for row in rows("new").values()] == [
        {"actors": actors, "count": len(actors)}
    ]
    assert [(r["source"], r["detail"].split(": ")[:2]) for r in rejects("new")] == [
        ("b.story", ["layer count", "FileNotFoundError"]),
        ("c.story", ["layer count", "ArrowInvalid"]),
    ]
    assert list(validate_dataset(Dataset("new"))) == []


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        (["typo:X"], "Cannot import --layer typo:X: ModuleNotFoundError: No module named 'pyarow'"),
        (["mine:NONE"], "has no attribute 'NONE'"),
        (["mine.py:ACTORS"], "write MODULE:NAME"),
        (["others:fussy"], "has no name, type, version, function"),
        (["others:CLASH"], "already have the column text"),
        (["others:UNTYPED"], "must be Arrow's"),
        (["mine:ACTORS", "others:SECOND"], "Two of the layers are named actors"),
    ],
)
def test_a_bad_layer_stops_the_job_before_it_starts(layers, message, tmp_path, capsys):
    assert annotate("--input", "in", "--output", "out", "--layer", *layers) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()
