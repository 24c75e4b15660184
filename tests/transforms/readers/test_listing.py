import pytest

from schemas import NewsmillError
from tests.jobs import write_files
from transforms.readers.listing import list_inputs
from transforms.readers.settings import ReadingSettings


def listed(inputs, **settings):
    return list_inputs(list(map(str, inputs)), ReadingSettings(**settings), skip=["_newsmill"])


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
    listing = listed([str(tmp_path), f"{tmp_path}/c"])
    assert [file.name for file in listing.files] == ["a b/1.txt", "c/1.txt", "t.source", "x.STORY"]
    assert listing.files[2].target == f"{tmp_path}/t.target"
    assert listing.warnings == [f"1 file was not read as articles, such as {tmp_path}/p.jpg."]


@pytest.mark.parametrize("inputs", [["t.source"], ["t.source", "t.target"], ["t.*"], ["*.source"]])
def test_a_source_file_brings_its_target(tmp_path, inputs):
    write_files(tmp_path, {"t.source": "A", "t.target": "a"})
    (file,) = listed([f"{tmp_path}/{name}" for name in inputs]).files
    assert (file.name, file.target) == ("t.source", f"{tmp_path}/t.target")


def test_brackets_in_a_real_name_are_not_a_glob(tmp_path):
    write_files(tmp_path, {"news [1]/a.txt": "A"})
    assert [file.name for file in listed([f"{tmp_path}/news [1]"]).files] == ["a.txt"]


def test_the_digest_follows_content_not_place(tmp_path):
    write_files(tmp_path, {"a/x.txt": "One", "b/x.txt": "One", "c/x.txt": "Two"})
    a, b, c = (listed([f"{tmp_path}/{name}"]).digest for name in "abc")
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
        listed([f"{tmp_path}/{name}"])


def test_the_digest_follows_what_the_folders_above_say_of_the_rows(tmp_path):
    folders = ["cnn/stories", "news", "data/train", "data/test"]
    write_files(tmp_path, {f"{folder}/a.story": "A" for folder in folders})
    assert len({listed([tmp_path / folder]).digest for folder in folders}) == 4


def test_excluded_paths_change_nothing_when_they_appear(tmp_path):
    exclude = [tmp_path / "exp/run", tmp_path / "exp/report.html"]
    before = listed([write_files(tmp_path, {"exp/run2.txt": "A"})], exclude=exclude)
    write_files(tmp_path, {"exp/run/predictions.jsonl": "{}", "exp/report.html": "A"})
    assert listed([tmp_path], exclude=exclude) == before


def test_links_in_circles_give_each_file_once_and_a_broken_one_is_named(tmp_path):
    write_files(tmp_path, {"sub/a.txt": "A"})
    for name, target in {"sub/up": "..", "sub/again": "..", "loop": "loop"}.items():
        (tmp_path / name).symlink_to(target)
    assert [file.name for file in listed([f"{tmp_path}/**/*.txt"]).files] == ["sub/a.txt"]
    assert f"{tmp_path}/loop" in listed([tmp_path]).warnings[0]
    with pytest.raises(NewsmillError, match=r"loop.*symbolic links"):
        listed([tmp_path / "loop"], format="txt")


def test_json_and_tsv_files_are_read_from_a_folder_that_holds_nothing_else(tmp_path):
    write_files(tmp_path, {"a/train.json": "A", "a/test.tsv": "A", "b/x.txt": "A", "b/x.tsv": "A"})
    assert [file.name for file in listed([tmp_path / "a"]).files] == ["test.tsv", "train.json"]
    assert [file.name for file in listed([tmp_path / "b"]).files] == ["x.txt"]
