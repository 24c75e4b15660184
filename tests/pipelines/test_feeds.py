"""Input as people hold it, from the command to the shard and to what is printed."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from schemas import Dataset, validate_dataset
from tests.jobs import STORY, annotate, rejects, rows, write_files
from transforms.readers.language import looks_foreign

NITF = """<nitf><head><meta name="dsk" content="Metro"/><docdata><doc-id id-string="7"/>
<identified-content><classifier type="descriptor">Fires</classifier></identified-content></docdata>
<pubdata date.publication="19990314T000000"/></head><body><body.content><block class="full_text">
<p>A fire destroyed a mill.</p></block></body.content></body></nitf>"""


@pytest.fixture
def run(tmp_path, capsys):
    """Annotates some files, and gives the rows with what was printed."""

    def run(files, *flags):
        source = write_files(tmp_path / "in", files)
        assert annotate("--input", source, "--output", tmp_path / "out", *flags) == 0
        assert list(validate_dataset(Dataset(tmp_path / "out"))) == []
        return rows(tmp_path / "out"), capsys.readouterr().out

    return run


def lines(*records):
    return "\n".join(map(json.dumps, records))


def test_source_date_and_kept_columns_reach_the_shard(run):
    kept = {"desk": {"name": "M\u00e9tro", "tags": [1, None]}, "descriptors": None}
    feed = lines(
        {"id": "a", "article": "It sank.", "date": "2024-03-01T10:00:00Z", "url": "u", **kept},
        {"id": "b", "article": "It burned.", "date": "01/02/2024"},
    )
    files = {"wire/feed.jsonl": feed, "nyt/7.xml": NITF}
    found, printed = run(files, "--keep_columns", "desk", "descriptors")
    assert {row.source: (row.date, json.loads(row.metadata)) for row in found.values()} == {
        "wire/feed.jsonl:1": ("2024-03-01", kept),
        "wire/feed.jsonl:2": (None, {"desk": None, "descriptors": None}),
        "nyt/7.xml": ("1999-03-14", {"desk": "Metro", "descriptors": ["Fires"]}),
    }
    assert "1 row has an unclear date" in printed


def test_ids_may_restart_in_each_split(run):
    files = {
        f"{split}.jsonl": lines(*({"id": n, "article": f"Ship {n} {verb}."} for n in range(3)))
        for split, verb in {"test": "sank", "train": "burned"}.items()
    }
    found, printed = run(files)
    assert {doc_id: row.split for doc_id, row in found.items()} == {
        **dict.fromkeys(["0", "1", "2"], "test"),
        **dict.fromkeys(["train/0", "train/1", "train/2"], "train"),
    }
    assert "as in train/0" in printed and "no validation split" in printed


def test_the_summary_says_which_rules_chose_the_splits(run):
    files = {
        "test-cricket.jsonl": lines({"id": "a", "article": "India won."}),
        "feed.jsonl": lines({"id": "b", "article": "It sank.", "split": "dev"}),
        "train/c.story": STORY,
    }
    rules = "the split column (1), by the file's name (1), by the folder's name (1)"
    assert f"Splits were chosen by {rules}\n" in run(files)[1]


def test_a_link_to_itself_and_a_time_past_the_calendar_are_named(run, tmp_path):
    source = write_files(tmp_path / "in", {"a.story": STORY})
    (source / "loop.story").symlink_to("loop.story")
    times = pa.array([2**60, 0], pa.timestamp("ms"))
    pq.write_table(pa.table({"id": times, "article": ["It sank."] * 2}), source / "t.parquet")
    found, _ = run({})
    told = [row.source for row in found.values()] + [r["source"] for r in rejects(tmp_path / "out")]
    assert sorted(told) == ["a.story", "loop.story", "t.parquet:1", "t.parquet:2"]


def test_ids_cannot_control_the_terminal_and_twins_and_german_are_reported(run):
    texts = {
        "x\x1b[31m\nDone": "(CNN) -- It didn't sink.",
        "y": "-LRB- CNN -RRB- -- It did n't sink .",
        "z": "Die Polizei hat am Montag einen Mann festgenommen.",
    }
    files = {f"{name}.story": text for name, text in texts.items()}
    _, printed = run(files)
    assert "\x1b" not in printed and printed.count("\nDone") == 1
    assert "1 article repeats another" in printed and r"x\x1b[31m\nDone" in printed
    assert "1 article does not seem to be in English, such as z.story" in printed


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("La police a arrêté un homme dans une usine.", True),
        ("Полиция задержала мужчину.", True),
        ("Poliisi pidätti miehen maanantaina tehtaalla. " * 12, True),
        ("Police arrested a guard.", False),
        ("Los Angeles police seek Van der Berg in Las Vegas after the fire at his home.", False),
    ],
)
def test_other_languages_are_noticed(text, foreign):
    assert looks_foreign(text) is foreign
