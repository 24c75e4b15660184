import json
from dataclasses import replace

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from models.common.checkpoints import BEST, Checkpoint
from models.edusum.__main__ import main
from models.edusum.evaluation.baselines import equal_lead
from models.edusum.evaluation.predictions import Predictions
from models.edusum.evaluation.rouge import stems
from tests.jobs import ROOT
from tests.shard_files import without_summary, write_dataset

QUICK = ["--max_steps=2", "--embedding_size=8", "--fuse_max_output=6", "--rollouts=1"]


def run(command, shards, folder, *flags):
    return main([command, "--shards", str(shards), "--run", str(folder), *map(str, flags)])


def test_train_by_stages_evaluate_and_predict(documents, encoder, tmp_path, capsys):
    documents = [*documents[:-1], replace(documents[-1], corpus="other")]
    shards, folder = write_dataset(tmp_path / "shards", documents), tmp_path / "run"
    flags = [*QUICK, "--encoder", encoder]
    assert run("train", shards, folder, *flags, "--stage", "rl") == 1
    assert "selector/best.safetensors. Run `train` first" in capsys.readouterr().err
    assert run("train", shards, folder, *flags, "--stage", "fuse") == 0
    fusion = (folder / "fusion/best.safetensors").read_bytes()
    assert run("train", shards, folder, *flags) == 0
    assert (folder / "fusion/best.safetensors").read_bytes() == fusion

    assert run("evaluate", shards, folder) == 0
    corpora = json.loads((folder / "metrics.json").read_text())["corpora"]
    assert [corpus["documents"] for corpus in corpora.values()] == [2, 1, 3]
    systems, scorer = corpora["all"]["systems"], RougeScorer(["rougeLsum"], use_stemmer=True)
    assert list(systems) == [
        "Lead-3",
        "Lead within the budget",
        "Pretrained sel",
        "Pretrained sel+fusion",
        "EDUSum",
        "Oracle",
    ]
    lead = [
        scorer.score(
            "\n".join(sentence.text for sentence in document.summary),
            "\n".join(map(document.span_text, document.sentences[:3])),
        )["rougeLsum"].fmeasure
        for document in documents[-3:]
    ]
    assert systems["Lead-3"]["rougeLsum"] == pytest.approx(100 * np.mean(lead))

    tested = (folder / "metrics.json").read_text()
    assert run("evaluate", shards, folder, "--split=validation", "--beam=1") == 0
    assert (folder / "metrics.json").read_text() == tested
    (scores,) = json.loads((folder / "metrics-validation.json").read_text())["corpora"].values()
    scores = {label: row["rouge1"] for label, row in scores["systems"].items()}
    assert scores["EDUSum"] >= scores["Pretrained sel+fusion"]

    bare, found = write_dataset(tmp_path / "bare", list(map(without_summary, documents))), []
    for source in (shards, bare):
        assert run("predict", source, folder) == 0
        found.append((folder / "predictions.jsonl").read_text())
    assert found[0] == found[1]
    best = "rl" if scores["EDUSum"] >= scores["Pretrained sel"] else "selector"
    assert json.loads(found[0].splitlines()[0])["system"] == best
    for document, record in zip(documents, map(json.loads, found[0].splitlines()), strict=True):
        assert record["sentences"]
        assert record["sentences"] == sorted(record["sentences"], key=lambda s: s["edus"])
        for sentence in record["sentences"]:
            edus = [document.edus[edu] for edu in sentence["edus"]]
            assert sentence["sources"] == list(map(document.span_text, edus))
    assert run("predict", shards, folder, "--system", "rl-events") == 1
    assert "It has selector, selector+fusion, rl." in capsys.readouterr().err

    assert run("train", shards, folder, *flags, "--stage=select", "--budget=2") == 0
    assert run("train", shards, folder, *flags, "--stage=fuse", "--seed=1", "--overwrite") == 0
    assert run("train", shards, folder, *flags, "--stage=rl") == 1
    assert "the fusion model changed" in capsys.readouterr().err
    for command in ("evaluate", "predict"):
        assert run(command, shards, folder, "--system=rl") == 1
        assert "The fusion model changed after" in capsys.readouterr().err


def test_rl_keeps_its_start_if_no_step_beats_it(sample_output, tmp_path, monkeypatch):
    falling = iter([{"rouge1": 30.0}, {"rouge1": 30.0}, {"rouge1": 20.0}])
    monkeypatch.setattr("models.edusum.stages.validation_scores", lambda *_: next(falling))
    assert run("train", sample_output, tmp_path, *QUICK, "--encoder=none", "--fusion=false") == 0
    start, kept = (Checkpoint.read(tmp_path / name / BEST) for name in ("selector", "rl-no_fusion"))
    assert (kept.state["step"], kept.state["best_step"]) == (2, 0)
    tuned = kept.tensors()
    assert all(tuned[f"selector.{name}"].equal(w) for name, w in start.tensors().items())


