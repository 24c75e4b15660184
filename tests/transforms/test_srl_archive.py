import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import torch

from schemas.errors import NewsmillError
from tests import srl_fixture
from tests.srl_fixture import ENCODER, recording, saved, weights, write_archive
from transforms.annotation.allennlp.archive import SrlArchive
from transforms.annotation.allennlp.archive_files import check_archive
from transforms.annotation.tagger.roles import Argument

SENTENCES = recording()["sentences"]
BIAS = "tag_projection_layer.bias"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return SrlArchive(write_archive(tmp_path_factory.mktemp("srl")))


def config(tokenizer="unused", encoder=ENCODER, kind="srl_bert", **sections):
    model = {"type": kind, "bert_model": encoder}
    settings = {"dataset_reader": {"bert_model_name": str(tokenizer)}, "model": model, **sections}
    return {"config.json": json.dumps(settings).encode()}


def assert_matches_recording(archive):
    for sentence in SENTENCES:
        tags = archive.tags(sentence["words"], sentence["predicates"])
        assert [" ".join(frame) for frame in tags] == sentence["tags"]


def assert_refused(load, path, cause):
    with pytest.raises(NewsmillError, match=cause) as caught:
        load(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)


def test_tags_equal_the_real_predictors(archive):
    assert_matches_recording(archive)


def test_unpacked_folder_loads(tmp_path):
    with tarfile.open(write_archive(tmp_path)) as tar:
        for member in tar:
            target = tmp_path / "unpacked" / member.name
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(tar.extractfile(member).read())
    check_archive(tmp_path / "unpacked")
    assert_matches_recording(SrlArchive(tmp_path / "unpacked"))


def test_encoder_may_be_a_name(tmp_path):
    name = str(srl_fixture.write_tokenizer(tmp_path))
    assert_matches_recording(SrlArchive(write_archive(tmp_path, config(name, encoder=name))))


def test_validation_reader_is_preferred(tmp_path):
    reader = {"bert_model_name": str(srl_fixture.write_tokenizer(tmp_path))}
    changes = config(tmp_path, validation_dataset_reader=reader)
    assert_matches_recording(SrlArchive(write_archive(tmp_path, changes)))


def test_config_cannot_choose_the_attention_code(tmp_path):
    encoder = {**ENCODER, "attn_implementation": "no-such-kernel"}
    changes = config(srl_fixture.write_tokenizer(tmp_path), encoder)
    assert_matches_recording(SrlArchive(write_archive(tmp_path, changes)))


def test_members_are_read_in_memory(tmp_path, monkeypatch):
    changes = {"weights.th": None, "./weights.th": saved(weights()), "../stray": b"x"}
    path = write_archive(tmp_path / "inner", changes)
    monkeypatch.chdir(path.parent)
    before = set(tmp_path.rglob("*"))
    assert_matches_recording(SrlArchive(path))
    assert set(tmp_path.rglob("*")) == before


def test_arguments_drop_the_verb_and_mend_unopened_spans(archive, monkeypatch):
    tags = ["I-ARG0", "I-ARG0", "B-V", "I-ARG1", "O", "I-ARG1", "B-ARGM-TMP", "I-ARGM-TMP"]
    monkeypatch.setattr(archive, "tags", lambda words, predicates: [tags])
    spans = [("ARG0", 0, 2), ("ARG1", 3, 4), ("ARG1", 5, 6), ("ARGM-TMP", 6, 8)]
    assert archive.arguments(["a"] * 8, [2]) == [[Argument(*span) for span in spans]]


@pytest.mark.parametrize(("predicate", "start"), [(0, 0), (300, 237), (599, 474)])
def test_long_sentence_is_windowed_round_the_predicate(archive, predicate, start):
    words = ["the", "river", "was", "open", "to", "a"] * 100  # a piece each; 126 fit
    [window] = archive.tags(words[start : start + 126], [predicate - start])
    assert archive.tags(words, [predicate]) == [["O"] * start + window + ["O"] * (474 - start)]


def test_many_predicates_match_one_at_a_time(archive):
    words = [word for sentence in SENTENCES for word in sentence["words"]]
    predicates = range(0, len(words), 3)
    assert archive.tags(words, predicates) == [archive.tags(words, [i])[0] for i in predicates]


@pytest.mark.parametrize("words", [[" "], ["a", "", "b c", "\n"], ["x " * 300, "ran"]])
def test_odd_words_get_one_tag_each(archive, words):
    frames = archive.tags(words, range(len(words)))
    assert {len(tags) for tags in frames} == {len(words)}


def test_predicate_must_be_a_word(archive):
    assert archive.arguments([], []) == []
    with pytest.raises(IndexError):
        archive.tags(["ran"], [-1])


@pytest.mark.parametrize("load", [check_archive, SrlArchive])
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"weights.th": None}, "weights.th is missing"),
        ({"config.json": b"{"}, "not JSON"),
        ({"config.json": b"[]"}, "model.type is None"),
        (config(kind="coref"), "model.type is 'coref'"),
        (config(encoder=3), "bert_model is 3"),
        (config(tokenizer=""), "bert_model_name"),
        ({"vocabulary/labels.txt": b"O\nNOUN\n"}, "'NOUN', which is not a BIO label"),
        ({"vocabulary/labels.txt": b"\xff"}, "not UTF-8"),
    ],
)
def test_bad_members_are_refused(tmp_path, load, changes, cause):
    assert_refused(load, write_archive(tmp_path, changes), cause)


def test_missing_and_damaged_files_are_refused(tmp_path):
    assert_refused(check_archive, tmp_path / "absent", "No such file")
    assert_refused(check_archive, tmp_path, "config.json is missing")
    path = write_archive(tmp_path)
    data = path.read_bytes()
    flipped = data[:50_000] + bytes([data[50_000] ^ 1]) + data[50_001:]
    for damaged in (b"", b"plain text", data[:50_000], flipped):
        path.write_bytes(damaged)
        assert_refused(check_archive, path, "not an intact")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda state: saved({k: v for k, v in state.items() if k != BIAS}), f"lacks {BIAS}"),
        (lambda state: saved({**state, "crf": torch.zeros(1)}), "has crf"),
        (lambda state: saved({**state, BIAS: torch.zeros(3)}), r"has shape \[3\]"),
        (lambda state: saved([1]), "not a dictionary"),
        (lambda state: saved(state)[:1000], "damaged"),
    ],
)
def test_wrong_weights_are_refused(tmp_path, edit, cause):
    assert_refused(SrlArchive, write_archive(tmp_path, {"weights.th": edit(weights())}), cause)


def test_pickle_that_would_run_code_is_refused(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = write_archive(tmp_path, {"weights.th": saved({BIAS: MakesFolder()})})
    assert_refused(SrlArchive, path, "could run code")
    assert not (tmp_path / "ran").exists()


def test_bad_encoder_and_tokenizer_are_refused(tmp_path):
    path = write_archive(tmp_path, config(encoder={**ENCODER, "num_attention_heads": 5}))
    assert_refused(SrlArchive, path, "no BERT config")
    path = write_archive(tmp_path, config(tokenizer=tmp_path))
    assert_refused(SrlArchive, path, "needs vocab.txt")
    (tmp_path / "vocab.txt").write_text("a\n")
    assert_refused(SrlArchive, path, r"lacks \[CLS\]")
    (tmp_path / "vocab.txt").write_text("a\n" * 1000)
    assert_refused(SrlArchive, path, "has 1000 pieces")


def test_checking_needs_no_torch():
    module = "transforms.annotation.allennlp.archive_files"
    code = f"import sys, {module}; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
