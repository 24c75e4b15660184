import json
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from models.common.checkpoints import BEST, Checkpoint
from models.common.command import bundled_folder
from models.common.settings import updated
from models.common.summary_encoder import SummaryEncoder
from models.edusum.__main__ import main
from models.edusum.evaluation.rouge import score_summary
from models.edusum.inputs import article_example
from models.edusum.selection import prose
from models.edusum.selection.actions import FIRST_EDU, TRUNCATE, Rules
from models.edusum.selection.clauses import (
    ClauseSelector,
    Expectation,
    Forecast,
    word_example,
    word_keys,
)
from models.edusum.selection.needs import completed, needed_edus
from models.edusum.selection.offers import offers, reads_well
from models.edusum.selection.wording import better_wording
from models.edusum.settings import PointerSettings, PretrainedSettings
from models.edusum.summary import Length
from schemas import Document, Span
from transforms.api import annotate_text

# Parses are written out, as word/tag/label/head, so that no tagger's slip decides a test.
OPENING = (
    "Crews/NNS/nsubj/1 fought/VBD/ROOT/1 the/DT/det/4 warehouse/NN/compound/4 fire/NN/dobj/1 "
    "././punct/1"
)
FLED = "Bo/NNP/nsubj/{0} fled/VBD/{1} the/DT/det/{2} old/JJ/amod/{2} town/NN/dobj/{0}"


def parsed(*sentences):
    tokens, tags, deps, heads, starts, spans, text = [], [], [], [], [], [], ""
    for sentence in sentences:
        first = len(tokens)
        for word, tag, label, head in (item.split("/") for item in sentence.split()):
            text += " " * bool(text and word not in ",.:)?" and text[-1] != "(")
            starts.append(len(text))
            text += word
            for column, value in zip((tokens, tags, deps), (word, tag, label), strict=True):
                column.append(value)
            heads.append(first + int(head))
        spans.append(Span(first, len(tokens)))
    lemmas = [{"said": "say"}.get(token, token) for token in tokens]
    columns = [text, tokens, lemmas, starts, spans, spans, *[[]] * 6]
    return Document("a", "other", "test", None, *columns, tags=tags, deps=deps, heads=heads)


def offered(*sentences):
    return offers(prose.sentences(parsed(OPENING, *sentences), 999), 7)[1:]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "But/CC/cc/5 Ann/NNP/nsubj/5 ,/,/punct/1 48/CD/appos/1 ,/,/punct/1 sold/VBD/ROOT/5 "
            "the/DT/det/8 old/JJ/amod/8 farm/NN/dobj/5 after/IN/prep/5 floods/NNS/pobj/9 "
            "././punct/5",
            [
                "Ann, 48, sold the old farm after floods.",
                "Ann, 48, sold the old farm.",
                "Ann sold the old farm after floods.",
                "Ann sold the old farm.",
            ],
        ),
        (
            "Ann/NNP/nsubj/3 did/VBD/aux/3 not/RB/neg/3 sell/VB/ROOT/3 the/DT/det/5 farm/NN/dobj/3 "
            "after/IN/prep/3 floods/NNS/pobj/6 ././punct/3",
            ["Ann did not sell the farm after floods."],
        ),
        (
            "If/IN/mark/2 rain/NN/nsubj/2 falls/VBZ/advcl/6 ,/,/punct/6 Ann/NNP/nsubj/6 "
            "will/MD/aux/6 sell/VB/ROOT/6 the/DT/det/8 farm/NN/dobj/6 ././punct/6",
            ["If rain falls, Ann will sell the farm."],
        ),
        (
            FLED.format(1, "ccomp/7", 4)
            + " ,/,/punct/7 police/NNS/nsubj/7 said/VBD/ROOT/7 ././punct/7",
            ["Bo fled the old town, police said."],
        ),
        (
            "Ann/NNP/nsubj/1 stayed/VBD/ROOT/1 ,/,/punct/1 but/CC/cc/1 "
            + FLED.format(5, "conj/1", 8)
            + " ././punct/1",
            ["Ann stayed, but Bo fled the old town.", "Bo fled the old town."],
        ),
        (
            "Gone/VBN/dep/3 :/:/punct/3 " + FLED.format(3, "ROOT/3", 6) + " (/-LRB-/punct/6 "
            "pictured/VBN/acl/6 )/-RRB-/punct/6 ././punct/3",
            ["Bo fled the old town."],
        ),
        (
            "Bo/NNP/nsubj/1 sold/VBD/ROOT/1 Old/NNP/compound/4 Farm/NNP/compound/4 Inc./NNP/dobj/1 "
            "after/IN/prep/1 floods/NNS/pobj/5 ././punct/1",
            ["Bo sold Old Farm Inc. after floods.", "Bo sold Old Farm Inc."],
        ),
        (FLED.format(1, "ROOT/1", 4), []),
        (FLED.format(1, "ROOT/1", 4) + " ?/./punct/1", []),
        (FLED.format(1, "ROOT/1", 4).replace("Bo/NNP", "We/PRP") + " ././punct/1", []),
        (
            "Bo/NNP/nsubj/1 lifts/VBZ/ROOT/1 the/DT/det/3 cup/NN/dobj/1 after/IN/prep/1 "
            "victory/NN/pobj/4 ././punct/1",
            [],
        ),
        (
            "Ducks/NNS/nsubj/1 make/VBP/ROOT/1 a/DT/det/4 good/JJ/amod/4 profit/NN/dobj/1 "
            "././punct/1",
            ["Ducks make a good profit."],
        ),
        (
            "Bo/NNP/nsubj/1 saw/VBD/ROOT/1 the/DT/det/4 worst/JJS/amod/4 flood/NN/dobj/1 "
            "during/IN/prep/1 winter/NN/pobj/5 ././punct/1",
            ["Bo saw the worst flood during winter."],
        ),
        (
            FLED.format(1, "ROOT/1", 4) + " The/DT/det/6 police/NNS/nsubj/7 came/VBD/ccomp/1 "
            "././punct/1",
            [],
        ),
    ],
    ids=lambda value: None if isinstance(value, list) else value[:20],
)
def test_what_a_sentence_offers(sentence, expected):
    assert sorted(offer.text() for offer in offered(sentence)) == sorted(expected)


