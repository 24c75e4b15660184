import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas import NewsmillError, validate_document
from tests.jobs import STORIES
from tests.srl_fixture import write_archive
from transforms.annotation.tagger.edus import find_edu_starts
from transforms.annotation.tagger.event_pairs import REACH
from transforms.annotation.tagger.roles import LABELS, bio_constraints, decode_arguments, viterbi
from transforms.api import AnnotationSettings, annotate_text

TEXT = (
    "In Chicago, police arrested two men on Monday after an explosion destroyed a factory. "
    "Maria Lopez, who has been leading the investigation, said that the police had arrested others."
)
LONG = b"\n\n".join(story.partition(b"@highlight")[0] for story in STORIES).decode()


def texts(document, spans):
    return [span and document.span_text(span) for span in spans]


def event_of(document, lemma):
    return next(event for event in document.events if event.lemma == lemma)


def test_events_have_arguments_frames_and_features():
    document = annotate_text(TEXT, ["Two men are arrested"])
    arrest = event_of(document, "arrest")
    spans = (arrest.trigger, arrest.subject, arrest.object, arrest.location)
    assert texts(document, spans) == ["arrested", "police", "two men", "In Chicago"]
    assert document.span_text(arrest.time) in (
        "on Monday",
        "after an explosion destroyed a factory",
    )
    assert (arrest.kind, arrest.frame, arrest.salient) == ("verbal", "Arrest", True)
    assert (arrest.trigger_frequency, arrest.argument_frequency) == (2, 2)
    explosion = event_of(document, "explosion")
    assert (explosion.kind, explosion.frame, explosion.salient) == ("nominal", "Explosion", False)
    assert event_of(document, "lead").named_argument
    assert not event_of(document, "destroy").named_argument
    assert document.oracle_sentences == document.event_oracle_sentences == [0]
    assert "who has been leading the investigation," in texts(document, document.edus)


def test_neither_punctuation_nor_an_inverted_speaker_is_an_edu(annotator):
    (sentence,) = annotator.parser.parse("It fell -- as feared, said Jo Marlin.")
    logits = np.array([word in ("--", "as", "said", "Jo") for word in sentence.words], "f")
    starts = find_edu_starts(sentence, logits, 0.5)
    assert [sentence.words[start] for start in starts] == ["It", "as", "said"]


@pytest.mark.parametrize(
    "tail", ["said Marlin.", "she added.", "the crew told police.", "wrote one activist."]
)
def test_what_follows_a_quotation_is_an_edu(tail):
    document = annotate_text(f'"The boats were not ready that night," {tail}')
    assert texts(document, document.edus)[-1] == tail


def test_frames_depend_on_context():
    shot = annotate_text("The soldiers fired their rifles at the crowd.")
    sacked = annotate_text("The company fired its manager for misconduct.")
    assert event_of(sacked, "fire").frame == "Firing"
    assert event_of(shot, "fire").frame in ("Shoot_projectiles", "Use_firearm")


def test_an_event_never_gets_the_frame_of_a_thing():
    document = annotate_text("She won the race on Saturday with a late game-winner.")
    assert {event.lemma: event.frame for event in document.events}.get("race") != "Type"
    assert "game" not in {event.lemma for event in document.events}


def test_light_verbs_are_optional_but_auxiliaries_are_never_events():
    assert not {"say", "have", "be"} & {event.lemma for event in annotate_text(TEXT).events}
    kept = annotate_text(TEXT, settings=AnnotationSettings(keep_light_verbs=True))
    assert {"say", "have", "be"} & {event.lemma for event in kept.events} == {"say"}


def test_only_the_label_depends_on_the_summary():
    bare, labelled = annotate_text(TEXT), annotate_text(TEXT, "A blast. Men are arrested.")
    assert [replace(event, salient=None) for event in labelled.events] == bare.events
    assert [sentence.text for sentence in labelled.summary] == ["A blast.", "Men are arrested."]
    assert bare.oracle_groups == bare.oracle_sentences == []


