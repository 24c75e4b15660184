import gzip
import hashlib
import json
from collections import Counter

import pytest

from schemas import NewsmillError
from tests.jobs import tar_bytes, write_files
from transforms.readers.listing import list_inputs
from transforms.readers.reading import read_files
from transforms.readers.settings import ReadingSettings
from transforms.readers.splits import describe_methods, hash_split
from transforms.support import storage

URL = "http://web.archive.org/web/2015id_/http://news.example/a"
LISTED = hashlib.sha1(URL.encode()).hexdigest()
HASHED = (hash_split("a"), "hash")


def nitf(date="20070101", abstract="Mill burns"):
    return (
        f'<nitf><pubdata date.publication="{date}T000000"/><abstract>{abstract}</abstract>'
        '<block class="full_text"><p>A mill burned.</p></block></nitf>'
    ).encode()


def row(**cells):
    return json.dumps({"id": "a", "article": "A", "highlights": "a"} | cells) + "\n"


@pytest.fixture
def split(tmp_path):
    """Each id's split and rule. The warnings are left in `split.warnings`."""

    def split(files, given="", lists=(), **choices):
        write_files(tmp_path, files)
        settings = ReadingSettings(split_lists=[tmp_path / name for name in lists], **choices)
        listing = list_inputs([f"{tmp_path}/{given}"], settings)
        found = list(read_files(listing.files, settings, listing.lists, listing.notes))
        split.warnings = " ".join(listing.warnings)
        return {article.doc_id: (article.split, method) for article, method in found}

    return split


@pytest.mark.parametrize("given", ["", "cnn", "cnn/stories"])
@pytest.mark.parametrize(
    "name", ["url_lists/all_val.txt.gz", "all_val.txt", "cnn/wayback_validation_urls.txt"]
)
def test_published_lists_are_found_and_the_rest_is_train(split, name, given):
    listing = f"{URL}\r\n".encode()
    files = {f"cnn/stories/{key}.story": "A" for key in (LISTED, "0" * 40)}
    files |= {name: gzip.compress(listing) if name.endswith("gz") else listing}
    assert split(files | {"cnn/stories/1.xml": nitf()}, given) == {
        LISTED: ("validation", "list"),
        "0" * 40: ("train", "not_held_out_by_lists"),
        "0000001": ("test", "date"),
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test.ids", "868108.txt\n"),
        ("test.txt", "\ufeff0868108 \r\n"),
        ("test.txt", "1996/08/01/0868108.xml"),
        ("test.txt", "1996/08/01/0868108"),
        ("test.csv", "id\n868108.0\n"),
        ("splits.json", '{"train": ["1"], "test": [868108]}'),
    ],
)
def test_a_list_may_spell_an_id_in_many_ways(split, name, content):
    found = split({name: content, "0868108.xml": nitf("19960801")}, lists=[name])
    assert found == {"0868108": ("test", "list")}


def test_ids_that_pandas_wrote_as_floats_match_their_lists(split):
    files = {"news.csv": "id,article\n101.0,A\n1.5,B\n", "split_lists/test.txt": "101"}
    assert split(files)["101"] == ("test", "list")


def test_lists_may_lie_among_the_articles_and_name_them_by_url(split):
    assert split({"news.jsonl": row(id=URL), "test.txt": URL}, lists=[""]) == {
        URL: ("test", "list")
    }
    assert not split.warnings


def test_an_id_in_two_lists_is_an_error(split):
    with pytest.raises(NewsmillError, match=r"test\.txt lists a, which is also in validation"):
        split({"l/dev.txt": "a", "l/test.txt": "a", "a.txt": "A"}, lists=["l"])


@pytest.mark.parametrize(
    ("files", "lists"),
    [
        ({"test_ids.txt": "12\n13\n"}, []),
        ({"split_lists/test.txt": "b", "split_lists/held_out.txt": "a"}, ["split_lists"]),
        ({"more.tgz": tar_bytes({"url_lists/all_test.txt": URL.encode()})}, []),
    ],
)
def test_a_list_that_is_not_used_is_no_article_and_is_reported(split, files, lists):
    assert list(split(files | {"a.story": "A"}, lists=lists)) == ["a"]
    assert "1 split list was not used" in split.warnings