def test_a_summary_neither_opens_with_a_pronoun_nor_repeats_itself():
    fled = FLED.format(1, "ROOT/1", 4) + " ././punct/1"
    hid = "He/PRP/nsubj/1 hid/VBD/ROOT/1 a/DT/det/4 stolen/VBN/amod/4 van/NN/dobj/1 ././punct/1"
    bo, he, crews, again = offered(fled, hid, OPENING, fled)
    assert reads_well([bo, he, crews])
    assert not reads_well([he, crews]) and not reads_well([bo, again])
    crews, _, he = offered(OPENING, fled, hid)
    assert not reads_well([crews, he])


def test_a_certain_forecast_expects_the_true_rouge():
    document = parsed(OPENING, FLED.format(1, "ROOT/1", 4))
    example, reference = word_example(document, 99), "the crews fled the old mill"
    kinds = ["crews", "fought", "the", "warehouse", "fire", "bo", "fled", "old", "town"]
    words = torch.tensor([[reference.split().count(k) > n for n in range(5)] for k in kinds])
    never = torch.full([example["pair_kinds"].max() + 1], -99.0)
    forecast = Forecast(198.0 * words - 99, never, torch.tensor(6.0).log(), torch.empty(0))
    expectation = Expectation(forecast, example, [range(6), range(6, 11)])
    both = expectation.gains([])[0] + expectation.gains([0])[1]
    assert 100 * both == pytest.approx(score_summary([document.text], [reference])[0])


@pytest.fixture(scope="module")
def selector(t5):
    torch.manual_seed(0)
    return ClauseSelector(
        updated(PretrainedSettings(), {"clause_size": 16}), {}, SummaryEncoder(t5)
    )


def test_training_reaches_every_weight_and_finds_the_reference(selector, documents):
    def score():
        (summary,) = selector.eval().summarise(documents[:1], Length())
        return score_summary(summary.sentences, [line.text for line in documents[0].summary])[0]

    before, examples = score(), selector.recipe().make(documents[0])
    optimiser = torch.optim.Adam(selector.parameters(), 1e-2)
    for _ in range(60):
        optimiser.zero_grad()
        selector.losses(examples)["loss"].backward()
        optimiser.step()
    assert all(weight.grad.any() for weight in selector.parameters())
    assert score() > before


@given(st.integers(0, 19), st.none() | st.integers(1, 90), st.none() | st.integers(1, 3))
def test_any_summary_is_whole_sentences_of_the_length_asked_for(
    selector, documents, index, words, sentences
):
    document = documents[index]
    (summary,) = selector.eval().summarise([document], Length(words, sentences))
    assert summary.sentences and summary.groups == sorted(summary.groups)
    if words:
        assert len(summary.text.split()) <= words or len(summary.sentences) == 1
    if sentences:
        assert len(summary.sentences) == sentences or (words and len(summary.sentences) < sentences)
    for text, group in zip(summary.sentences, summary.groups, strict=True):
        assert re.fullmatch(r"\W*[A-Z0-9].*[.!]\W*", text) and text.count('"') % 2 == 0
        source = " ".join(document.span_text(document.edus[edu]) for edu in group)
        remaining = iter(re.findall(r"\w+", source.lower()))
        assert all(word in remaining for word in re.findall(r"\w+", text.lower()))


