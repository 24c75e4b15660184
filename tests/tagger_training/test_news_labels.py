"""The stand-off labels find their words again, however the story was cleaned."""

import re

from hypothesis import given
from hypothesis import strategies as st

from tagger_training.gold import read_records
from tagger_training.prepare import news
from tagger_training.prepare.anchors import Anchors
from tagger_training.prepare.files import write_records
from transforms.annotation.tagger.lexicon import frame_names, load_lexicon
from transforms.annotation.tagger.settings import BUNDLED
from transforms.articles import Article

TEXT = "The storm hit Port Ellen on Monday.\n\nIt flooded the quay, and it flooded the school."
SUMMARY = "A storm floods Port Ellen"


@given(st.sampled_from(["", "By Jo Marlin\n\n", "(Wire) -- "]), st.sampled_from(["", " Read on"]))
def test_an_anchor_survives_what_cleaning_adds_or_removes(before, after):
    changed = Anchors(before + TEXT + after)
    for word in re.finditer(r"\w+", TEXT):
        anchor = Anchors(TEXT).at(word.start())
        assert changed.find(anchor) == (word.start() + len(before), word.end() + len(before))
    assert changed.find(Anchors("Rain fell all night").at(5)) is None


def test_links_are_closed_over_mentions_and_grandchildren():
    groups = [{"parent": [0, 5], "children": [1]}, {"parent": [1, 4], "children": [2]}]
    below = {(parent, child) for parent in (0, 5) for child in (1, 2)}
    assert set(news.close_links(groups)) == below | {(1, 2), (4, 2)}


def test_labels_join_a_story_even_under_another_name(tmp_path):
    (tmp_path / "renamed.story").write_text(f"(CNN) -- {TEXT}\n\n@highlight\n\n{SUMMARY}")
    offsets = [TEXT.index("storm"), TEXT.rindex("flooded")]
    storm, flood = map(Anchors(TEXT).at, offsets)
    record = {
        "id": "original",
        "summary": news.summary_key(Article("", "", [SUMMARY])),
        "events": [storm, (40, 1, 2), flood],  # The second is in no sentence of this copy.
        "groups": [{"parent": [0], "children": [1, 2]}],
        "frames": [[*flood, ["Filling"]]],
    }
    for split in ("train", "dev"):
        write_records(tmp_path / f"labels/{split}.jsonl.gz", [record])
    files = news.convert([str(tmp_path / "renamed.story")], tmp_path / "labels")
    (story,), (frame,) = files["subevents/news.train"], files["event_frames/news.train"]
    assert [event["start"] for event in story["events"]] == offsets
    assert story["relations"] == [{"type": "parent_of", "head": 0, "tail": 2}]
    assert frame["text"][frame["start"] :] == "flooded the school."


def test_the_shipped_labels_hold_no_text_and_keep_dev_apart():
    train, dev = (read_records(news.LABELS / f"{split}.jsonl.gz") for split in ("train", "dev"))
    assert not {record["id"] for record in train} & {record["id"] for record in dev}
    records = train + dev
    assert {key for r in records for key in r} == {"id", "summary", "events", "groups", "frames"}
    assert all(re.fullmatch("[0-9a-f]+", record["id"] + record["summary"]) for record in records)
    labels = {name for r in train for *_, names in r.get("frames", []) for name in names}
    assert labels - set(frame_names(load_lexicon(BUNDLED))) <= {"NOT", "NONE"}
