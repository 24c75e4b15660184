import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.articles import Article
from transforms.cleaning import clean_article

STAMPS = (
    "PUBLISHED:\n\n18:51 EST, 2 January 2013\n\n\n| \n\nUPDATED:\n\n12:35 EST, 3 January 2013\n\n"
)
PROSE = [
    "A storm sank the ferry off Port Esker, the coast guard said.",
    "Divers searched the wreck until dark.",
    "The captain blamed the harbor master.",
    "Relatives waited on the quay for news.",
    "The company has promised compensation.",
    "An inquiry will open in May.",
]
# Sentences of a story that look like furniture.
LOOKALIKES = [
    "More: Twelve people died when the bridge fell.",
    "Poor upkeep contributed to this collapse.",
    "Ruiz contributed to this report before she resigned.",
    "Copyright law protects the song.",
    "Watch prices rose by a third.",
    '"The form is online. Click here to apply. That is all," the notice reads.',
    "'We need help. Follow us on Twitter. Tell your friends.'",
    "Click here, the forged e-mail said.",
    "Visit the museum (www.example.org) for its maps.",
    "See the sunset from here.",
    "Share prices fell on Facebook's news.",
    "Sources close to Ruiz deny it.",
    "Officials plan to send Ruiz to the U.S.",
    "Sen. Ana Ruiz (R-Arizona) -- a former pilot -- opposed it.",
    "By Monday, the pier had fallen.",
    "For years, fans came to watch the video of the race here.",
    "For a week, relatives could only visit the company's website.",
    "For those who doubt it, the mayor will join CNN on Monday.",
    "Try explaining that to CNN.",
    "The damage can be seen here.",
    "You can see the whole harbor here.",
    "Follow me: The captain leads his crew in the video below.",
    "Ruiz reported from Esker in 2009.",
    "Go to Esker Point for more seals and otters.",
    "For more than a year, pilots could only visit the wreck.",
    "More information could clear the captain.",
    "Ruiz won courtesy of a late goal.",
    "(The pier fell in 2009.)",
    "The ferry sank at 9 p.m. ET.",
]
FURNITURE = [
    "Read more: Why ferries keep sinking",
    "Opinion: Ferries need better rules",
    "iReport.com: Were you there?",
    "Watch divers reach the wreck \u00bb",
    "VIDEO Scroll down to watch the rescue",
    "CNN's Ana dos Santos and journalist Jo Ng contributed to this report.",
    "Copyright 2008 Harbor Monthly. All rights reserved.",
    "The opinions in this commentary are solely those of Tom Hale.",
    "Were you on board? Share your story in the comments below.",
    "Follow us on Twitter @example.",
    "For more information, visit www.example.org.",
    "Sorry we are not currently accepting comments on this article.",
    "Get a FREE TRIAL issue of Harbor Monthly - CLICK HERE!",
    "Media playback is not supported on this device",
    "Watch the video above to see how the ferry sank.",
    "You can read the full report here.",
    "To help the families, visit the harbor fund's website.",
    "If you were on board, e-mail jo.marlin@mailonline.co.uk.",
    "For confidential support call the Samaritans on 0800 000 000.",
    "See more boating content at CNN Travel.",
    "CNN's Jo Ng contributed reporting.",
    "Credit: Esker Coast Guard.",
    "&copy 2012 Harbor, Inc. HARBOR is a registered trademark of Harbor Inc. Used with permission.",
    "Copyright 2009 Harbor Life magazine.",
    "By Jo Ng from Harbor.com \u00a9 2010",
    "Excerpted from Rough Seas by Jo Ng. Copyright \u00a9 2009 by Jo Ng.",
    "A longer version of this article first appeared in Harbor Monthly.",
    "CNN's Seafarers series often carries sponsorship from ports.",
    "Harbor.com:12 best ferries",
    "OPINION: Ferries need better rules.",
    "Read the whole talk with Ruiz in Harbor Monthly, on newsstands Friday.",
    "Want to lend a hand? Check out the Esker Fund and see how to help.",
    "For more recipes, visit Harbor Kitchen.",
    "More information can be found on the harbor's website.",
    "(Find out more at www.example.org.)",
    "(Sources: Esker Coast Guard; Harbor Monthly)",
    "See more island getaways.",
    "Cast your vote in the poll above.",
    "Watch Harbor Tonight on Friday at 9 p.m. ET.",
    "Watch Harbor Tonight weeknights 8pm ET.",
    "Table courtesy of Seastats",
    "Additional reporting: Jo Ng and Al Ruiz.",
    "CNN's Jo Ng and Al Ruiz contributed to the report.",
    "var shareVia = 'Harbor';",
]


