"""HiEve: subevent and coreference links between the events of news articles."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from tagger_training.gold import Record
from tagger_training.prepare.files import GoldFiles, child_text, matching, reading
from tagger_training.prepare.sources import Repository, Sources

HIEVE = Repository(
    "CogComp/JointConstrainedLearning", "0a34a7c7dca50f1e571fd91a5cb7859c38cf817d", ("hievents_v2",)
)


def convert(sources: Sources) -> GoldFiles:
    """The articles in order of file name, split 60:20:20 as by Wang et al. (2021)."""
    records = [_article(p) for p in matching(sources.checkout(HIEVE) / "hievents_v2", "*.xml")]
    dev, test = len(records) * 3 // 5, len(records) * 4 // 5
    return {
        "subevents/hieve.train": records[:dev],
        "subevents/hieve.dev": records[dev:test],
        "subevents/hieve.test": records[test:],
    }


def _article(path: Path) -> Record:
    with reading(path):
        root = ElementTree.parse(path).getroot()
        text = child_text(root, "Text")
        events = [_event(mention, text) for mention in root.iter("EventMentionInfo")]
        annotated = [
            _relation(*(child_text(link, tag) for tag in ("SuperEventID", "SubEventID", "Type")))
            for link in root.iter("HierarchyRelationInfo")
        ]
    return {
        "id": path.stem,
        "source": "hieve-v2",
        "text": text,
        "events": sorted(events, key=lambda event: event["start"]),
        "relations": list(_closure(path.parent / "processed" / f"{path.stem}.tsvx")),
        "annotated_relations": annotated,
    }


def _event(mention: ElementTree.Element, text: str) -> Record:
    word, start = child_text(mention, "AnchorText"), int(child_text(mention, "Position"))
    if not text.startswith(word, start):
        raise ValueError(f"{word!r} is not at offset {start}")
    name, kind = child_text(mention, "ID"), child_text(mention, "Type")
    return {"id": f"e{name}", "start": start, "end": start + len(word), "type": kind}


def _closure(path: Path) -> Iterator[Record]:
    with reading(path):
        for line in path.read_text(encoding="utf-8").split("\n"):
            kind, *fields = line.split("\t")
            if kind == "Relation" and fields[2] != "NoRel":
                yield _relation(*fields[:3])


def _relation(first: str, second: str, label: str) -> Record:
    kind = {"SuperSub": "parent_of", "SubSuper": "parent_of", "Coref": "coref"}[label]
    head, tail = (second, first) if label == "SubSuper" else (first, second)
    return {"type": kind, "head": f"e{head}", "tail": f"e{tail}"}
