"""ECB+: event triggers in news, within the sentences that its authors checked."""

import csv
import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from tagger_training.gold import Record
from tagger_training.prepare.detokenise import detokenise
from tagger_training.prepare.files import GoldFiles, reading
from tagger_training.prepare.sources import Repository, Sources

ECB = Repository(
    "tommasoc80/EventStoryLine",
    "46edefee5e82e0917b823abe0a18bf8c7770f15c",
    ("ECB+_LREC2014/ECB+", "ECB+_LREC2014/*.csv", "ECB+_LREC2014/*.TXT"),
)

_DEV_TOPICS = {2, 5, 12, 18, 21, 23, 34, 35}
_FIRST_HELD_OUT_TOPIC = 36  # The documents from here on are never opened.


def convert(sources: Sources) -> GoldFiles:
    """The documents of topics 1 to 35 that have a checked sentence."""
    root = sources.checkout(ECB) / "ECB+_LREC2014"
    checked: dict[tuple[int, str], set[int]] = defaultdict(set)
    listing = root / "ECBplus_coreference_sentences.csv"
    with reading(listing), listing.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, restval=""):
            checked[int(row["Topic"]), row["File"]].add(int(row["Sentence Number"]))
    files: GoldFiles = {"triggers/ecbplus.train": [], "triggers/ecbplus.dev": []}
    for (topic, name), numbers in sorted(
        checked.items(), key=lambda item: (str(item[0][0]), item[0][1])
    ):
        if topic < _FIRST_HELD_OUT_TOPIC:
            path = root / "ECB+" / str(topic) / f"{topic}_{name}.xml"
            split = "dev" if topic in _DEV_TOPICS else "train"
            with reading(path):
                files[f"triggers/ecbplus.{split}"].append(_document(path, topic, numbers))
    return files


def _document(path: Path, topic: int, checked: set[int]) -> Record:
    root = ElementTree.parse(path).getroot()
    lines: dict[int, dict[int, str]] = defaultdict(dict)  # Words by sentence and token number.
    for token in root.iter("token"):
        if word := (token.text or "").strip():
            lines[int(token.attrib["sentence"])][int(token.attrib["t_id"])] = word
    first = "".join(lines.get(0, {}).values())
    url = first if re.match(r"http|www\.", first) else None
    if url:
        del lines[0]
    text, sentences, spans = "", {}, {}
    for number, words in lines.items():
        text += "\n" if text else ""
        line, offsets = detokenise(list(words.values()))
        sentences[number] = [len(text), len(text) + len(line)]
        if number in checked:
            for token_id, (start, end) in zip(words, offsets, strict=True):
                spans[token_id] = (len(text) + start, len(text) + end)
        text += line
    events = _events(root, spans)
    return {
        "id": path.stem,
        "source": "ecb+",
        "topic": topic,
        "url": url,
        "text": text,
        "sentences": list(sentences.values()),
        "annotated_sentences": [span for number, span in sentences.items() if number in checked],
        "events": events,
        "relations": _coreference(root, events),
    }


def _events(root: ElementTree.Element, spans: dict[int, tuple[int, int]]) -> list[Record]:
    """The action mentions whose tokens are all in `spans`, in text order."""
    events: list[Record] = []
    for mention in root.iterfind("Markables/*"):
        tokens = sorted(int(anchor.attrib["t_id"]) for anchor in mention.iter("token_anchor"))
        if "ACTION" not in mention.tag or not tokens or any(t not in spans for t in tokens):
            continue
        runs = itertools.groupby(enumerate(tokens), lambda pair: pair[1] - pair[0])
        pieces = [[token for _, token in run] for _, run in runs]
        parts = [[spans[piece[0]][0], spans[piece[-1]][1]] for piece in pieces]
        name = f"e{mention.attrib['m_id']}"
        event = {"id": name, "start": parts[0][0], "end": parts[-1][1], "type": mention.tag}
        events.append({**event, "parts": parts} if len(parts) > 1 else event)
    return sorted(events, key=lambda event: (event["start"], event["end"]))


def _coreference(root: ElementTree.Element, events: Sequence[Record]) -> list[Record]:
    relations = []
    for chain in root.iterfind("Relations/*"):
        members = {f"e{source.attrib['m_id']}" for source in chain.iter("source")}
        pairs = itertools.combinations([e["id"] for e in events if e["id"] in members], 2)
        relations += [{"type": "coref", "head": head, "tail": tail} for head, tail in pairs]
    return relations