@pytest.mark.parametrize("text", ["Red", "\u706b\u707d", "He left. " * 700, "bo fled and hid"])
def test_any_text_gets_a_summary(selector, text):
    (summary,) = selector.eval().summarise([annotate_text(text)], Length())
    assert len(summary.sentences) == 1


def test_the_bundled_summariser_is_the_default_and_beats_lead_3(
    bundled_encoder, sample_output, tmp_path
):
    """A change to the network or its inputs needs new weights, though the old ones still load."""
    stored = Checkpoint.read(bundled_folder("edusum") / "clauses" / BEST)
    assert stored.state["finished"]
    assert stored.settings.items() >= ClauseSelector.own_settings(PretrainedSettings()).items()
    flags = ["--bundled", f"--shards={sample_output}", f"--run={tmp_path}", "--split=train"]
    assert main(["evaluate", *flags]) == 0
    (corpus,) = json.loads((tmp_path / "metrics.json").read_text())["corpora"].values()
    assert corpus["systems"]["Clauses"]["rouge1"] > corpus["systems"]["Lead-3"]["rouge1"]


def test_an_opening_names_its_subject_but_may_have_an_empty_it():
    app = "The/DT/det/1 app/NN/nsubj/2 won/VBD/ROOT/2 a/DT/det/4 prize/NN/dobj/2 ././punct/2"
    feared = (
        "It/PRP/nsubjpass/2 is/VBZ/auxpass/2 said/VBN/ROOT/2 "
        + FLED.format(4, "ccomp/2", 7)
        + " ././punct/2"
    )
    vague, named, empty = offered(app, app.replace("app/NN", "Times/NNP"), feared)
    assert not reads_well([vague]) and reads_well([named, empty]) and reads_well([empty])
    assert reads_well(offers(prose.sentences(parsed(app), 999), 7))


def test_speech_runs_from_a_spaced_mark_to_a_caption():
    fled = FLED.format(1, "ROOT/1", 4)
    speech = "'/``/punct/2 " + FLED.format(2, "ROOT/2", 5) + " ././punct/2"
    found = prose.sentences(parsed(speech, f"{fled} ././punct/1", fled, OPENING), 999)
    assert [sentence.in_speech for sentence in found] == [False, True, False, False]


def reported():
    """Police said | Bo fled the old town | after floods came."""
    document = parsed(
        "Police/NNS/nsubj/1 said/VBD/ROOT/1 " + FLED.format(3, "ccomp/1", 6) + " after/IN/mark/9 "
        "floods/NNS/nsubj/9 came/VBD/advcl/3 ././punct/1",
        OPENING,
    )
    return replace(document, edus=[Span(0, 2), Span(2, 7), Span(7, 11), Span(11, 17)])


def test_a_picked_edu_brings_its_speaker_and_closes_its_sentence():
    document = reported()
    example = article_example(document) | {"needs": needed_edus(document)}
    assert example["needs"] == [[0, 1], [0, 1], [0, 1, 2], [3]]
    assert completed(example, [[3], [1]]) == [[3], [0, 1]]
    assert needed_edus(replace(document, heads=None, deps=None)) == [[0], [1], [2], [3]]
    rules, free = Rules([example], PointerSettings()), []
    for action in (FIRST_EDU + 1, TRUNCATE):
        rules.take(np.array([action]))
        free.append(np.flatnonzero(rules.allowed()[0, FIRST_EDU:]).tolist())
    assert free == [[2, 3], [3]]


def test_a_fused_sentence_gives_way_if_it_drops_what_the_reference_is_expected_to_hold():
    example = word_example(reported(), 99)
    wanted = [key in word_keys("Bo fled town crews fire") for key in example["word_keys"]]
    words = torch.full((example["word_kinds"].max() + 1, 5), -20.0)
    words[example["word_kinds"][wanted], 0] = 20
    forecast = Forecast(words, torch.full([len(wanted)], -20.0), torch.tensor(2.0), words)
    sources = ["Bo fled the old town.", "Crews fought the warehouse fire."]
    fused = ["Bo fled town.", "Crews fought."]
    expectation = Expectation(forecast, example, [[0]])
    assert better_wording(example, expectation, fused, sources) == [fused[0], sources[1]]
