"""The GUM, ECB+ and FrameNet converters, on invented corpora in the sources' formats."""

import nltk
import pytest

from schemas.errors import NewsmillError
from tagger_training.prepare import ecbplus, framenet, gum
from tagger_training.prepare.detokenise import detokenise
from tagger_training.prepare.sources import Sources

FRAMENET = 'xmlns="http://framenet.icsi.berkeley.edu"'


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def gum_sentence(text, words):
    """A word that begins an EDU is marked with `|`."""
    lines = ["# sent_id = 1", f"# text = {text}"]
    for number, word in enumerate(words.split(), 1):
        misc = "Discourse=joint:1->2" if word.startswith("|") else "_"
        lines.append("\t".join([str(number), word.lstrip("|"), *"_______", misc]))
    return "\n".join(lines) + "\n\n"


def test_gum_has_no_reddit_and_no_non_commercial_training_text(tmp_path):
    write(
        tmp_path / "gum/splits.md",
        "# Splits\n## dev\n  * GUM_fiction_b\n  * GUM_reddit_c\n## test\n## test2\n"
        "  * GENTLE_poetry_d\n## train\n  * GUM_news_a\n  * GUM_whow_e\n",
    )
    document = (
        "# meta::author = Ann\n# meta::sourceURL = u?a=b\n# meta::title = Owls\n# newpar\n"
        + gum_sentence("Owls", "|Owls")
        + "# newpar\n"
        + gum_sentence("Go, if able.", "|Go , |if able .")
        + gum_sentence("Now", "|Now")
    )
    for name in ("GUM_news_a", "GUM_fiction_b"):
        write(tmp_path / f"gum/dep/{name}.conllu", document)
    news = {
        "id": "GUM_news_a",
        "source": "gum-11.1",
        "genre": "news",
        "licence": "CC-BY-2.5",
        "licence_class": "attribution",
        "title": "Owls",
        "author": "Ann",
        "url": "u?a=b",
        "text": "Owls\n\nGo, if able. Now",
        "sentences": [[0, 4], [6, 18], [19, 22]],
        "edus": [[0, 4], [6, 9], [10, 18], [19, 22]],
        "tokens": [[0, 4], [6, 8], [8, 9], [10, 12], [13, 17], [17, 18], [19, 22]],
    }
    fiction = news | {"id": "GUM_fiction_b", "genre": "fiction"}
    fiction |= {"licence": "CC-BY-NC-SA-3.0", "licence_class": "non-commercial"}
    files = gum.convert(Sources(tmp_path))
    assert files == {"edu/gum.train": [news], "edu/gum.dev": [fiction], "edu/gum.test": []}


def test_ecbplus_keeps_checked_events_and_never_opens_held_out_topics(tmp_path):
    root = tmp_path / "EventStoryLine/ECB+_LREC2014"
    write(
        root / "ECBplus_coreference_sentences.csv",
        "Topic,File,Sentence Number\n1,1ecb,1\n2,1ecb,1\n36,1ecb,1\n",
    )
    lines = ["http : / / a", "Ann gave it up , quitting .", "Bo left"]
    words = [(number, word) for number, line in enumerate(lines) for word in line.split()]
    tokens = "".join(
        f'<token t_id="{t}" sentence="{s}">{word}</token>' for t, (s, word) in enumerate(words, 1)
    )
    document = f"""<Document>{tokens}<Markables>
        <NEG_ACTION_STATE m_id="1"><token_anchor t_id="11"/></NEG_ACTION_STATE>
        <ACTION_OCCURRENCE m_id="2"><token_anchor t_id="7"/><token_anchor t_id="9"/>
        </ACTION_OCCURRENCE>
        <ACTION_OCCURRENCE m_id="3"><token_anchor t_id="14"/></ACTION_OCCURRENCE>
        <HUMAN_PART_PER m_id="4"><token_anchor t_id="6"/></HUMAN_PART_PER>
        <ACTION_OCCURRENCE m_id="5" TAG_DESCRIPTOR="quitting"/>
        </Markables><Relations><CROSS_DOC_COREF>
        <source m_id="1"/><source m_id="2"/><source m_id="3"/><target m_id="5"/>
        </CROSS_DOC_COREF></Relations></Document>"""
    for topic in (1, 2):
        write(root / f"ECB+/{topic}/{topic}_1ecb.xml", document)
    record = {
        "source": "ecb+",
        "url": "http://a",
        "text": "Ann gave it up, quitting.\nBo left",
        "sentences": [[0, 25], [26, 33]],
        "annotated_sentences": [[0, 25]],
        "events": [
            {
                "id": "e2",
                "start": 4,
                "end": 14,
                "type": "ACTION_OCCURRENCE",
                "parts": [[4, 8], [12, 14]],
            },
            {"id": "e1", "start": 16, "end": 24, "type": "NEG_ACTION_STATE"},
        ],
        "relations": [{"type": "coref", "head": "e2", "tail": "e1"}],
    }
    assert ecbplus.convert(Sources(tmp_path)) == {
        "triggers/ecbplus.train": [record | {"id": "1_1ecb", "topic": 1}],
        "triggers/ecbplus.dev": [record | {"id": "2_1ecb", "topic": 2}],
    }


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("`` It 's $ 2 , 000 . 50 , '' he said", '"It\'s $2,000.50," he said'),
        ("the U . S . at 1 : 30 ( a know - all )", "the U.S. at 1:30 (a know-all)"),
        ('a " b " - c . "', 'a "b" - c."'),
    ],
)
def test_detokenise_restores_usual_spacing(words, text):
    assert detokenise(words.split())[0] == text