@pytest.mark.parametrize(
    ("files", "given", "expected"),
    [
        ({"train.jsonl": row(split="test")}, "", ("test", "column")),
        ({"test/validation-00000-of-00001.jsonl": row()}, "", ("validation", "file_name")),
        ({"test-cricket.jsonl": row()}, "", ("test", "file_name")),
        ({"train/test-cricket.jsonl": row()}, "", ("train", "folder_name")),
        ({"Dev/2020/a.story": "A"}, "", ("validation", "folder_name")),
        ({"split=test/0.jsonl": row()}, "*/*.jsonl", ("test", "folder_name")),
        ({"x.tgz": tar_bytes({"test/a.story": b"A"})}, "x.tgz", ("test", "folder_name")),
        ({"test.tgz": tar_bytes({"a.story": b"A"})}, "test.tgz", ("test", "folder_name")),
        ({"x.tgz": tar_bytes({"test.jsonl": row().encode()})}, "", ("test", "file_name")),
        ({"test/a.story": "A", "train/b.story": "B"}, "test", ("test", "folder_name")),
        ({"dev/news.jsonl": row()}, "dev/news.jsonl", HASHED),
        ({"test-cricket/a.story": "A"}, "", HASHED),
        ({"latest.jsonl": row(date="2020-01-01")}, "", HASHED),
        ({"test.txt": "A test."}, "", (hash_split("test"), "hash")),
        ({"1.xml": nitf("20060630")}, "", ("train", "date")),
        ({"1.xml": nitf("20061231")}, "", ("validation", "date")),
    ],
)
def test_without_lists(split, files, given, expected):
    assert list(split(files, given).values()) == [expected]


def test_the_salience_papers_split_from_the_archive_as_it_ships(split):
    month = {f"01/02/{n:07d}.xml": nitf(abstract="" if n == 1 else "Fire") for n in range(1, 301)}
    files = {
        "nyt.tgz": tar_bytes({"nyt_corpus/data/2007/01.tgz": tar_bytes(month)}),
        "data/test_docno.txt": "".join(f"{n}.txt\n" for n in range(1, 21)),
        "data/train_val_docno.txt": "".join(f"{n}.txt\n" for n in range(21, 291)),
    }
    found = split(files, "nyt.tgz", ["data"], only_listed=True, only_with_summary=True)
    assert sorted(map(int, found)) == list(range(2, 291))
    counts = Counter(found.values())
    assert counts["test", "list"] == 19 and len(counts) == 3
    assert 15 < counts["validation", "carved_from_training"] < 40
    assert "10 documents were skipped" in split.warnings and "1 article was" in split.warnings

    assert split({}, "nyt.tgz", ["data"])["0000300"] == ("train", "not_held_out_by_lists")
    assert "10 articles are in no split list" in split.warnings


def test_validation_is_carved_only_from_training(split):
    files = {"train.jsonl": row(), "test.jsonl": row(id="b")}
    found = split(files, validation_share=1)
    assert found == {"a": ("validation", "carved_from_training"), "b": ("test", "file_name")}


def test_only_listed_needs_lists(split):
    with pytest.raises(NewsmillError, match="--only_listed needs lists"):
        split({"a.story": "A"}, only_listed=True)


def test_a_forbidden_folder_above_the_input_ends_the_search_for_lists(split, monkeypatch):
    def walk(folder):
        raise storage.AccessDenied(folder)

    monkeypatch.setattr(storage, "walk", walk)
    assert split({"a.story": "A"}) == {"a": HASHED}


def test_the_rules_are_put_in_words():
    line = describe_methods({"file_name": 2, "list": 1000})
    assert line == "Splits were chosen by the split lists (1,000), by the file's name (2)"


def test_the_hash_holds_out_a_tenth():
    counts = Counter(hash_split(str(number)) for number in range(10_000))
    assert 430 < counts["validation"] < 570 and 430 < counts["test"] < 570
