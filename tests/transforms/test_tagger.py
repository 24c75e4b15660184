"""What the bundled tagger says of invented sentences, and the decoding behind it."""

import itertools
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas import read_documents, validate_document
from tests.jobs import STORIES
from transforms.annotation.tagger.features import top_down
from transforms.annotation.tagger.roles import LABELS, bio_constraints, decode_arguments, viterbi
from transforms.annotation.tagger.subevents import READ_AT_ONCE
from transforms.annotation.tagger.trees import best_tree
from transforms.api import AnnotationSettings, annotate_text

ATTACK = (
    "An attack on a market in Port Ellen left nine people dead on Monday. Gunmen stormed the "
    "market at noon, shot two guards and detonated a bomb, which killed seven shoppers. "
    "The mayor, who was elected in 2019, condemned the attack on Tuesday."
)


def event_of(text, lemma):
    document = annotate_text(text)
    return document, next(event for event in document.events if event.lemma == lemma)


@pytest.mark.parametrize(
    ("words", "negated", "modal"),
    [
        ("arrested", False, None),
        ("did not arrest", True, None),
        ("didn't arrest", True, None),
        ("didn\u2019t arrest", True, None),
        ("never arrested", True, None),
        ("no longer arrest", True, None),
        ("may arrest", False, "may"),
        ("won't arrest", True, "will"),
        ("cannot arrest", True, "can"),
        ("should never have arrested", True, "should"),
    ],
)
def test_denials_and_modals_are_kept(words, negated, modal):
    _, arrest = event_of(f"Police {words} the drivers.", "arrest")
    assert (arrest.negated, arrest.modal) == (negated, modal)


def test_every_role_is_given():
    document, sale = event_of("The firm sold the ship to a rival because it needed cash.", "sell")
    assert [(a.role, " ".join(document.tokens[a.start : a.end])) for a in sale.arguments] == [
        ("ARG0", "The firm"),
        ("ARG1", "the ship"),
        ("ARG2", "to a rival"),
        ("ARGM-CAU", "because it needed cash"),
    ]


@pytest.mark.parametrize(
    ("text", "lemma", "frames"),
    [
        ("The soldiers fired their rifles.", "fire", {"Shoot_projectiles", "Use_firearm"}),
        ("The company fired its manager for misconduct.", "fire", {"Firing"}),
        ("She won the race on Saturday after a crash.", "win", {"Finish_competition", "Win_prize"}),
        ("United lost the match at home on Saturday.", "match", {"Competition"}),
    ],
)
def test_frames_depend_on_context_and_not_on_the_lexicon_alone(text, lemma, frames):
    assert event_of(text, lemma)[1].frame in frames


def test_a_wild_guess_is_no_frame(documents):
    assert min(e.frame_confidence for d in documents for e in d.events if e.frame) >= 0.15
    assert event_of("He pranked a friend by covering his car in foil.", "prank")[1].frame is None


def test_the_parse_and_entities_come_with_the_row():
    document = annotate_text("Maria Lopez visited Chicago on Monday.")
    assert document.tags == ["NNP", "NNP", "VBD", "NNP", "IN", "NNP", "."]
    assert document.heads == [1, 2, 2, 2, 2, 4, 2]
    assert document.deps == ["compound", "nsubj", "ROOT", "dobj", "prep", "pobj", "punct"]
    assert [entity.label for entity in document.entities] == ["PERSON", "GPE", "DATE"]


def test_an_attack_has_its_parts_and_not_its_background():
    document, attack = event_of(ATTACK, "attack")
    parts = {document.events[child].lemma for child in attack.children}
    assert parts >= {"shoot", "detonate", "kill"} and not parts & {"elect", "condemn"}
    assert attack.parent_score == len(attack.children) == len(attack.child_confidences)
    assert not any(event.children for event in document.events if event.lemma == "elect")


def test_links_in_a_long_article_reach_far_and_are_sparse_and_acyclic():
    others = [story.partition(b"@highlight")[0].decode() for story in STORIES]
    document = annotate_text("\n\n".join([ATTACK, *others, ATTACK]))
    events = document.events
    assert len(events) > READ_AT_ONCE and validate_document(document) == []
    links = {(parent, child) for parent, event in enumerate(events) for child in event.children}
    assert max(abs(parent - child) for parent, child in links) > READ_AT_ONCE
    assert sum(not event.children for event in events) > 0.8 * len(events)
    while links:
        children = {child for _, child in links}
        below_tops = {link for link in links if link[0] in children}
        assert below_tops != links
        links = below_tops


def test_skipping_parents_changes_nothing_else():
    without = annotate_text(ATTACK, settings=AnnotationSettings(parents=False)).events
    blank = dict.fromkeys(["children", "parent_score", "child_confidences"])
    assert without == [replace(event, **blank) for event in annotate_text(ATTACK).events]


def test_the_tagger_folder_of_release_0_2_0_gives_its_events(tmp_path):
    root, inside = Path(__file__).parents[2], "transforms/tagger/weights"
    tar = subprocess.run(["git", "archive", "152ccce", inside], cwd=root, capture_output=True)
    if tar.returncode:
        pytest.skip("The release's weights are only in the repository's history.")
    subprocess.run(["tar", "-x"], cwd=tmp_path, input=tar.stdout, check=True)
    settings, then, now = AnnotationSettings(tagger=str(tmp_path / inside)), set(), set()
    for old in read_documents(root / "tests/data/release_0_2_0/dataset"):
        new = annotate_text(old.text, settings=settings, clean=False)
        assert validate_document(new) == []
        assert {
            (e.arguments, e.negated, e.confidence, e.child_confidences) for e in new.events
        } == {(None,) * 4}
        for row, seen in ((old, then), (new, now)):
            seen |= {(old.doc_id, e.trigger, e.frame, e.subject, e.object) for e in row.events}
    assert len(then & now) > 0.9 * len(then | now)  # Processors round differently.


@given(st.integers(0, 1000), st.integers(1, 12))
def test_any_scores_give_one_tree(seed, size):
    scores = np.random.default_rng(seed).normal(size=(size, size)).astype("f")
    heads = best_tree(scores)
    assert sum(token == head for token, head in enumerate(heads)) == 1
    assert sorted(top_down(heads)) == list(range(size))
    scores[range(size), heads] += 100
    assert best_tree(scores) == heads


@given(st.integers(0, 1000), st.lists(st.integers(1, 4), min_size=1, max_size=3))
def test_viterbi_finds_the_best_well_formed_path(seed, lengths):
    labels, rng = LABELS[:5], np.random.default_rng(seed)
    first, pairs = bio_constraints(labels)
    pairs = pairs + rng.normal(size=pairs.shape).astype("f")
    scores = rng.normal(size=(len(lengths), max(lengths), len(labels))).astype("f")
    for row, length, path in zip(
        scores, lengths, viterbi(scores, lengths, first, pairs), strict=True
    ):
        totals = {
            option: first[option[0]]
            + row[range(length), option].sum()
            + pairs[option[:-1], option[1:]].sum()
            for option in itertools.product(range(len(labels)), repeat=length)
        }
        assert tuple(path) == max(totals, key=totals.get)
        spans = decode_arguments([labels[label] for label in path])
        assert sum(span.end - span.start for span in spans) == np.count_nonzero(path)