def cleaned(text, **fields):
    return clean_article(Article("a", text, **fields)).text


def cnn_story(before, *lines):
    """The paragraphs of a story with `lines` put before its paragraph `before`, and as cleaned."""
    paragraphs = [*PROSE[:before], *lines, *PROSE[before:]]
    return paragraphs, cleaned("(CNN) -- " + "\n\n".join(paragraphs)).split("\n\n")


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        (f"By \nJo Marlin\n\n{STAMPS}A man\nfell.", "A man fell."),
        (f"Stray point\n\nBy \nJo Marlin\n\n{STAMPS}It fell.", "Stray point\n\nIt fell."),
        ("By Jo Marlin\n\nLast updated at 11:16 PM on 28th October 2011\n\nIt fell.", "It fell."),
        ("By \nJo Marlin\nand Al Ng\n\nIt fell.", "It fell."),
        ("By . Jo Marlin . PUBLISHED: . 14:11 EST, 25 May 2013 . | . It fell.", "It fell."),
        ("By . Jo Marlin . and Al Ng . A caption . It fell. . So.", "A caption. It fell. So."),
        ("PORT ESKER, Orsia (CNN) -- It fell.", "It fell."),
        ("(CNN)It fell.", "It fell."),
        ("Near the Orsian border (CNN) -- It fell.", "It fell."),
        ("(CNN) -- Esker (CNN) -- It fell.", "It fell."),
        ("Port Esker, Orsia -- It fell.", "It fell."),
        ("It fell.\n\nJo Ng reported from Esker, and Al Ruiz wrote in Leeds.", "It fell."),
        ("It fell. (Reporting by Jo Ng, editing by Al Ruiz)", "It fell."),
        ("Ruiz scored... for more go to our brilliant Match Zone", "Ruiz scored"),
        ("3 May 2016 Last updated at 09:15 BST\nIt fell.", "It fell."),
        ("It fell.\n\nJo Ng reported from Esker, while Al Ruiz wrote in Leeds.", "It fell."),
        ("It sank in 2001. Full story | Video | How to help", "It sank in 2001."),
        ("He said, \"It fell. CNN's Jo Ng contributed to this report.", 'He said, "It fell.'),
        ('He said, "It fell. Read more about the pier', 'He said, "It fell.'),
        ("It fell. Ana Ruiz contributed to this report.", "It fell."),
        ('Mayor Ana Q. Ruiz called it "a wreck. \u00bb', 'Mayor Ana Q. Ruiz called it "a wreck.'),
        ("It fell. Read more: Why piers fall . So. E-mail to a friend .", "It fell. So."),
        ("He said: 'It fell. VIDEO Scroll down to watch it fall", "He said: 'It fell."),
        ("Ruiz scored - CLICK HERE for more in our Match Zone.", "Ruiz scored."),
        (
            "The owner, who\nlost it all, said that\nit fell.",
            "The owner, who lost it all, said that it fell.",
        ),
        (
            "It fell.\nWhat happens next\nIt will rise.",
            "It fell.\n\nWhat happens next\n\nIt will rise.",
        ),
        ("It fell. NEWLINE_CHAR NEWLINE_CHAR So. ||||| It rose.", "It fell.\n\nSo.\n\nIt rose."),
        ("<h2>Pier</h2><ul><li>It fell<li>So</ul><script>go()</script>", "Pier\n\nIt fell\n\nSo"),
        ("esker , orsia ( cnn ) it fell , he said .", "it fell, he said."),
        ('<p>It <a href="x">fell</a>\0</p><p>If a <b and c> d</p>', "It fell\n\nIf a <b and c> d"),
        ("Editor's note: Jo writes.\n\n(CNN) -- It fell.", "Editor's note: Jo writes.\n\nIt fell."),
        (
            '"It fell," he said.  Watch the U.S. team fall \u00bb\n\nSo.',
            '"It fell," he said.\n\nSo.',
        ),
        ("It fell.\n\nScroll down for video\n\n|\n\nSo. E-mail to a friend", "It fell.\n\nSo."),
        ("It fell.\n\nRead more: Why it fell\n\nJo Ng contributed to this report.", "It fell."),
        ("A caf\u00c3\u00a9\u00a0in Es\u00adker", "A caf\u00e9 in Esker"),
        (
            "It -LRB- a pier -RRB- did n't fall , `` he said . ''",
            'It (a pier) didn\'t fall, "he said."',
        ),
    ],
)
def test_what_is_not_the_story_goes(raw, clean):
    assert clean_article(Article("a", raw)).text == clean


