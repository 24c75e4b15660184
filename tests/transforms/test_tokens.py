import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from transforms.annotation.boundaries import CONTINUES, MAX_SENTENCE_TOKENS
from transforms.annotation.lemmas import lemma
from transforms.annotation.tokens import shared_tokeniser

PIECES = st.sampled_from(
    [*" \n.?!\"'()-,\u2014\u201c\u00a0", "\n\n", "--", "Mr.", "No.", "I", "10", "war", "Police"]
) | st.sampled_from(["n't", "re-", "www.", "p.m.", "[1]", "\U0001f600"])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("fled--police gave chase", "fled -- police gave chase"),
        ("the pier --built here-- fell", "the pier -- built here -- fell"),
        ('"a wreck"\u2014and left', '" a wreck " \u2014 and left'),
        (
            "(all new)\u2014sank\u2014on 3\u20134 May",
            "( all new ) \u2014 sank \u2014 on 3\u20134 May",
        ),
        ("on Friday.Divers came", "on Friday . Divers came"),
        ("re-elected and cross-examined", "re-elected and cross-examined"),
        ("an out-of-date ferry", "an out - of - date ferry"),
        ("Supt. Ng of No. 10 said no.", "Supt. Ng of No. 10 said no ."),
        ("in World War I.", "in World War I ."),
        ("see www.Example.org/a--b", "see www.Example.org/a--b"),
        ("IT DIDN'T SINK (aged 8):", "IT DID N'T SINK ( aged 8 ) :"),
    ],
)
def test_words_are_parted_from_what_is_stuck_to_them(text, tokens):
    assert shared_tokeniser().tokenise(text)[0] == tokens.split()


@given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join))
def test_every_character_but_space_is_in_one_token_and_every_token_in_one_run(text):
    words, starts = shared_tokeniser().tokenise(text)
    assert "".join(words) == "".join(text.split()) and all(words)
    assert all(text.startswith(word, at) for word, at in zip(words, starts, strict=True))
    assert starts == sorted(set(starts))
    runs = shared_tokeniser().runs(text)
    assert [start for run in runs for start in run.starts] == starts
    for run in runs:
        assert "\n\n" not in text[run.starts[0] : run.starts[-1]]


@pytest.mark.parametrize("unit", ["run ", ". , ; ", "one, two; ", "A. ", "!", "a-"])
def test_text_with_no_boundary_is_cut_into_bounded_runs(unit):
    runs = shared_tokeniser().runs(unit * 2000)
    assert max(len(run.words) for run in runs) <= MAX_SENTENCE_TOKENS
    assert "".join(itertools.chain(*(run.words for run in runs))) == unit.replace(" ", "") * 2000


@pytest.mark.parametrize(
    "sentences",
    [
        ["The pier fell on Friday.", "Divers came."],
        ["Fares rose in 2019.", "The firm hired staff.", '"We are glad," she said.'],
        ["It was built in World War I.", "Boats still use it."],
        ["They all met at 5 p.m.", "Police came later."],
        ["She moved to the U.S.", "He stayed."],
        ["Asst. Supt. Jo Ng thanked Pres. Hale and Msgr. Ruiz."],
        ["He left Yahoo! Sports in May."],
        ["Jo Q. Ng left at 5 p.m. Friday."],
        ['"Was it moored?" Mr Ng demanded.'],
        ['"Jump!" the captain shouted.'],
        ["'Who sailed?' Jo Ng, a diver, asked the crew."],
    ],
)
@pytest.mark.parametrize("space", [" ", "\n"])
def test_sure_boundaries_leave_the_parser_no_choice(sentences, space):
    runs = shared_tokeniser().runs(space.join(sentences))
    assert ["".join(run.words) for run in runs] == [s.replace(" ", "") for s in sentences]
    assert all(mark == CONTINUES for run in runs for mark in run.marks[1:])


def test_a_sentence_begins_after_a_stop_with_no_space():
    runs = shared_tokeniser().runs('It fell on Friday.Fares rose in 2019.Ng left."Good," he said.')
    assert [run.words[0] for run in runs] == ["It", "Fares", "Ng", '"']


@pytest.mark.parametrize(
    ("word", "tag", "expected"),
    [
        ("singing", "VBG", "sing"),
        ("swinging", "VBG", "swing"),
        ("spalled", "VBD", "spall"),
        ("Fled", "VBD", "flee"),
        ("rebuilt", "VBN", "rebuild"),
        ("re-elected", "VBN", "reelect"),
        ("re-signed", "VBD", "re-sign"),
        ("cross-examined", "VBD", "cross-examine"),
        ("vlogged", "VBD", "vlog"),
        ("crashes", "NNS", "crash"),
        ("taxis", "NNS", "taxi"),
        ("n\u2019t", "RB", "not"),
        ("Rangers", "NNPS", "Rangers"),
    ],
)
def test_lemmas(word, tag, expected):
    assert lemma(word, tag) == expected
