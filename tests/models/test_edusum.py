import json
from dataclasses import replace

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from models.edusum.__main__ import main
from tests.shard_files import without_summary, write_dataset

QUICK = [f"--{stage}_max_steps=2" for stage in ("select", "fuse", "rl")]
QUICK += ["--embedding_size=8", "--fuse_max_output=6", "--rollouts=1"]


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

    bare, found = write_dataset(tmp_path / "bare", list(map(without_summary, documents))), []
    for source in (shards, bare):
        assert run("predict", source, folder) == 0
        found.append((folder / "predictions.jsonl").read_text())
    assert found[0] == found[1]
    for document, record in zip(documents, map(json.loads, found[0].splitlines()), strict=True):
        assert record["system"] == "rl" and record["sentences"]
        assert record["sentences"] == sorted(record["sentences"], key=lambda s: s["edus"])
        for sentence in record["sentences"]:
            edus = [document.edus[edu] for edu in sentence["edus"]]
            assert sentence["sources"] == list(map(document.span_text, edus))
    assert run("predict", shards, folder, "--system", "rl-events") == 1
    assert "It has selector, selector+fusion, rl." in capsys.readouterr().err

    assert run("train", shards, folder, *flags, "--stage=fuse", "--seed=1", "--overwrite") == 0
    assert run("train", shards, folder, *flags, "--stage=rl") == 1
    assert "the fusion model changed" in capsys.readouterr().err


def test_one_command_gives_both_tables(sample_output, tmp_path, capsys):
    assert run("tables", sample_output, tmp_path, *QUICK, "--encoder=none", "--beam=1") == 0
    first, second, differences = capsys.readouterr().out.split("test documents")[1:]
    assert all(f"| EDUSum {name} " in first for name in ("sel+RL", "+ events", "sel+RL + events"))
    assert all(f"| EDUSum {name} " in second for name in ("SameSent", "group-1", "group-3"))
    assert "| EDUSum + events, over EDUSum " in differences
    assert run("predict", sample_output, tmp_path, "--system=rl-group_1", "--limit=2") == 0
    records = list(map(json.loads, (tmp_path / "predictions.jsonl").read_text().splitlines()))
    assert len(records) == 2
    assert {len(sentence["edus"]) for r in records for sentence in r["sentences"]} == {1}