@pytest.mark.parametrize(
    "text",
    [
        *LOOKALIKES,
        "NASA -- which runs the station -- delayed the launch.",
        "Esker Mills (ESK) -- the largest employer in town -- closed.",
        "Esker, Orsia -- Ruiz's home -- was flooded.",
        "\n\n".join(["War came.", "Ruiz reported from Esker.", *PROSE]),
        "By Christmas.\n\nThat was the plan.",
        "The Cable News Network (CNN) said that it fell.",
        "Watch makers went on strike. He paused . . . and left.",
        "He said \u00abno\u00bb",
        "Left to right: the mayor and her deputy",
    ],
)
def test_the_story_stays(text):
    assert clean_article(Article("a", text)).text == text


@given(
    st.lists(st.sampled_from(PROSE + LOOKALIKES), min_size=1, max_size=10),
    st.lists(st.tuples(st.integers(1, 10), st.sampled_from(FURNITURE)), max_size=5),
    st.sampled_from(["", "(CNN) -- ", f"By \nJo Marlin\n\n{STAMPS}"]),
)
def test_furniture_anywhere_goes_and_the_whole_story_stays(story, furniture, header):
    page = list(story)
    for place, line in furniture:
        page.insert(place, line)
    assert cleaned(header + "\n\n".join(page)) == "\n\n".join(story)


@given(
    st.lists(st.sampled_from(PROSE + LOOKALIKES), min_size=1, max_size=10),
    st.sampled_from([" ", "\n", "\r\n\r\n", "</p><p>", "<br>"]),
    st.sampled_from(["other", "cnn", "dailymail", "nyt"]),
)
def test_no_word_is_lost_however_a_story_is_laid_out(story, separator, corpus):
    text = cleaned(separator.join(story), corpus=corpus)
    assert re.findall(r"\w+", text) == re.findall(r"\w+", " ".join(story))


@pytest.mark.parametrize(
    ("before", "lines"),
    [
        (6, ["Ferry safety record under scrutiny", "What is next for Esker?"]),
        (3, ["Deadliest maritime disasters in history"]),
        (3, ["How to survive a shipwreck"]),
        (3, ["Can Port Esker rebuild its tourist trade?"]),
        (3, ["2009: Orsia grounds ferries after collision"]),
        (3, ["Ferry safety: Who checks the lifeboats?"]),
        (3, ["Latest lifeboat race standings"]),
        (3, ["Harbor Magazine: The divers"]),
        (6, ["Orsia's ferry timeline"]),
        (6, ["Minister says rival line was 'reckless'"]),
        (6, ["More from Harbor.com:", "Robots learn to steer cargo ships"]),
        (6, ["More from Sea Stories:", "Robots learn to steer cargo ships"]),
        (3, ["Opinion: Piers keep falling. Why?"]),
        (3, ["People we've lost in 2031."]),
        (6, ["Ferry safety record under scrutiny", "."]),
        (6, ["Read more from Sea Stories:", "Can a robot steer a ship?"]),
    ],
)
def test_the_bare_headline_of_another_story_goes(before, lines):
    assert cnn_story(before, *lines)[1] == PROSE


def test_a_headline_goes_from_above_a_heading_and_from_above_the_credits():
    link, credit = "Ferry disasters spur calls for reform", "Jo Ng contributed to this report."
    assert cnn_story(3, link, "Long wait")[1] == cnn_story(3, "Long wait")[0]
    assert cnn_story(6, "Ferries spur reform calls", credit)[1] == PROSE


@pytest.mark.parametrize(
    ("before", "lines"),
    [
        (3, ["Relatives wait on the quay"]),
        (3, ["Why did the ferry sail in such weather?"]),
        (3, ["'We have lost everything we owned'"]),
        (3, ["What does Port Esker need?", PROSE[0], "Who will pay for Esker?"]),
        (6, ["Was the voyage worth the risk?"]),
        (6, ["The harbor was closed for two more days"]),
        (6, ["Esker Maritime Museum, 12 Quay Street, Port Esker"]),
        (3, ["A diver climbs onto the deck of an Orsian patrol boat"]),
        (3, ["Sandbags are piled high along Orsia's northern coast"]),
        (3, ["Mayor Ana Ruiz (left) greets Orsia's top admiral"]),
        (6, ["Officials plan to send Ruiz to the U.S."]),
        (3, ["More from Ruiz:", "The pier was rotten."]),
        (6, ["But will anyone in Esker listen?"]),
        (6, ["Police arrested the captain on Monday"]),
        (6, ['"Nobody knows where the rest of the']),
        (
            6,
            [
                "The ferry lacked these:",
                "Life jackets for all passengers",
                "A radio in working order",
            ],
        ),
        (3, ["CNN.com: Why did you sail in such a storm that night? Hale: We had our orders ..."]),
        (3, ["CNN: Why sail in a storm?", "Hale: We had orders."]),
    ],
)
def test_headings_questions_lists_and_unstopped_sentences_stay(before, lines):
    paragraphs, kept = cnn_story(before, *lines)
    assert kept == paragraphs


