"""The semantic role converters, on invented corpora in the sources' formats."""

import zipfile

import pytest

from schemas.errors import NewsmillError
from tagger_training.prepare import ewt, masc, pb_examples, qanom
from tagger_training.prepare.propbank import read_skeletons
from tagger_training.prepare.sources import Sources

SKELETON = """\
d 0 0 [WORD] NNS (TOP(S(NP*) - - * (ARG0*)
d 0 1 [WORD] VBP (VP* have have.01 (V*) *
d 0 2 [WORD] VBN (VP* give give_up.07 * (V*
d 0 3 [WORD] RP (PRT*))) - - * *)
d 0 4 [WORD] . *)) - - * *
"""
TAGS = ["NNS", "VBP", "VBN", "RP", "."]
PREDICATES = [
    {"index": 1, "lemma": "have", "roleset": "have.01", "pos": "verb", "args": [], "aux": True},
    {
        "index": 2,
        "lemma": "give",
        "roleset": "give_up.07",
        "pos": "verb",
        "args": [{"role": "ARG0", "start": 0, "end": 1}],
        "words": [2, 3],
    },
]
QANOM_HEADER = (
    "qasrl_id,sentence,target_idx,is_verbal,verb_form,question,answer_range,"
    "wh,subj,obj,obj2,prep,is_passive\n"
)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def conllu(words):
    """A sentence from NUMBER:FORM:TAG items. A final `+` means that no space follows."""
    lines = ["# sent_id = 1"]
    for word in words.split():
        number, form, tag = word.removesuffix("+").split(":")
        misc = "SpaceAfter=No" if word.endswith("+") else "_"
        lines.append("\t".join([number, form, "_", "_", tag, *"____", misc]))
    return "\n".join(lines) + "\n\n"


@pytest.fixture
def sources(tmp_path):
    words = conllu("1-2:Owls've:_ 1:Owls:NNS 2:'ve:VBP 3:given:VBN 4:up:RP+ 4.1:x:_ 5:.:.")
    merged = conllu("1:Owls've:NNS 2:given:VBN 3:up:RP 4:.:.")
    for release, b in (("UD_English-EWT", merged), ("UD_English-EWT-r2.2", words)):
        root = tmp_path / release / "not-to-release"
        texts = {"a": words, "b": b, "c": conllu("1:Nice:JJ 2:toads:NNS"), "d": merged}
        for name, text in texts.items():
            write(root / f"sources/email/{name}.xml.conllu", text)
        for split, names in {"train": "abd", "dev": "c", "test": ""}.items():
            listing = "".join(f"email/{name}.xml.conllu\n" for name in names)
            write(root / f"file-lists/files.{split}", listing)
    for name in "abd":
        path = f"propbank-release/data/google/ewt/email/00/{name}.xml.gold_skel"
        write(tmp_path / path, SKELETON)
    sentence = "Wiki1k:wikinews:7:0:1,The `` sale '' of a building by Ann"
    (tmp_path / "QANom").mkdir()
    with zipfile.ZipFile(tmp_path / "QANom/qanom_dataset.zip", "w") as archive:
        archive.writestr("annot.train.csv", QANOM_HEADER)
        archive.writestr("annot.dev.csv", QANOM_HEADER)
        archive.writestr(
            "annot.test.csv",
            f"{QANOM_HEADER}{sentence},6,False,build,,,,,,,,False\n"
            f"{sentence},2,True,sell,Who sold something?,8:9,who,,something,,,False\n"
            f"{sentence},2,True,sell,What was sold?,5:7~!~6:7,what,,,,,True\n",
        )
    return Sources(tmp_path)


def test_ewt_takes_words_from_the_release_that_fits_and_skips_the_rest(sources):
    def record(doc, tokens, spaces, tags, predicates):
        return {
            "id": f"ewt/{doc}/0",
            "source": "ewt",
            "doc": doc,
            "tokens": tokens,
            "space_after": spaces,
            "xpos": tags,
            "covers": ["verb", "noun", "adj"],
            "predicates": predicates,
        }

    owls = ["Owls", "'ve", "given", "up", "."], [False, True, True, False, True], TAGS, PREDICATES
    assert ewt.convert(sources) == {
        "srl/ewt.train": [record("email-a", *owls), record("email-b", *owls)],
        "srl/ewt.dev": [record("email-c", ["Nice", "toads"], [True, True], ["JJ", "NNS"], [])],
        "srl/ewt.test": [],
    }


def test_masc_aligns_trees_recovers_spacing_and_never_opens_the_news(tmp_path):
    skeletons = tmp_path / "propbank-release/data/oanc/masc/written/00"
    write(skeletons / "letter.gold_skel", f"d 0 0 [WORD] CODE (TOP*) - -\n\n{SKELETON}")
    for news in ("wsj_9999", "19990101_nyt-NEW", "19990101_apw_eng-NEW", "A1.E9-NEW"):
        write(skeletons / f"{news}.gold_skel", "unreadable")
    write(
        tmp_path / "PropBankNew/PropBankNew/PennTreeBank/letter.mrg",
        "( (S (NP (NNS Owls))\n  (VP (VBP 've) (VBN given) (-NONE- *) (RP up)) (. -RRB-)))\n",
    )
    write(tmp_path / "masc/1/txtfiles/letter.txt", "A heading\n\nOwls\u2019ve given\n\tup)")
    assert masc.convert(Sources(tmp_path))["srl/masc.train"] == [
        {
            "id": "masc/letter/1",
            "source": "masc",
            "doc": "letter",
            "tokens": ["Owls", "'ve", "given", "up", ")"],
            "space_after": [False, True, True, False, True],
            "xpos": TAGS,
            "covers": ["verb"],
            "predicates": PREDICATES,
        }
    ]