@pytest.mark.parametrize(
    "sentences",
    [
        ["A caption with no stop", "\n\n", "The mayor\nresigned on Monday."],
        ['"We won."', " ", '"Did we?" she asked Sgt. Bell of the U.S. Army.'],
        ["It fell.", " ", "(Nobody saw it.)", "\r\n\r\n", "and more"],
    ],
)
def test_sentence_boundaries(sentences):
    document = annotate_text("".join(sentences), clean=False)
    assert texts(document, document.sentences) == sentences[::2]


def test_a_long_sentence_is_windowed_not_cut_off():
    document = annotate_text("The mayor opened a school and " * 150 + "police arrested a thief.")
    last = document.events[-1]
    assert len(document.sentences) == 1 and len(document.events) > 140
    assert texts(document, (last.trigger, last.object)) == ["arrested", "a thief"]
    assert validate_document(document) == []


@pytest.mark.parametrize(
    "text",
    [
        "Left to right: the mayor and her deputy",
        "One.\n\n|\n\nTwo.",
        "Police arrested " + " ".join(["zq9x" * 60] * 12) + " and seized a boat.",
        "Stop" + "!" * 100_000,
        "[SEP] [CLS] \u200b \U0001f525 fire",
    ],
    ids=["caption", "bar", "many_pieces", "endless_word", "special_tokens"],
)
def test_odd_text_gives_a_sound_row(text):
    document = annotate_text(text, ["...", "A thing"], clean=False)
    assert validate_document(document) == []
    assert "".join(document.tokens) == "".join(text.split())


PIECES = [
    *TEXT.split()[:12],
    " ",
    " ",
    " ",
    ". ",
    "\n",
    "\n\n",
    '"',
    "(",
    "\u00a0",
    "\U0001f525",
    "n't",
    "?",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), max_size=60), st.booleans())
def test_spans_are_sound_for_any_text(pieces, clean):
    document = annotate_text("Fire " + "".join(pieces), ["Police arrested men"], clean=clean)
    assert validate_document(document) == []
    assert "".join(document.tokens) == "".join(document.text.split())


def test_a_row_does_not_depend_on_what_came_before():
    first = annotate_text(TEXT)
    annotate_text(LONG[:3000])
    assert annotate_text(TEXT) == first


def test_parent_links_on_a_long_article_are_near_sparse_and_acyclic():
    events = annotate_text(LONG).events
    links = {(parent, child) for parent, event in enumerate(events) for child in event.children}
    assert links and all(abs(parent - child) <= REACH for parent, child in links)
    assert sum(not event.children for event in events) > 0.6 * len(events)
    while links:
        children = {child for _, child in links}
        below_tops = {link for link in links if link[0] in children}
        assert below_tops != links
        links = below_tops


def test_an_srl_archive_gives_the_verbs_their_arguments(tmp_path):
    from transforms.annotation.allennlp.archive import SrlArchive

    path = write_archive(tmp_path)
    ours = annotate_text(TEXT)
    theirs = annotate_text(TEXT, settings=AnnotationSettings(srl_archive=str(path)))
    assert event_of(theirs, "explosion").object == event_of(ours, "explosion").object
    archive, found = SrlArchive(path), 0
    for event in (e for e in theirs.events if e.kind == "verbal"):
        start, end = theirs.sentences[event.sentence].start, theirs.sentences[event.sentence].end
        (arguments,) = archive.arguments(theirs.tokens[start:end], [event.trigger.start - start])
        spans = {"ARG0": event.subject, "ARG1": event.object, "ARGM-TMP": event.time}
        for role, span in spans.items():
            expected = [(start + a.start, start + a.end) for a in arguments if a.role == role]
            assert ([(span.start, span.end)] if span else []) == expected[:1]
            found += bool(span)
    assert found


def test_text_without_words_is_an_error():
    with pytest.raises(NewsmillError, match="no words"):
        annotate_text(" | ", clean=False)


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