def test_a_line_is_a_heading_in_a_story_that_has_others():
    line = "Ferry owners face scrutiny"
    assert cnn_story(3, line)[1] == PROSE
    sections = [*PROSE[:3], line, *PROSE[3:], "Long wait", *PROSE[:3], "Anger on shore", *PROSE[3:]]
    assert cleaned("\n\n".join(sections), corpus="cnn").split("\n\n") == sections


def test_a_sites_questions_are_links_above_headings_and_stay_above_answers():
    questions = [f"Harbor.com: Is the {thing} safe?" for thing in ("ferry", "pier", "quay")]
    interview = [line for pair in zip(questions, PROSE, strict=False) for line in pair]
    paragraphs, kept = cnn_story(3, *interview)
    assert kept == paragraphs
    sections = [line for question in questions for line in (question, "Long wait", PROSE[0])]
    assert cnn_story(3, *sections)[1] == cnn_story(3, *["Long wait", PROSE[0]] * 3)[0]


def test_a_closing_note_on_a_writer_goes_unless_the_story_names_the_writer():
    note = "Jo Marlin is a freelance writer based in Leeds."
    assert cnn_story(6, note)[1] == PROSE
    for before, lines in [(6, ["Marlin was on board.", note]), (3, [note])]:
        paragraphs, kept = cnn_story(before, *lines)
        assert kept == paragraphs


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("How to survive a shipwreck .", []),
        ("Relatives: Long wait on the quay .", ["Relatives: Long wait on the quay."]),
        ("Got that? Ferry timetable for 2031 .", ["Got that? Ferry timetable for 2031."]),
        ("They could raise Orsia's oldest ferry .", ["They could raise Orsia's oldest ferry."]),
    ],
)
def test_a_table_that_runs_paragraphs_together_loses_links_and_keeps_headings(line, kept):
    text = " ".join([*PROSE[:3], line, *PROSE[3:]])
    assert cleaned(text, corpus="cnn") == " ".join([*PROSE[:3], *kept, *PROSE[3:]])


def test_only_cnn_leaves_bare_headlines():
    text = "\n\n".join([*PROSE, "Ferry safety record under scrutiny"])
    assert cleaned(text) == text
    assert cleaned(text, corpus="cnn") == "\n\n".join(PROSE)


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("LEAD: It fell.\n\nSo.\n\nIt fell.\n\nSo.\n\nIt rose.", "It fell.\n\nSo.\n\nIt rose."),
        ("LEAD: It fell.\n\nIt rose.", "It fell.\n\nIt rose."),
        ("It fell. Correction: May 1, 2007, Tuesday It rose.", "It fell."),
        ("*3*** PIERS **\n\n*3*Qtr to Dec 31", "PIERS\n\nQtr to Dec 31"),
        ("''He said, 'Go,''' she said.", "\"He said, 'Go,'\" she said."),
    ],
)
def test_nyt_typesetting_is_undone(raw, clean):
    assert cleaned(raw, corpus="nyt") == clean


def test_a_summary_keeps_its_words():
    summary = ["NEW: Watch the pier fall .", "Read more: Jo Ng contributed to this report"]
    article = clean_article(Article("a", "It fell.", summary))
    assert article.summary == ["NEW: Watch the pier fall.", summary[1]]
    assert clean_article(Article("a", "It fell.", "\u2013 A pier fell.")).summary == "A pier fell."


def test_nyt_lead_correction_and_abstract_suffix():
    text = (
        "LEAD: It fell.\n\nIt fell.\n\n''No,'' he said [Page C4].\n\nCorrection: May 1, 2007 Oops."
    )
    summary = ["Pier falls", "chief denies it (S)", "photos and map", "photo of pier (M)"]
    article = clean_article(Article("1", text, summary, corpus="nyt"))
    assert article.text == 'It fell.\n\n"No," he said.'
    assert article.summary == ["Pier falls", "chief denies it"]


def test_an_article_that_is_all_furniture_is_rejected():
    assert clean_article(Article("a", "Scroll down for video")).reason == "no_article"