def sentence(number, text, *annotations):
    """Each annotation is its attributes, then the inclusive spans of its target."""
    sets = "".join(
        f'<annotationSet {attributes}><layer name="Target">'
        + "".join(f'<label name="Target" start="{a}" end="{b}"/>' for a, b in spans)
        + "</layer></annotationSet>"
        for attributes, *spans in annotations
    )
    return f'<sentence ID="{number}"><text>{text}</text>{sets}</sentence>'


@pytest.fixture
def release(tmp_path):
    root = tmp_path / "corpora/framenet_v17"
    unit = 'luName="give up.v" frameName="Yielding"'
    split, whole = (unit, (0, 3), (8, 9)), (unit, (3, 6), (8, 9))
    stray = (unit, (0, 3), (8, 8))
    documents = {
        "ANC__Invented": sentence(1, "Give it up", split, split, (unit, (5, 99)), stray)
        + sentence(2, "we gave up", whole),
        "KBEval__MIT": sentence(3, "We gave up .", whole),
    }
    for name, body in documents.items():
        write(root / f"fulltext/{name}.xml", f"<fullText {FRAMENET}>{body}</fullText>")
    exemplars = (
        sentence(4, "I give up", ("", (2, 8)))
        + sentence(5, "We gave up!", ("", (3, 9)))
        + sentence(6, "Not annotated")
    )
    write(
        root / "lu/lu1.xml",
        f'<lexUnit {FRAMENET} name="give up.v" frame="Quitting">'
        f"<subCorpus>{exemplars}</subCorpus></lexUnit>",
    )
    for frame in ("Quitting", "Yielding"):
        body = f'<frame {FRAMENET} name="{frame}"><lexUnit name="give up.v"/></frame>'
        write(root / f"frame/{frame}.xml", body)
    return root


def test_framenet_keeps_dev_sentences_out_of_training_and_the_counts(tmp_path, release):
    def record(number, source, text, **target):
        targets = [{"lemma": "give up", "pos": "v", "frame": "Yielding", **target}]
        return {"id": f"fn17/{number}", "source": source, "text": text, "targets": targets}

    train = record(1, "fn17-fulltext", "Give it up", start=0, end=10, parts=[[0, 4], [8, 10]])
    dev = record(3, "fn17-fulltext", "We gave up .", start=3, end=10)
    exemplar = record(4, "fn17-exemplar", "I give up", start=2, end=9, frame="Quitting")
    senses = [
        {"frame": "Yielding", "train": 1, "exemplars": 0},
        {"frame": "Quitting", "train": 0, "exemplars": 1},
    ]
    assert framenet.convert(Sources(tmp_path, release)) == {
        "frames/fulltext.train": [train | {"doc": "ANC__Invented"}],
        "frames/fulltext.dev": [dev | {"doc": "KBEval__MIT"}],
        "frames/fulltext.test": [],
        "frames/exemplars.train": [exemplar],
        "frames/lexical_units": [{"lemma": "give up", "pos": "v", "frames": senses}],
    }


def test_framenet_is_found_through_nltk(tmp_path, release, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    assert framenet.convert(Sources(tmp_path)) == framenet.convert(Sources(tmp_path, release))


def test_missing_framenet_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(NewsmillError, match=r"nltk\.downloader framenet_v17"):
        framenet.convert(Sources(tmp_path))
