import gzip
import hashlib
from collections import Counter

import pytest

from schemas import NewsmillError
from tests.jobs import write_files
from transforms.articles import Article
from transforms.readers.listing import find_split_lists
from transforms.readers.splits import SplitLists, hash_split

URL = "http://web.archive.org/web/2015id_/http://news.example/a"
LISTED = hashlib.sha1(URL.encode()).hexdigest()


def test_url_lists_are_found_beside_the_input_and_the_rest_is_train(tmp_path):
    listing = gzip.compress(f"{URL}\r\n".encode())
    write_files(tmp_path, {"url_lists/all_val.txt.gz": listing, "cnn/stories/a.story": "A"})
    lists = SplitLists.read(find_split_lists([], [f"{tmp_path}/cnn/stories"]), False)
    assert lists.assign(Article(LISTED, "A"), "a.story") == ("validation", "list")
    assert lists.assign(Article("0" * 40, "A"), "a.story") == ("train", "not_held_out_by_lists")
    assert lists.assign(Article("0000001", "A", date="20070101"), "1.xml") == ("test", "date")


def test_nyt_ids_match_as_numbers(tmp_path):
    write_files(tmp_path, {"test.ids": "868108.txt\n0129961\n"})
    lists = SplitLists.read([f"{tmp_path}/test.ids"], True)
    for doc_id in ("0868108", "0129961"):
        assert lists.assign(Article(doc_id, "A", date="19990101"), "1.xml") == ("test", "list")


def test_an_id_in_two_lists_is_an_error(tmp_path):
    write_files(tmp_path, {"dev.txt": "a", "test.txt": "a"})
    with pytest.raises(NewsmillError, match=r"test\.txt lists a, which is also in validation"):
        SplitLists.read(find_split_lists([str(tmp_path)], []), True)


@pytest.mark.parametrize(
    ("article", "path", "expected"),
    [
        (Article("a", "A", split="test"), "/d/train.csv", ("test", "column")),
        (Article("a", "A"), "/test/validation-00000-of-00001.parquet", ("validation", "file_name")),
        (Article("a", "A"), "/d/val.source", ("validation", "file_name")),
        (Article("a", "A"), "/test/latest.csv", (hash_split("a"), "hash")),
        (Article("a", "A"), "/d/test.txt", (hash_split("a"), "hash")),
        (Article("1", "A", date="20060630"), "1.xml", ("train", "date")),
        (Article("1", "A", date="20061231"), "1.xml", ("validation", "date")),
    ],
)
def test_without_lists(article, path, expected):
    assert SplitLists().assign(article, path) == expected


def test_the_hash_holds_out_a_tenth():
    counts = Counter(hash_split(str(number)) for number in range(10_000))
    assert 430 < counts["validation"] < 570 and 430 < counts["test"] < 570
