import itertools
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.tokenizers import DefaultTokenizer

from schemas import OracleGroup
from tests.jobs import STORIES
from transforms.labelling.oracles import (
    MAX_GROUP_EDUS,
    MAX_ORACLE_SENTENCES,
    edu_oracle,
    pair_oracle,
    sentence_oracle,
)
from transforms.labelling.rouge import rouge_tokens

units = st.lists(st.lists(st.sampled_from("abcdef"), max_size=6), max_size=7)


def lcs(first, second):
    table = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]
    for (i, a), (j, b) in itertools.product(enumerate(first), enumerate(second)):
        table[i + 1][j + 1] = table[i][j] + 1 if a == b else max(table[i][j + 1], table[i + 1][j])
    return table[-1][-1]


def naive_edu_oracle(edus, summary, min_gain):
    used, groups = set(), []
    for sentence in summary:
        gains = {}
        while free := [i for i in range(len(edus)) if i not in used]:
            lengths = [
                lcs(sentence, [w for e in sorted([*gains, i]) for w in edus[e]]) for i in free
            ]
            gain = max(lengths) - sum(gains.values())
            if gain < (min_gain if gains else 1):
                break
            best = free[lengths.index(max(lengths))]
            gains[best] = gain
            used.add(best)
        recall = sum(gains.values()) / len(sentence) if sentence else 0
        groups.append(OracleGroup(sorted(gains), [gains[i] for i in sorted(gains)], recall))
    return groups


def rouge_1_plus_2(sentences, summary):
    total = Fraction()
    for n in (1, 2):
        ours, theirs = (
            Counter(tuple(s[i : i + n]) for s in text for i in range(len(s) - n + 1))
            for text in (sentences, summary)
        )
        total += Fraction(2 * (ours & theirs).total(), ours.total() + theirs.total() or 1)
    return total


@settings(max_examples=300)
@given(units, units, st.integers(1, 3))
def test_edu_oracle_equals_a_naive_one(edus, summary, min_gain):
    assert edu_oracle(edus, summary, min_gain) == naive_edu_oracle(edus, summary, min_gain)


def test_groups_are_in_document_order_and_never_share_an_edu():
    edus = [["fire"], ["mill", "burns"], ["mill", "burns"]]
    assert edu_oracle(edus, [["fire", "mill", "burns", "down"], ["mill"], ["mill"]]) == [
        OracleGroup([0, 1], [1, 2], 0.75),
        OracleGroup([2], [1], 1.0),
        OracleGroup([], [], 0.0),
    ]


@given(units, units)
def test_sentence_oracle_equals_a_naive_one(sentences, summary):
    def score(indices):
        return rouge_1_plus_2([sentences[i] for i in indices], summary)

    chosen = []
    while options := [[*chosen, i] for i in range(len(sentences)) if i not in chosen]:
        if score(max(options, key=score)) <= score(chosen):
            break
        chosen = max(options, key=score)
    assert sentence_oracle(sentences, summary) == sorted(chosen)


def test_tokens_are_those_of_rouge_score():
    text = b" ".join(STORIES).decode() + " Caf\u00e9s' U.S.-led 3.5% DYING \u0130stanbul a_b"
    assert rouge_tokens(text) == DefaultTokenizer(use_stemmer=True).tokenize(text)


def naive_best_pair(edus, sentence, used):
    def f1(group):
        words = Counter(word for index in group for word in edus[index])
        return Fraction((words & Counter(sentence)).total(), words.total() + len(sentence) or 1)

    free = [index for index in range(len(edus)) if index not in used]
    return list(max([(), *zip(free), *itertools.combinations(free, 2)], key=f1))


@given(units, units, st.booleans())
def test_the_pair_oracle_equals_trying_every_edu_and_pair(edus, summary, reuse):
    used = set()
    for sentence, group in zip(summary, pair_oracle(edus, summary, reuse), strict=True):
        assert group.edus == naive_best_pair(edus, sentence, used)
        assert sum(group.gains) == lcs(sentence, [w for index in group.edus for w in edus[index]])
        assert group.recall == sum(group.gains) / (len(sentence) or 1)
        used.update(() if reuse else group.edus)


def test_the_pair_oracle_finds_a_late_pair_in_a_long_article():
    edus = [["a", "x", "y", "z"]] * 900 + [["a", "b"], ["x"], ["c"]]
    assert pair_oracle(edus, [["a", "b", "c"]]) == [OracleGroup([900, 902], [2, 1], 1.0)]


@given(units, units)
def test_with_reuse_each_group_is_chosen_as_if_it_were_first(edus, summary):
    assert edu_oracle(edus, summary, reuse=True) == [edu_oracle(edus, [s])[0] for s in summary]


@pytest.mark.parametrize("oracle", [edu_oracle, pair_oracle])
def test_a_vast_document_is_searched_by_the_summarys_rarest_words(oracle):
    edus = [["the", "x", "y", "z"]] * 20_000 + [["the", "pier"], ["fell"]]
    summary = [["the", "pier", "fell"]] + [["the", "end"] * 50] * 20
    groups = oracle(edus, summary)
    assert groups[0] == OracleGroup([20_000, 20_001], [2, 1], 1.0)
    used = [index for group in groups for index in group.edus]
    assert all(group.edus for group in groups) and len(used) == len(set(used))


def test_a_group_and_the_sentence_oracle_stop_at_their_limits():
    words = [str(number) for number in range(MAX_ORACLE_SENTENCES + 5)]
    singles = [[word] for word in words]
    assert edu_oracle(singles[:60], [words[:60]])[0].edus == list(range(MAX_GROUP_EDUS))
    assert sentence_oracle(singles, [words]) == list(range(MAX_ORACLE_SENTENCES))