def records(folder):
    return list(map(json.loads, (folder / "predictions.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("preset", ["small", "large"])
def test_a_pretrained_preset_trains_every_system(preset, t5, bart, sample_output, tmp_path, capsys):
    models = ["--encoder", t5] if preset == "small" else ["--encoder", bart, "--fuse_model", t5]
    flags = [f"--preset={preset}", *models, "--max_steps=1", "--rl_batch_size=1", "--rollouts=2"]
    assert run("train", sample_output, tmp_path, *flags, "--max_groups=2", "--validate_on=1") == 0
    assert run("evaluate", sample_output, tmp_path, "--limit=1") == 0
    printed = capsys.readouterr().out
    assert all(
        f"| {name}, over Lead of equal" in printed for name in ("Clauses", "EDUSum + events")
    )
    assert run("predict", sample_output, tmp_path, "--sentences=2") == 0
    assert {(r["system"], len(r["sentences"])) for r in records(tmp_path)} == {("clauses", 2)}
    assert run("predict", sample_output, tmp_path, "--system=rl", "--limit=1") == 0
    assert records(tmp_path)[0]["system"] == "rl-events"
    assert run("predict", sample_output, tmp_path, "--system=rl", "--words=9") == 1
    assert "are for --system clauses" in capsys.readouterr().err


def test_format_1_shards_are_told_what_they_lack(t5, tmp_path, capsys, caplog):
    shards, flags = ROOT / "tests/data/release_0_2_0/dataset", ["--encoder", t5, "--max_steps=1"]
    assert run("train", shards, tmp_path, *flags, "--selector=clauses") == 0
    assert "lacks the columns tags, deps and heads" in caplog.text
    assert run("predict", shards, tmp_path) == 1
    assert "lacks the columns tags, deps and heads" in capsys.readouterr().err
    assert run("train", shards, tmp_path, *flags, "--stage=select") == 0
    assert run("predict", shards, tmp_path, "--limit=1") == 0
    assert records(tmp_path)[0]["system"] == "selector-events"


def test_anyones_summaries_are_scored_and_their_ids_checked(
    documents, sample_output, tmp_path, capsys
):
    first, second, third = (document for document in documents if document.split == "test")
    lines = [{"doc_id": d.doc_id, "summary": [s.text for s in d.summary]} for d in (first, second)]
    right, empty = tmp_path / "right.jsonl", tmp_path / "empty.jsonl"
    text = "\r\n".join(map(json.dumps, [*lines, {"doc_id": 7, "summary": "A."}]))
    right.write_text(text, encoding="utf-8-sig")
    ids = [document.doc_id for document in (first, second, third)]
    empty.write_text("\n".join(json.dumps({"doc_id": i, "summary": ""}) for i in ids))
    assert run("evaluate", sample_output, tmp_path, "--predictions", empty, right) == 0
    assert f"missing ids: 1 ({third.doc_id}); unknown in test: 1 (7)" in capsys.readouterr().out
    (found,) = json.loads((tmp_path / "metrics-predictions.json").read_text())["corpora"].values()
    best, worst = (found["systems"][str(path)] for path in (right, empty))
    assert found["documents"] == 2 and (best["rougeLsum"], worst["rouge1"]) == (100, 0)
    assert best["salient_events"]["covered"] == best["salient_events"]["of"] > 0
    assert worst["salient_events"]["covered"] == 0
    assert list(best["against"]) == ["Lead-3", "Lead of equal length", str(empty)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "f.jsonl:1 is not a line of JSON"),
        ("[1]", "f.jsonl:1 has no doc_id"),
        ('{"doc_id": "a", "summary": [1]}', "f.jsonl:1 has no summary"),
        ('{"doc_id": "a", "summary": ""}\n' * 2, "f.jsonl:2 is a second summary of a"),
        ('{"doc_id": "a", "summary": ""}', "No test document"),
    ],
)
def test_a_bad_file_of_summaries_is_named(text, message, sample_output, tmp_path, capsys):
    (path := tmp_path / "f.jsonl").write_text(text)
    assert run("evaluate", sample_output, tmp_path, "--predictions", path) == 1
    assert message in capsys.readouterr().err


def test_prose_is_split_into_sentences_for_rouge_lsum(tmp_path):
    texts = ['Mr. J. Bo met U.S. Gen. Di. "He left." It cost 2.5m', "a b . c d .", "A. B\nC"]
    lines = (json.dumps({"doc_id": i, "summary": text}) for i, text in enumerate(texts))
    (path := tmp_path / "f.jsonl").write_text("\n".join(lines))
    assert list(Predictions(str(path)).summaries.values()) == [
        ["Mr. J. Bo met U.S. Gen. Di.", '"He left."', "It cost 2.5m"],
        ["a b .", "c d ."],
        ["A. B", "C"],
    ]


def test_the_lead_of_equal_length_has_as_many_words(documents):
    found = stems(" ".join(equal_lead(documents[0], 31)))
    assert found == stems(documents[0].text)[:31]


def test_one_command_gives_both_tables(sample_output, tmp_path, capsys):
    assert run("tables", sample_output, tmp_path, *QUICK, "--encoder=none", "--beam=1") == 0
    first, second, differences = capsys.readouterr().out.split("test documents")[1:]
    assert all(f"| EDUSum {name} " in first for name in ("sel+RL", "+ events", "sel+RL + events"))
    assert all(f"| EDUSum {name} " in second for name in ("SameSent", "group-1", "group-3"))
    assert "| EDUSum + events, over EDUSum " in differences
    assert run("predict", sample_output, tmp_path, "--system=rl-group_1", "--limit=2") == 0
    assert len(found := records(tmp_path)) == 2
    assert {len(sentence["edus"]) for r in found for sentence in r["sentences"]} == {1}
