"""The command, on an invented HiEve, and fetching, from a local repository."""

import subprocess

import pytest

from schemas.errors import NewsmillError
from tagger_training.gold import gold_records
from tagger_training.prepare.__main__ import main
from tagger_training.prepare.sources import Repository, Sources

ARTICLE = """<ArticleInfo><Text>Shots in the war</Text><Events>
<EventMentionInfo><ID>2</ID><AnchorText>war</AnchorText><Type>Occurrence</Type>
<Position>13</Position></EventMentionInfo>
<EventMentionInfo><ID>1</ID><AnchorText>Shots</AnchorText><Type>Occurrence</Type>
<Position>0</Position></EventMentionInfo>
</Events><Relations><HierarchyRelationInfo>
<SuperEventID>2</SuperEventID><SubEventID>1</SubEventID><Type>SuperSub</Type>
</HierarchyRelationInfo></Relations></ArticleInfo>"""
CLOSURE = "Text\tShots in the war\nRelation\t1\t2\tSubSuper\ttrue\nRelation\t1\t3\tNoRel\ttrue\n"


@pytest.fixture
def articles(tmp_path):
    folder = tmp_path / "JointConstrainedLearning/hievents_v2"
    (folder / "processed").mkdir(parents=True)
    for number in (1, 10, 2, 3, 4):
        (folder / f"article-{number}.xml").write_text(ARTICLE)
        (folder / f"processed/article-{number}.tsvx").write_text(CLOSURE)
    return folder


def prepare(folder, output="gold"):
    return main(["--sources", str(folder), "--output", str(folder / output), "--only", "hieve"])


def test_the_command_writes_files_that_training_reads(tmp_path, articles, capsys):
    assert prepare(tmp_path) == 0
    assert capsys.readouterr().out.splitlines() == [
        "subevents/hieve.train.jsonl.gz: 3 records, 6 events, 3 relations",
        "subevents/hieve.dev.jsonl.gz: 1 records, 2 events, 1 relations",
        "subevents/hieve.test.jsonl.gz: 1 records, 2 events, 1 relations",
    ]
    links = [{"type": "parent_of", "head": "e2", "tail": "e1"}]
    assert gold_records(tmp_path / "gold", "subevents", "dev") == [
        {
            "id": "article-3",
            "source": "hieve-v2",
            "text": "Shots in the war",
            "events": [
                {"id": "e1", "start": 0, "end": 5, "type": "Occurrence"},
                {"id": "e2", "start": 13, "end": 16, "type": "Occurrence"},
            ],
            "relations": links,
            "annotated_relations": links,
        }
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARTICLE[:50], "ParseError"),
        (ARTICLE.replace(">13<", ">12<"), "'war' is not at offset 12"),
        ("<ArticleInfo/>", "<ArticleInfo> has no <Text>"),
    ],
)
def test_bad_input_is_one_line_with_file_and_cause(tmp_path, articles, capsys, text, cause):
    (articles / "article-2.xml").write_text(text)
    assert prepare(tmp_path) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert str(articles / "article-2.xml") in line and cause in line
    assert not (tmp_path / "gold").exists()


def test_a_missing_file_is_named(tmp_path, articles, capsys):
    (articles / "processed/article-2.tsvx").unlink()
    assert prepare(tmp_path) == 1
    assert "article-2.tsvx: No such file" in capsys.readouterr().err


def test_an_unwritable_output_is_named(tmp_path, articles, capsys):
    (tmp_path / "file").touch()
    assert prepare(tmp_path, "file") == 1
    assert f"Cannot write {tmp_path / 'file'}" in capsys.readouterr().err


@pytest.fixture
def first_commit(tmp_path):
    """The first of two commits in the repository `host/owner/corpus`."""
    folder = tmp_path / "host/owner/corpus"
    (folder / "data").mkdir(parents=True)

    def git(*arguments):
        settings = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        return subprocess.check_output(["git", *settings, *arguments], cwd=folder, text=True)

    git("init", "-q")
    git("config", "uploadpack.allowFilter", "true")
    git("config", "uploadpack.allowAnySHA1InWant", "true")
    for text in ("pinned", "later"):
        (folder / "data/words.txt").write_text(text)
        (folder / "unwanted.txt").write_text(text)
        git("add", ".")
        git("commit", "-q", "--no-gpg-sign", "-m", text)
    return git("rev-parse", "HEAD~").strip()


@pytest.fixture
def sources(tmp_path):
    return Sources(tmp_path / "sources", host=(tmp_path / "host").as_uri())


def test_fetching_takes_the_wanted_paths_of_the_pinned_commit(sources, first_commit):
    folder = sources.checkout(Repository("owner/corpus", first_commit, ("data",)))
    assert list(sources.folder.iterdir()) == [folder]
    assert sorted(path.name for path in folder.iterdir()) == [".git", "data"]
    assert (folder / "data/words.txt").read_text() == "pinned"


def test_an_existing_checkout_is_used_as_it_is(sources):
    (sources.folder / "corpus-old").mkdir(parents=True)
    folder = sources.checkout(Repository("owner/corpus", "1" * 40, ("data",), "-old"))
    assert folder == sources.folder / "corpus-old" and not any(folder.iterdir())


def test_a_failed_fetch_leaves_nothing_behind(sources, first_commit):
    with pytest.raises(NewsmillError, match=r"^Cannot fetch \S+/owner/corpus into .+\Z"):
        sources.checkout(Repository("owner/corpus", "1" * 40, ("data",)))
    assert not any(sources.folder.iterdir())
