import itertools
import random
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from models.common.settings import updated
from models.edusum.evaluation.rouge import METRICS, rouge_l, rouge_n, score_summary, stems
from models.edusum.fusion.adapters import AdaptedFusion
from models.edusum.fusion.beam import decode, least_repetitive
from models.edusum.fusion.pointer_generator import PointerGenerator
from models.edusum.fusion.support import supports
from models.edusum.inputs import fusion_pairs
from models.edusum.sentences import detokenised, joined
from models.edusum.settings import PretrainedSettings, ScratchSettings
from models.edusum.vocabulary import START, Vocabulary
from schemas import OracleGroup, SummarySentence

VOCABULARY = Vocabulary(["the", "says", ",", ".", "police", "U.S.", "'s", "-", '"', "of"], [])
GROUPS = [[["The", " Ann", " Bo"], [" says", " Cy", " Di", " Cy"]], [["Ed"]], [[" a"] * 9]]


def fusion(**changes):
    torch.manual_seed(0)
    return PointerGenerator(
        updated(ScratchSettings(), {"fuse_size": 32, **changes}), VOCABULARY
    ).eval()


def test_fusion_learns_to_copy_words_that_it_has_never_seen():
    def pair():
        names = [f"n{number}" for number in shuffler.sample(range(10**6), 5)]
        edus = [["the", names[0]], names[1:]]
        return {"edus": edus, "target": [*names[1:], "says", names[0]]}

    model, shuffler = fusion(), random.Random(0)
    optimiser = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(50):
        optimiser.zero_grad()
        model.losses([pair() for _ in range(4)])["loss"].backward()
        optimiser.step()
    assert all(weight.grad.any() for weight in model.parameters())
    for beam in (1, 3):
        (hypotheses,) = decode(model, [[["the", "ann"], ["bo", "cy", "di", "ed"]]], beam)
        assert hypotheses[0] == ["bo", "cy", "di", "ed", "says", "ann"]


def test_generating_and_copying_sum_to_one():
    model = fusion()
    source, state = model.encode(GROUPS)
    generated, copied, _ = model(source, torch.full((3, 2), START), state)
    assert torch.allclose(generated.sum(2) + copied.sum(2), torch.ones(3, 2))


@pytest.mark.parametrize(
    ("beam", "words", "limit"), [(1, 99, 9), (4, 99, 9), (30, 1, 9), (2, 9, 1)]
)
def test_decoding_ends_never_repeats_and_ignores_its_batch(beam, words, limit):
    model = fusion(fuse_words=words, fuse_max_output=limit)
    for group, hypotheses in zip(GROUPS, decode(model, GROUPS, beam), strict=True):
        assert hypotheses[0] == decode(model, [group], beam)[0][0]
        assert len(set(map(tuple, hypotheses))) == len(hypotheses) <= beam
        for sentence in hypotheses:
            bigrams = list(itertools.pairwise(sentence))
            assert len(set(bigrams)) == len(bigrams) and all(a != b for a, b in bigrams)
            assert 1 <= len(sentence) <= limit and all(sentence)


def test_a_wide_beam_offers_a_stub_only_if_there_is_no_sentence():
    model = fusion(fuse_words=1)
    many, few = decode(model, [[["ann", "bo"]], [["the"]]], 30)
    assert min(map(len, many)) == 3 and few == [["the"]]


def test_reranking_avoids_what_earlier_sentences_said():
    hypotheses = [[list("abc")], [list("bcd"), list("xcd"), list("yz")]]
    assert least_repetitive(hypotheses) == [list("abc"), list("xcd")]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("u.s. police says the iphone", "U.S. police says the iPhone."),
        ("mcdonald 's long - lost iphone did n't", "McDonald's long-lost iPhone didn't."),
        ('police says " lost " , mcdonald says', 'Police says "lost", McDonald says.'),
        ('iphone " lost ,', "iPhone lost."),
        (", the $ 5 iphone ( lost", "The $5 iPhone lost."),
    ],
)
def test_fused_words_get_their_case_and_spacing_back(words, expected):
    group = [
        ["The", " iPhone", " did", "n't"],
        [" McDonald", " long", "-", "lost", " $", "5", " ("],
    ]
    assert detokenised(words.split(), group, VOCABULARY) == expected


