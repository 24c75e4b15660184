"""From an article and its summary to salience labels, through the real parser and tagger."""

import pytest

from transforms.api import annotate_text

STORM = "A storm destroyed the pier and killed two men."


def labels(text, summary):
    return {event.lemma: event.salient for event in annotate_text(text, summary).events}


@pytest.mark.parametrize("case", [str, str.title, str.upper, str.lower])
def test_a_summary_gives_the_same_labels_in_any_case(case):
    summary = case("Storm destroys pier, kills two men")
    document = annotate_text(STORM, [summary])
    assert {"destroy", "kill"} <= {event.lemma for event in document.events if event.salient}
    assert "".join(document.summary[0].tokens) == summary.replace(" ", "")


def test_an_article_in_capitals_keeps_its_words_and_gets_ordinary_lemmas():
    text = "THE COUNCIL APPROVED A PLAN THAT RAISES FARES. MAYOR HALE REJECTED IT."
    document = annotate_text(text, ["Council approves plan", "Hale rejects it"])
    assert "APPROVED" in document.tokens
    assert {"approve", "reject"} <= {event.lemma for event in document.events if event.salient}


@pytest.mark.parametrize("dash", [" -- ", "--", "-- ", " --", "\u2014"])
def test_a_dash_stuck_to_a_word_hides_no_event(dash):
    assert labels(f"The captain was arrested{dash}police charged him.", "Captain arrested")[
        "arrest"
    ]


@pytest.mark.parametrize("written", ["re-opened", "reopened"])
def test_a_prefixed_verb_is_one_trigger_however_it_is_spelled(written):
    assert labels(f"The council {written} the pier on Friday.", "Council reopens pier")["reopen"]


def test_a_list_keeps_its_sentences_and_prose_is_split():
    given = ["Pier falls. Two die", "Inquiry opens"]
    assert [s.text for s in annotate_text(STORM, given).summary] == given
    prose = annotate_text(STORM, "Gov. Hale saw the pier fall. Two men died.").summary
    assert [s.text for s in prose] == ["Gov. Hale saw the pier fall.", "Two men died."]
    assert prose[1].lemmas == ["two", "man", "die", "."]


def test_wrapped_lines_and_html_blocks_give_whole_sentences():
    wrapped = "The owner, who claims\nto have lost it all, said that the\npier fell. Divers came."
    blocks = "<h2>Pier falls</h2><ul><li>Divers came</li></ul><blockquote>We left.</blockquote>"
    for text, count in ((wrapped, 2), (blocks, 3)):
        document = annotate_text(text)
        assert len(document.sentences) == count and not set(document.text) & set("<>")
