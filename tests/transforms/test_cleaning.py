import pytest

from transforms.articles import Article
from transforms.cleaning import clean_article

STAMPS = (
    "PUBLISHED:\n\n18:51 EST, 2 January 2013\n\n\n| \n\nUPDATED:\n\n12:35 EST, 3 January 2013\n\n"
)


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
        "By Monday, the pier had fallen.",
        "By Christmas.\n\nThat was the plan.",
        "The Cable News Network (CNN) said that it fell.",
        "Watch makers went on strike. He paused . . . and left.",
        "He said \u00abno\u00bb",
        "Left to right: the mayor and her deputy",
    ],
)
def test_the_story_stays(text):
    assert clean_article(Article("a", text)).text == text


def test_nyt_lead_correction_and_abstract_suffix():
    text = (
        "LEAD: It fell.\n\nIt fell.\n\n''No,'' he said [Page C4].\n\nCorrection: May 1, 2007 Oops."
    )
    summary = ["Pier falls", "chief denies it (S)", "photo", "map (M)"]
    article = clean_article(Article("1", text, summary, corpus="nyt"))
    assert article.text == 'It fell.\n\n"No," he said.'
    assert article.summary == ["Pier falls", "chief denies it"]


def test_an_article_that_is_all_furniture_is_rejected():
    assert clean_article(Article("a", "Scroll down for video")).reason == "no_article"