def test_edus_are_joined_as_one_sentence():
    assert joined([[" but", ' "', "men", " fled"], [",", " he", " said", ","]]) == (
        "But men fled, he said."
    )


def test_the_recall_filter_judges_only_the_picks_that_are_kept(documents):
    first, second = (documents[0].span_text(edu) for edu in documents[0].edus[:2])
    summary = [SummarySentence(f"{first} {second}", [], [])]
    document = replace(
        documents[0], summary=summary, oracle_groups=[OracleGroup([0, 1], [5, 2], 1)]
    )
    assert [len(pair["edus"]) for pair in fusion_pairs(1, min_gain=2).make(document)] == [2]
    assert fusion_pairs(1, min_gain=3).make(document) == []


@pytest.mark.parametrize(
    ("fused", "supported"),
    [
        ("Police say Ann did not pay Bo 2.5 million if he left.", True),
        ("Police said Ann did not pay Bo if he left.", True),
        ("Police said Ann did pay Bo if he left.", False),
        ("Police said Ann did not pay Bo.", False),
        ("Ann did not pay Bo if he left.", False),
        ("Police said Bo did not pay Ann if he left.", False),
        ("Police said Ann did not pay Bo 5 million if he left.", False),
        ("Police said Ann did not bribe Bo if he left.", False),
        ("", False),
    ],
)
def test_a_fused_sentence_may_only_leave_out_what_does_not_bind(fused, supported):
    source = "Police said on Monday that Ann did not pay Bo 2.5 million if he left."
    assert supports(source, fused) == supported


@pytest.mark.parametrize("name", ["t5", "bart"])
def test_adapters_learn_and_an_unsupported_sentence_gives_way(name, request):
    torch.manual_seed(0)
    model = AdaptedFusion(updated(PretrainedSettings(), {"encoder": request.getfixturevalue(name)}))
    group = [["The", " dam", " burst"], [" on", " Monday", ","]]
    pairs, learned = [{"edus": group, "text": "Dam bursts"}], list(model.adapters.parameters())
    assert learned == [weight for weight in model.parameters() if weight.requires_grad]
    optimiser, losses = torch.optim.Adam(learned, 0.05), []
    for _ in range(5):
        optimiser.zero_grad()
        losses.append(model.losses(pairs)["loss"])
        losses[-1].backward()
        optimiser.step()
    adapted = model.losses(pairs)["loss"].item()
    assert adapted < losses[0].item()
    model.freeze()
    assert model.losses(pairs)["loss"].item() == pytest.approx(adapted, abs=0.05)
    assert model.write([[group], []], 2) == [["The dam burst on Monday."], []]
    model._fused = lambda texts, beam: ["A dam burst on Monday."]
    assert model.write([[group]], None) == [["A dam burst on Monday."]]
    model._fused = None  # A group is fused once.
    assert model.write([[group]], None) == [["A dam burst on Monday."]]


sentences = st.lists(
    st.lists(st.sampled_from(["Fires", "fired", "the", "U.S.", "café", "2-1", ","])).map(" ".join),
    max_size=4,
)


@given(sentences, sentences)
def test_scores_and_rewards_equal_rouge_score(summary, reference):
    scorer = RougeScorer([*METRICS, "rougeL"], use_stemmer=True)
    found = scorer.score("\n".join(reference), "\n".join(summary))
    assert score_summary(summary, reference) == pytest.approx(
        [100 * found[m].fmeasure for m in METRICS]
    )
    ours, theirs = stems(" ".join(summary)), stems(" ".join(reference))
    assert rouge_n(ours, theirs) == pytest.approx(found["rouge1"].fmeasure)
    assert rouge_l(ours, theirs) == pytest.approx(found["rougeL"].fmeasure)


def test_a_fused_sentence_keeps_the_space_before_a_quotation():
    model, text = AdaptedFusion(PretrainedSettings()), "It is a 'messy' way."
    rows = model._tokenizer([f"<pad>{text}"], return_tensors="pt")["input_ids"]
    model.base.generate = lambda **_: rows
    assert model.write([[[[text]]]], None) == [[text]]
    assert model._fused([text], 1) == [text]
