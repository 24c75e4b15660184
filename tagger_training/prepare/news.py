"""Joins the model labels in `news_labels` to the text of the user's own CNN/DailyMail stories."""

import bisect
import hashlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from schemas.errors import NewsmillError
from tagger_training.gold import Record, read_records
from tagger_training.prepare.anchors import Anchors
from tagger_training.prepare.files import GoldFiles
from transforms.annotation.tokens import shared_tokeniser
from transforms.articles import Article
from transforms.cleaning import clean_article
from transforms.readers.reading import read_articles

LABELS = Path(__file__).parents[1] / "news_labels"

logger = logging.getLogger(__name__)


def convert(stories: Sequence[str], labels: Path = LABELS) -> GoldFiles:
    """The `subevents` and `event_frames` files. Labels whose words are not found are left out."""
    splits = {split: read_records(labels / f"{split}.jsonl.gz") for split in ("train", "dev")}
    texts = _find_texts(stories, [record for records in splits.values() for record in records])
    files: GoldFiles = {}
    for split, records in splits.items():
        found = [(record, texts[record["id"]]) for record in records if record["id"] in texts]
        logger.info("Found %d of the %d labelled %s stories", len(found), len(records), split)
        if not found:
            raise NewsmillError(f"{', '.join(stories)} has none of the labelled {split} stories.")
        linked = (_subevents(record, text) for record, text in found if "groups" in record)
        files[f"subevents/news.{split}"] = list(linked)
        files[f"event_frames/news.{split}"] = [r for pair in found for r in _frames(*pair)]
    return files


def _find_texts(stories: Sequence[str], records: Sequence[Record]) -> dict[str, str]:
    """By id, or by the summary's hash, since some labelled stories lack their official id."""
    ids = {key: record["id"] for record in records for key in (record["id"], record["summary"])}
    texts: dict[str, str] = {}
    for article in read_articles(stories):
        if isinstance(article, Article):
            known = ids.get(article.doc_id) or ids.get(summary_key(article))
            if known and isinstance(cleaned := clean_article(article), Article):
                texts.setdefault(known, cleaned.text)
    return texts


def summary_key(article: Article) -> str:
    """A hash of the summary's letters and digits."""
    letters = "".join(filter(str.isalnum, "".join(article.summary))).lower()
    return hashlib.sha1(letters.encode()).hexdigest()[:16]


def _subevents(record: Record, text: str) -> Record:
    spans = map(Anchors(text).find, record["events"])
    events = {span: number for number, span in enumerate(spans) if span}
    kept = set(events.values())
    groups = [
        {side: [event for event in group[side] if event in kept] for side in ("parent", "children")}
        for group in record["groups"]
    ]
    return {
        "id": record["id"],
        "text": text,
        "events": [{"id": n, "start": a, "end": b} for (a, b), n in sorted(events.items())],
        "groups": groups,
        "relations": [
            {"type": "parent_of", "head": parent, "tail": child}
            for parent, child in close_links(record["groups"])
            if {parent, child} <= kept
        ],
    }


def close_links(groups: Sequence[Record]) -> list[tuple[int, int]]:
    """Parents and children, closed over transitivity and over each parent's mentions."""
    links = set()
    for group in groups:
        below, size = set(group["children"]), 0
        while len(below) > size:
            size = len(below)
            for other in groups:
                if below.intersection(other["parent"]):
                    below.update(other["children"])
        links |= {(p, c) for p in group["parent"] for c in below.difference(group["parent"])}
    return sorted(links)


def _frames(record: Record, text: str) -> Iterator[Record]:
    anchors, runs = Anchors(text), shared_tokeniser().runs(text)
    for *anchor, frames in record.get("frames", []):
        if span := anchors.find(anchor):
            run = runs[bisect.bisect(runs, span[0], key=lambda run: run.starts[0]) - 1]
            first, last = run.starts[0], run.starts[-1] + len(run.words[-1])
            place = {"start": span[0] - first, "end": span[1] - first}
            yield {"doc": record["id"], "text": text[first:last], **place, "frames": frames}
