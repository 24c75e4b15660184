from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from models.common.settings import updated
from models.common.shards import Shards
from models.edusum.inputs import article_example, labels, oracle_groups
from models.edusum.rl.agent import Agent
from models.edusum.rl.rewards import returns, rewards
from models.edusum.selection.actions import FIRST_EDU, STOP, TRUNCATE, Rules, to_actions, to_groups
from models.edusum.selection.pointer import Pointer
from models.edusum.settings import GROUPINGS, PointerSettings, RlSettings, ScratchSettings
from models.edusum.summariser import Edusum
from transforms.api import annotate_text


@pytest.fixture(scope="module")
def examples(documents):
    return [article_example(document) | labels(document) for document in documents[:4]]


@pytest.fixture
def selector(sample_output):
    def make(**changes):
        torch.manual_seed(0)
        settings = updated(ScratchSettings(), {"vocabulary_size": 500, **changes})
        return Pointer(settings, Pointer.count(settings, Shards(sample_output)), None).eval()

    return make


def select(model, examples):
    return model.select(examples, "learned", np.inf)[0]


def optimise(model, examples, steps, rate):
    optimiser = torch.optim.Adam(model.parameters(), rate)
    for _ in range(steps):
        optimiser.zero_grad()
        model.losses(examples)["loss"].backward()
        optimiser.step()
    return [
        name
        for name, weight in model.named_parameters()
        if weight.grad is None or not weight.grad.any()
    ]


def test_rewards_and_returns_of_an_episode_worked_out_on_paper():
    # Group 1 has LCS 2 of lengths 3 and 3. Group 2 has 1 of 1 and 3. Group 3 has no reference.
    # Together they match 5 of 6 and 6 words.
    summary, reference = [list("abx"), list("d"), list("ec")], [list("abc"), list("def")]
    earned = rewards(to_actions([[4, 7], [1], [2]]), summary, reference)
    assert earned == pytest.approx([2 / 9, 2 / 9, 2 / 9, 1 / 4, 1 / 4, 0, 0, 5 / 6])
    expected = [1.6338, 1.4859, 1.3301, 1.1663, 0.9645, 0.7521, 0.7917, 0.8333]
    assert returns(earned, 0.95) == pytest.approx(expected, abs=1e-4)


def test_a_short_last_group_of_fixed_size_is_rewarded():
    assert rewards([FIRST_EDU, STOP], [["a"]], [["a"]], stop_weight=2) == [1, 2]


@given(
    st.lists(st.integers(0, 3), min_size=1, max_size=14),
    st.sampled_from(GROUPINGS),
    st.sampled_from([0.5, 5, 99]),
    st.randoms(),
)
def test_any_episode_ends_and_keeps_the_rules(sentences, grouping, budget, random):
    sentences, limits = np.sort(sentences), PointerSettings(max_edus=11, max_group=3, max_groups=4)
    rules, actions = (
        Rules([{"sentence": sentences, "edus": ["ab"] * 14}], limits, grouping, budget),
        [],
    )
    while not rules.stopped.all():
        actions.append(random.choice(np.flatnonzero(rules.allowed()[0]).tolist()))
        rules.take(np.array(actions[-1:]))
    groups = to_groups(actions)
    picks = [edu for group in groups for edu in group]
    assert 1 <= len(groups) <= 4 and len(groups) >= actions.count(TRUNCATE)
    assert len(set(picks)) == len(picks) and max(picks) < 11 and max(map(len, groups)) <= 3
    assert 2 * (len(picks) - 1) < budget
    if grouping == "same_sentence":
        assert all(len(set(sentences[group])) == 1 for group in groups)
    elif grouping != "learned":
        assert all(len(group) == int(grouping) for group in groups[:-1])


def test_targets_drop_low_gains_repeats_and_edus_out_of_reach():
    example = {
        "oracle": [[[1, 2, 3], [1, 5, 2]], [[2], [4]], [[], []], [[0, 99], [2, 6]], [[5], [1]]]
    }
    assert oracle_groups(example, updated(ScratchSettings(), {"min_gain": 2})) == [[2, 3], [0], [5]]
    assert oracle_groups(example, updated(ScratchSettings(), {"min_gain": 1}))[0] == [1, 2, 3]


@pytest.mark.parametrize("events", [False, True])
def test_pretraining_learns_the_oracle_with_every_weight(events, selector, examples):
    model = selector(events=events, tune_words=True)
    assert optimise(model, examples[:2], 150, 3e-3) == []
    oracle = [oracle_groups(example, model.settings) for example in examples[:2]]
    assert select(model, examples[:2]) == oracle


@pytest.mark.parametrize("events", [False, True])
def test_a_document_is_encoded_the_same_alone_and_in_a_batch(events, selector, examples):
    model, batch = selector(events=events), [article_example(annotate_text("Red.")), *examples]
    together = model.encoder(batch)
    for example, row, length in zip(batch, together.edus, together.lengths, strict=True):
        assert torch.allclose(row[:length], model.encoder([example]).edus[0], atol=1e-5)
    assert select(model, batch) == [select(model, [e])[0] for e in batch]


def test_the_event_aware_selector_sees_events_but_not_labels(selector, documents):
    def encoded(**changes):
        events = [replace(event, **changes) for event in documents[0].events]
        return model.encoder(model.recipe().make(replace(documents[0], events=events))).edus

    model = selector(events=True)
    assert encoded(salient=True).equal(encoded(salient=False))
    assert not encoded().equal(encoded(frame=None))
    assert not encoded().equal(encoded(trigger_frequency=9))


def test_doubt_between_edus_is_no_reason_to_stop(selector, examples):
    model = selector(max_groups=2)
    torch.nn.init.zeros_(model.score.weight)  # Every allowed action is now as likely as another.
    assert select(model, examples[:1]) == [[[0, 1, 2, 3, 4, 5], [6, 7, 8, 9, 10, 11]]]


def test_replaying_a_rollout_scores_the_policy_that_sampled_it(selector, examples):
    model, batch = selector(max_edus=2), examples[:1] * 2000
    optimise(model, examples[:1], 3, 1e-2)
    choices = model.choices(model.encoder(batch[:1])).repeated(len(batch))
    episodes = model.roll_out(choices, Rules(batch, model.settings.selector), sample=True)
    chances, played = model.follow(choices, episodes)[0].sum(1).exp(), episodes.as_lists()
    for actions, chance in zip(played[:20], chances.tolist(), strict=False):
        assert played.count(actions) / len(batch) == pytest.approx(chance, abs=0.03)


@pytest.mark.parametrize("rollouts", [1, 4])
def test_reinforcement_raises_the_return(rollouts, selector, examples):
    agent, batch = Agent(Edusum(selector(), None), RlSettings(rollouts=rollouts)), examples[:2]
    before = agent.losses(batch * 16)["return"]
    optimise(agent, batch * (8 // rollouts), 30, 5e-3)
    assert agent.losses(batch * 16)["return"] > 1.3 * before
