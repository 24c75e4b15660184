import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from models.common.checkpoints import Checkpoint, trainable
from models.common.command import bundled_folder
from models.common.settings import flatten, updated
from models.salience import heads
from models.salience.__main__ import main
from models.salience.evaluation.metrics import METRICS
from models.salience.settings import PAPER, CeeSettings, SalienceSettings
from models.salience.systems import build, encoders, score
from models.salience.training import batch_losses
from schemas.feature_means import SCALAR_FEATURES
from tests.jobs import ROOT
from tests.shard_files import without_summary, write_dataset
from transforms.api import annotate_text
from transforms.labelling.labels import label_document
from transforms.labelling.settings import LabelSettings

SYSTEMS = {head: CeeSettings(head=head, embedding_size=8) for head in ("base", "iea", "dmn", "kce")}
SYSTEMS["paper"] = replace(PAPER, layers=2, window=32, trigger_size=8)
SYSTEMS["small"] = SalienceSettings()
SYSTEMS["small bare"] = SalienceSettings(head="dmn", features=())
SYSTEMS["small kce"] = SalienceSettings(head="kce", embedding_size=8)


@pytest.fixture(scope="module")
def detector(encoder, t5):
    def make(settings):
        name = encoder if isinstance(settings, CeeSettings) else t5
        return build(updated(settings, {"encoder": name, "graph_size": 8}), shared, "cpu")

    shared = encoders("cpu", None)
    return make


def logits(model, *batch):
    return [found for _, found in score(model, [list(map(model.example, batch))])]


def run(command, shards, folder, *flags):
    return main([command, "--shards", str(shards), "--run", str(folder), *map(str, flags)])


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_document_scores_the_same_alone_and_in_a_batch(name, detector, documents):
    model, lone_event = detector(SYSTEMS[name]), annotate_text("They fled.")
    batch = [documents[0], lone_event, *documents[1:4]]
    for document, together in zip(batch, logits(model, *batch), strict=True):
        assert together == pytest.approx(logits(model, document)[0], rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_weight_gets_a_gradient_and_the_loss_falls(name, detector, documents):
    model = detector(updated(SYSTEMS[name], {"balance": False}))
    long_trigger = annotate_text("Men gunned down a guard and fled.", ["Men flee"])
    examples, weights = list(map(model.example, [long_trigger, *documents[:4]])), trainable(model)
    optimiser, losses = torch.optim.Adam(weights.values(), 1e-3), []
    for _ in range(6):  # Out of training mode, the word graph's logits count too.
        optimiser.zero_grad()
        losses.append(batch_losses(model, examples)["loss"])
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0]
    assert [n for n, w in weights.items() if w.grad is None or not w.grad.any()] == []
    assert any(n.startswith("encoder.") for n in weights) == (name == "paper")


def test_attention_is_equation_4():
    head, events = heads.AttentionHead(5, PAPER), torch.randn(4, 5)
    votes = head.key(events) @ head.query(events).T
    found = head(events, torch.tensor([4]), torch.arange(4))
    assert torch.allclose(found, votes.sum(1) - votes.diag(), atol=1e-4)


def test_the_memory_head_is_the_same_in_chunks_and_for_some_events(monkeypatch):
    head, counts = heads.MemoryHead(5, CeeSettings()), torch.tensor([9, 1, 4])
    events = torch.randn(14, 5, requires_grad=True)
    whole = head(events, counts, torch.arange(14))[2:]
    monkeypatch.setattr(heads, "_DMN_VALUES", 1)
    parts = head(events, counts, torch.arange(2, 14))
    assert torch.allclose(whole, parts, atol=1e-6)
    assert torch.allclose(
        *(torch.autograd.grad(x.sum(), events)[0] for x in (whole, parts)), 0, 1e-5
    )


@pytest.mark.parametrize("feature", ["frame", *SCALAR_FEATURES])
@pytest.mark.parametrize("kind", [CeeSettings, SalienceSettings])
def test_a_feature_counts_only_when_it_is_switched_on(kind, feature, detector, documents):
    value = {"frame": "Killing", "named_argument": True}.get(feature, 7)
    events = [replace(event, **{feature: value}) for event in documents[0].events]
    changed = replace(documents[0], events=events)
    others = tuple(name for name in CeeSettings().features if name != feature)
    for features, same in (((feature,), False), (others, True)):
        model = detector(kind(features=features))
        assert np.array_equal(logits(model, documents[0]), logits(model, changed)) == same


def test_the_detector_never_reads_the_summary(detector, documents):
    model, document = detector(SalienceSettings()), documents[0]
    assert np.array_equal(logits(model, document), logits(model, without_summary(document)))


def test_the_detector_learns_which_mentions_a_summary_quotes(detector):
    document = annotate_text("Police fled. Men fled home.", ["They fled home"])
    example = detector(SalienceSettings()).example(document)
    assert np.flatnonzero(example["phrase_labels"]).tolist() == [4, 5]


def test_the_word_graph_never_reads_the_summary_and_has_its_share(detector, documents):
    model, document = detector(CeeSettings()), documents[0]
    assert np.array_equal(logits(model, document), logits(model, without_summary(document)))
    example = model.example(document)
    guesses, own = model.graph([example])
    assert np.array_equal(example["word_labels"][own], example["salient"])
    (alone,) = logits(detector(CeeSettings(features=PAPER.features)), document)
    expected = 0.3 * alone + 0.7 * guesses[own].detach().numpy()
    assert logits(model, document)[0] == pytest.approx(expected, abs=1e-5)


