from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas import NewsmillError, validate_document
from tests.jobs import STORIES
from tests.srl_fixture import write_archive
from transforms.annotation.tagger.edus import find_edu_starts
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


def test_an_event_never_gets_the_frame_of_a_thing():
    document = annotate_text("She won the race on Saturday with a late game-winner.")
    assert event_of(document, "race").frame == "Competition"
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


@pytest.mark.parametrize(("clauses", "sentences"), [(40, 1), (150, 4)])
def test_a_long_sentence_is_windowed_and_an_endless_one_divided(clauses, sentences):
    document = annotate_text(
        "The mayor opened a school and " * clauses + "police arrested a thief."
    )
    last = document.events[-1]
    assert len(document.sentences) == sentences and len(document.events) > 0.9 * clauses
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
