from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.common.significance import bootstrap_interval, permutation_test
from models.salience.evaluation.corpus_statistics import case_study, dataset_statistics
from models.salience.evaluation.metrics import METRICS, document_metrics
from models.salience.mentions import first_positions
from schemas import Dataset
from tests.shard_files import without_summary, write_dataset

# Three mentions of one salient lemma lead, and two more salient lemmas follow five others.
LEMMAS = ["kill", "kill", "kill", "a", "b", "c", "flee", "d", "e", "arrest"]
SURFACES = ["killed", "Killed", "killed", *LEMMAS[3:]]
SALIENT = np.isin(LEMMAS, ["kill", "flee", "arrest"])


def metrics(scores, salient, keys=None):
    groups = keys and first_positions(keys)
    found = document_metrics(np.array(scores), np.array(salient, bool), groups)
    return dict(zip(METRICS, found, strict=True))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (None, [1, 3 / 5, 5 / 10, 1 / 5, 3 / 5, 1, 1, 3 / 5, 1]),
        (LEMMAS, [1, 2 / 5, 3 / 10, 1 / 3, 2 / 3, 1, 1, 2 / 3, 1]),
        (SURFACES, [1, 2 / 5, 4 / 10, 1 / 4, 2 / 4, 1, 1, 2 / 4, 1]),
    ],
)
def test_metrics_equal_those_worked_out_on_paper(keys, expected):
    assert list(metrics(range(10, 0, -1), SALIENT, keys).values()) == pytest.approx(expected)


@pytest.mark.parametrize("keys", [None, ["z", "a"]])
def test_a_tie_goes_to_the_earlier_mention(keys):
    assert metrics([1, 1], [True, False], keys)["P@1"] == 1
    assert metrics([1, 1], [False, True], keys)["P@1"] == 0


def test_a_group_ranks_where_its_best_mention_does():
    assert metrics([0, 5, 9], [True, False, True], ["a", "b", "a"])["P@1"] == 1


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.integers(0, 3)), max_size=30))
def test_removing_repeats_never_changes_the_top_event(pairs):
    lemmas, scores = zip(*[*pairs, ("a", 1)], strict=True)
    salient = [lemma in "abc" for lemma in lemmas]
    plain, unique = metrics(scores, salient), metrics(scores, salient, lemmas)
    assert plain["P@1"] == unique["P@1"] == unique["NR@1"]
    assert all(0 <= unique[f"R@{k}"] <= unique[f"NR@{k}"] <= 1 for k in (1, 5, 10))


def test_the_permutation_test_nears_the_exact_one_sided_values():
    # Of 8 swaps of three pairs, 1 is as good as winning all, and 4 as good as winning two.
    gaps = np.array([[1.0, 1, 0, -1], [1, 1, 0, -1], [1, -1, 0, -1]])
    assert permutation_test(gaps, 0 * gaps) == pytest.approx([1 / 8, 4 / 8, 1, 1], abs=0.02)


def test_the_bootstrap_interval_nears_the_normal_one():
    scores = np.tile([0.0, 1.0], 200)[:, None]
    assert bootstrap_interval(scores)[:, 0] == pytest.approx([0.451, 0.549], abs=0.01)


def test_table_1_and_the_case_study_on_a_worked_example(documents, tmp_path):
    def made(labels, by_rouge, by_events):
        events = [
            replace(documents[0].events[0], sentence=i, sentence_location=i, salient=label)
            for i, label in enumerate(labels)
        ]
        oracles = {"oracle_sentences": by_rouge, "event_oracle_sentences": by_events}
        return replace(documents[0], split="test", events=events, **oracles)

    rows = [
        made([True, False, True, True], [0, 1], [0, 2, 3]),
        made([False, True], [1], [1]),
        made([False], [0], []),
        without_summary(made([True], [], [])),
    ]
    dataset = Dataset(write_dataset(tmp_path / "shards", rows))
    found = dataset_statistics(dataset)
    assert list(found["counts"]["test"].values()) == [4, 1, 1, 2]
    assert found["feature_means"]["sentence_location"] == {"non_salient": 0.5, "salient": 1.5}
    expected = {"E_cov": 75, "R_cov": 200 / 3, "non_salient": 100 / 3}
    assert case_study(dataset, "test") == pytest.approx(expected)