def test_the_word_graph_learns_the_shards_own_labels(detector):
    document = annotate_text("Police investigated it.", ["The investigation goes on"])
    example = detector(CeeSettings()).example(
        label_document(document, LabelSettings(salient_by="stem"))
    )
    assert example["word_labels"].tolist() == [False, True, False, False]


def test_a_text_of_many_windows_is_read_to_its_end(detector):
    model = detector(CeeSettings(window=8))
    start = "The [SEP] mill burned. " * 40
    ends = [logits(model, annotate_text(f"{start}{who} fled."))[0][-1] for who in ("Men", "Rats")]
    assert ends[0] != ends[1]


def test_train_evaluate_and_predict(documents, t5, tmp_path, capsys):
    blank = replace(annotate_text("Red apples.", ["Fruit"], doc_id="blank"), split="test")
    shards, folder = write_dataset(tmp_path / "shards", [*documents, blank]), tmp_path / "run"
    assert run("train", shards, folder, "--encoder", t5, "--max_steps", 30) == 0
    assert run("evaluate", shards, folder, "--split", "train") == 0
    fitted = json.loads((folder / "metrics.json").read_text())["unique"]
    assert fitted["CEE-IEA+WG"]["NR@5"] > fitted["FREQUENCY"]["NR@5"]
    assert run("evaluate", shards, folder, "--unique_by", "surface") == 0
    assert "3 test documents; 1 with no salient event" in capsys.readouterr().out
    assert run("evaluate", shards, folder, "--split", "validation") == 0
    for name, split in (("metrics", "test"), ("metrics-validation", "validation")):
        assert json.loads((folder / f"{name}.json").read_text())["split"] == split

    bare = write_dataset(tmp_path / "bare", list(map(without_summary, [*documents, blank])))
    found = []
    for source in (shards, bare):
        assert run("predict", source, folder) == 0
        found.append(list(map(json.loads, (folder / "predictions.jsonl").read_text().splitlines())))
    for document, labelled, unlabelled in zip([*documents, blank], *found, strict=True):
        assert [event | {"salient": None} for event in labelled["events"]] == unlabelled["events"]
        scores = [event["score"] for event in labelled["events"]]
        assert scores == sorted(scores, reverse=True) and len(scores) == len(document.events)
        for event in labelled["events"]:
            subject = document.events[event["index"]].subject
            assert event["subject"] == (subject and document.span_text(subject))


def test_the_bundled_detector_is_the_default_and_scores_as_it_did(bundled_encoder, tmp_path):
    """A change to the network or its inputs needs new weights, though the old ones still load."""
    stored = Checkpoint.read(bundled_folder("salience") / "best.safetensors")
    assert stored.settings == flatten(SalienceSettings()) and stored.state["finished"]
    format_1 = ROOT / "tests/data/release_0_2_0/dataset"
    assert run("predict", format_1, tmp_path, "--bundled") == 0
    lines = (tmp_path / "predictions.jsonl").read_text().splitlines()
    events = [event for line in lines for event in json.loads(line)["events"]]
    salient, others = ([e["score"] for e in events if e["salient"] is own] for own in (True, False))
    found = [np.mean(salient), np.mean(others), max(salient)]
    assert found == pytest.approx([0.328, 0.263, 0.562], abs=0.015)


def test_a_frozen_encoder_that_has_changed_is_refused(sample_output, encoder, tmp_path, capsys):
    copy = shutil.copytree(encoder, tmp_path / "encoder")
    flags = ["--encoder", copy, "--graph_size", 4, "--max_steps", 1]
    assert run("train", sample_output, tmp_path, *flags) == 0
    BertModel(BertConfig.from_pretrained(copy)).save_pretrained(copy)
    assert run("predict", sample_output, tmp_path) == 1
    assert f"{copy} has changed" in capsys.readouterr().err


def test_one_command_gives_every_table(sample_output, t5, tmp_path, capsys):
    flags = ["--encoder", t5, "--embedding_size", 8, "--max_steps", 1]
    assert run("tables", sample_output, tmp_path, *flags) == 0
    assert capsys.readouterr().out == (tmp_path / "tables.md").read_text()
    found = json.loads((tmp_path / "tables.json").read_text())
    heads = [f"CEE-{head}(-GF)" for head in ("BASE", "DMN", "IEA")]
    assert list(found["systems"]) == [
        "LOCATION",
        "FREQUENCY",
        "KCE",
        *heads,
        "CEE-IEA",
        "CEE-IEA+WG",
    ]
    for folder, table, row in (("iea-f-sl-tf", "ablation", "+(SL,TF)"), ("kce", "systems", "KCE")):
        cache = ["--cache", tmp_path / "cache"]
        assert run("evaluate", sample_output, tmp_path / folder, *cache) == 0
        *_, alone = json.loads((tmp_path / folder / "metrics.json").read_text())["unique"].values()
        assert [found[table][row][m] for m in METRICS] == [alone[m] for m in METRICS]
    stored = Checkpoint.read(tmp_path / "iea-f-sl-tf/best.safetensors").settings
    assert stored["features"] == ["frame", "sentence_location", "trigger_frequency"]
    assert found["ablation"]["+(PS)"]["against"] == "+(SL,TF)"
    assert len(list(tmp_path.glob("*/best.safetensors"))) == 9
