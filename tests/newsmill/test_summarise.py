"""The bundled models, end to end. The first test to run them downloads their encoder."""

import io
import itertools
import json
import re
import sys

import pytest

import newsmill
from newsmill import summarise
from tests.jobs import ROOT
from transforms.api import Article

SAMPLE = ROOT / "pipelines/sample"
FIRE, FLOOD = (
    (SAMPLE / f"{name}.story").read_text(encoding="utf-8").partition("@highlight")[0]
    for name in ("warehouse-fire", "river-flood")
)
SCRIPT = """
import sys
import models
import newsmill

def texts():
    import transforms
    assert transforms.MINE
    yield sys.stdin.read()

for analysis in newsmill.analyse(texts()):
    import pipelines, schemas
    assert sys.modules["models"] is models and pipelines.MINE and schemas.MINE
    assert isinstance(analysis, newsmill.Analysis) and analysis._repr_html_()
    print(analysis.summary)
"""


@pytest.fixture(scope="module")
def printed(python):
    done = python("-m", "newsmill", "summarise", input=FIRE)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def fire(bundled_encoder):
    (analysis,) = newsmill.analyse(FIRE)
    return analysis


def test_the_command_prints_a_summary_and_the_top_events(printed, fire):
    head, events = printed.split("\n\n")
    assert head.splitlines() == ["# stdin", *(f"- {sentence}" for sentence in fire.sentences)]
    assert [line.split(None, 2)[1:] for line in events.splitlines()] == [
        [event.lemma, event.text] for event in fire.events[:5]
    ]
    assert "Corvale" in fire.summary and len(fire.summary) < len(FIRE)


def test_events_are_one_per_lemma_and_the_best_first(fire):
    lemmas, scores = zip(*((event.lemma, event.score) for event in fire.events), strict=True)
    assert sorted(lemmas) == sorted({event.lemma for event in fire.document.events})
    assert list(scores) == sorted(scores, reverse=True) and 0 <= scores[-1] < scores[0] <= 1
    assert {"fire", "destroy", "arrest", "injure"} & {*lemmas[:5]}


def test_analyse_works_in_a_script_with_modules_of_the_same_names(python, fire):
    done = python("-c", SCRIPT, input=FIRE)
    assert (done.returncode, done.stdout.strip()) == (0, fire.summary), done.stderr


def test_analyse_is_lazy_and_keeps_to_a_length(fire):
    texts = iter([FLOOD, FIRE, FLOOD])
    analyses = newsmill.analyse(texts, sentences=1)
    assert len(next(analyses).sentences) == 1 and list(texts) == [FIRE, FLOOD]
    (short,) = newsmill.analyse(FIRE, words=25)
    assert 0 < len(short.summary.split()) <= 25
    with pytest.raises(ValueError, match="words must be at least 1"):
        newsmill.analyse(FIRE, words=0)


def test_a_bad_text_raises_or_is_handed_over(fire):
    with pytest.raises(newsmill.NewsmillError, match="no words"):
        list(newsmill.analyse("..."))
    rejects = []
    texts = ["", float("nan"), "Hello", Article("mine", FIRE, ["The owners promise to rebuild"])]
    hello, mine = newsmill.analyse(texts, on_reject=rejects.append)
    assert [reject.doc_id for reject in rejects] == ["0", "1"]
    assert hello.events == [] and "Hello" in hello.summary
    assert (mine.document.doc_id, mine.summary) == ("mine", fire.summary)


def test_a_bad_article_is_named_and_the_others_go_on(fire, tmp_path, capsys):
    rows = [{"id": "a", "body": FIRE}, {"id": "b", "body": "?"}, {"id": "c", "body": FLOOD}]
    table = tmp_path / "news.jsonl"
    table.write_text("".join(json.dumps(row) + "\n" for row in rows))
    flags = ["--json", "--article_column", "body", "--events", "2"]
    assert summarise.main([str(table), *flags, str(SAMPLE / "wildfire.story")]) == 1
    out, err = capsys.readouterr()
    records = {record["doc_id"]: record for record in map(json.loads, out.splitlines())}
    assert records.keys() == {"a", "c", "wildfire"} and "news.jsonl:2" in err and "1 of 4" in err
    assert records["a"]["summary"] == fire.summary
    assert [event["text"] for event in records["a"]["events"]] == [*map(str, fire.events[:2])]


def test_users_text_controls_neither_a_terminal_nor_a_notebook(fire, monkeypatch, capsys):
    text = "Police arrested <img src=x> and \x1b[31m a man on Monday."
    row = json.dumps({"id": "a\x1b[2J", "title": "\x1b]0;x\x07", "article": text})
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(row.encode())))
    assert summarise.main(["--format", "jsonl", "--no_clean"]) == 0
    out = capsys.readouterr().out
    assert out.startswith("# a\\x1b[2J") and "\x1b" not in out
    (analysis,) = newsmill.analyse("Police arrested <blink>a man</blink> on <Monday>.")
    assert not re.search("<(blink|Monday)", analysis._repr_html_())


def test_the_manuals_example_runs(fire, capsys):
    page = (ROOT / "docs/summarise.md").read_text(encoding="utf-8")
    exec(re.findall(r"```py\n(.*?)```", page, re.DOTALL)[0], {"texts": itertools.repeat(FIRE, 2)})
    assert capsys.readouterr().out.count(fire.events[0].text) >= 2


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert summarise.main([str(SAMPLE)]) == 1
    assert "pip install 'newsmill[train]'" in capsys.readouterr().err
    with pytest.raises(newsmill.NewsmillError, match="train"):
        newsmill.analyse(FIRE)
