import pytest

from schemas import NewsmillError
from tests.jobs import write_files
from transforms.readers.listing import list_inputs


def test_a_folder_gives_its_data_and_reports_the_rest(tmp_path):
    data = ["a b/1.txt", "c/1.txt", "t.source", "t.target", "x.STORY"]
    clutter = [
        ".DS_Store",
        "Thumbs.db",
        "__MACOSX/._x.story",
        "README.txt",
        "url_lists/all_val.txt",
    ]
    earlier_output = ["out/train/part-0123abcd-00000-00000.parquet", "out/_newsmill/job.json"]
    write_files(tmp_path, dict.fromkeys([*data, *clutter, *earlier_output, "p.jpg"], "A"))
    listing = list_inputs([str(tmp_path), f"{tmp_path}/c"])
    assert [file.name for file in listing.files] == ["a b/1.txt", "c/1.txt", "t.source", "x.STORY"]
    assert listing.files[2].target == f"{tmp_path}/t.target"
    assert listing.ignored == [f"{tmp_path}/p.jpg"]


@pytest.mark.parametrize("inputs", [["t.source"], ["t.source", "t.target"], ["t.*"], ["*.source"]])
def test_a_source_file_brings_its_target(tmp_path, inputs):
    write_files(tmp_path, {"t.source": "A", "t.target": "a"})
    (file,) = list_inputs([f"{tmp_path}/{name}" for name in inputs]).files
    assert (file.name, file.target) == ("t.source", f"{tmp_path}/t.target")


def test_brackets_in_a_real_name_are_not_a_glob(tmp_path):
    write_files(tmp_path, {"news [1]/a.txt": "A"})
    assert [file.name for file in list_inputs([f"{tmp_path}/news [1]"]).files] == ["a.txt"]


def test_the_digest_follows_content_not_place(tmp_path):
    write_files(tmp_path, {"a/x.txt": "One", "b/x.txt": "One", "c/x.txt": "Two"})
    a, b, c = (list_inputs([f"{tmp_path}/{name}"]).digest for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone", "does not exist"),
        ("*.story", "does not exist"),
        ("empty.csv", "is empty"),
        ("photos", "holds no file to read"),
        ("photos/p.jpg", "no known format"),
        ("lone.target", "holds no file to read"),
    ],
)
def test_an_input_with_nothing_to_read_is_an_error(tmp_path, name, message):
    write_files(tmp_path, {"empty.csv": "", "photos/p.jpg": "A", "lone.target": "A"})
    with pytest.raises(NewsmillError, match=message):
        list_inputs([f"{tmp_path}/{name}"])