@pytest.mark.parametrize("cell", ["(ARG0(ARG1*))", "(ARG0*", "*)"])
def test_a_malformed_proposition_is_dropped_and_marks_its_sentence(tmp_path, cell):
    write(tmp_path / "skeleton", SKELETON.replace("(ARG0*)", cell))
    assert read_skeletons(tmp_path / "skeleton") == [(TAGS, PREDICATES[:1], False)]


def test_qanom_separates_eventive_nouns_and_derives_roles(sources):
    args = [
        {"role": "ARG0", "start": 8, "end": 9, "question": "Who sold something?"},
        {"role": "ARG1", "start": 5, "end": 7, "question": "What was sold?"},
        {"role": "ARG1", "start": 6, "end": 7, "question": "What was sold?"},
    ]
    sale = {"index": 2, "lemma": "sell", "roleset": None, "pos": "noun", "args": args}
    assert qanom.convert(sources)["srl/qanom.test"] == [
        {
            "id": "qanom-wikinews/7/0.1",
            "source": "qanom-wikinews",
            "doc": "7",
            "tokens": ["The", '"', "sale", '"', "of", "a", "building", "by", "Ann"],
            "space_after": None,
            "xpos": None,
            "covers": [],
            "predicates": [sale],
            "non_predicates": [6],
        }
    ]


def example(text, at=1, name="", place='start="0" end="0"'):
    words = text.split()
    return (
        f'<example name="{name}" src="made up"><text>{text}</text><propbank>'
        f'<rel relloc="{at}">{words[at]}</rel><arg type="ARG0" {place}>{words[0]}</arg>'
        "</propbank></example>"
    )


def lexicon_examples(sources, roleset, classes, *examples):
    aliases = "".join(f'<alias pos="{pos}">word</alias>' for pos in classes)
    write(sources.folder / "propbank-frames/frames/check.xml", "<malformed")
    write(
        sources.folder / "propbank-frames-v3.4.0/frames/check.xml",
        f'<frameset><predicate><roleset id="{roleset}"><aliases>{aliases}</aliases>'
        f"{''.join(examples)}</roleset></predicate></frameset>",
    )
    return pb_examples.convert(sources)["srl/pb-examples.train"]


def test_lexicon_examples_are_kept_only_if_sound_and_unlike_dev_and_test(sources):
    records = lexicon_examples(
        sources,
        "hoot.99",
        "v",
        example("NICE toads !"),
        example("Owls hoot at the sale of a building by Ann"),
        example("Owls hoot", place='start="?" end="?"'),
        example("Owls hoot", place='start="1" end="1"'),
        example("Owls hoot", at=0),
        example("Owls hoot *PRO*"),
        example("Owls hoot -LRB-"),
    )
    assert [record["id"] for record in records[:-1]] == ["pb-examples/hoot.99/1"]  # Seven words.
    assert records[-1] == {
        "id": "pb-examples/hoot.99/6",
        "source": "pb-examples",
        "doc": "hoot.99",
        "tokens": ["Owls", "hoot", "("],
        "space_after": None,
        "xpos": None,
        "covers": [],
        "predicates": [
            {
                "index": 1,
                "lemma": "hoot",
                "roleset": "hoot.99",
                "pos": "verb",
                "pos_from": "alias",
                "args": [{"role": "ARG0", "start": 0, "end": 1}],
            }
        ],
        "origin": "made up",
    }


def test_eight_words_shared_with_a_test_sentence_exclude_an_example(sources):
    sentence = "Wiki1k:wikinews:8:0:0,a b c d e f g h i,0,False,a,,,,,,,,False\n"
    with zipfile.ZipFile(sources.folder / "QANom/qanom_dataset.zip", "w") as archive:
        for split in ("train", "dev", "test"):
            archive.writestr(f"annot.{split}.csv", QANOM_HEADER + sentence)
    assert lexicon_examples(sources, "hoot.99", "v", example("Owls hoot b c d , e f g h I")) == []


def test_listed_examples_are_excluded(sources):
    assert lexicon_examples(sources, "abandon.01", "v", example("Owls abandon nests")) == []


def test_an_ambiguous_word_class_comes_from_the_name_or_else_the_tagger(sources):
    named, unnamed = example("Their hoot", name="hoot-n"), example("They walked home .")
    records = lexicon_examples(sources, "hoot.99", "nv", named, unnamed)
    classes = [(p["pos"], p["pos_from"]) for record in records for p in record["predicates"]]
    assert classes == [("noun", "name"), ("verb", "tagger")]


@pytest.mark.parametrize(
    ("convert", "path"),
    [
        (qanom.convert, "QANom/qanom_dataset.zip"),
        (ewt.convert, "UD_English-EWT/not-to-release/sources/email/a.xml.conllu"),
        (ewt.convert, "propbank-release/data/google/ewt/email/00/a.xml.gold_skel"),
    ],
)
def test_a_damaged_file_is_named(sources, convert, path):
    write(sources.folder / path, "damaged")
    with pytest.raises(NewsmillError, match=f"{path} is malformed"):
        convert(sources)
