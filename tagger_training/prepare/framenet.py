"""FrameNet 1.7: targets in running text and in exemplars, and the lexical units."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

import nltk

from schemas.errors import NewsmillError
from tagger_training.gold import Record
from tagger_training.prepare.files import GoldFiles, child_text, matching, reading
from tagger_training.prepare.framenet_splits import split_of
from tagger_training.prepare.sources import Sources


def convert(sources: Sources) -> GoldFiles:
    """The sentences and the lexicon. No training sentence or count comes from dev or test."""
    root = sources.framenet or _installed()
    splits: GoldFiles = {"train": [], "dev": [], "test": []}
    for path in matching(root, "fulltext/*.xml"):
        splits[split_of(path.stem)].extend(_fulltext(path))
    in_text = {_key(record) for records in splits.values() for record in records}
    evaluated = {_key(record) for record in (*splits["dev"], *splits["test"])}
    splits["train"] = [record for record in splits["train"] if _key(record) not in evaluated]
    exemplars = [r for r in _exemplars(matching(root, "lu/*.xml")) if _key(r) not in in_text]
    return {
        **{f"frames/fulltext.{split}": records for split, records in splits.items()},
        "frames/exemplars.train": exemplars,
        "frames/lexical_units": _units(matching(root, "frame/*.xml"), splits["train"], exemplars),
    }


def _installed() -> Path:
    """NLTK's copy. Its XML is read directly, since NLTK's reader builds every annotation layer."""
    try:
        return Path(str(nltk.data.find("corpora/framenet_v17")))
    except LookupError as error:
        raise NewsmillError(
            "NLTK has no usable corpora/framenet_v17. Run "
            "`python -m nltk.downloader framenet_v17`, or give the unpacked folder as --framenet."
        ) from error


def _key(record: Record) -> str:
    """A sentence's text, whatever its spacing, case and punctuation."""
    return re.sub(r"[^a-z0-9]", "", record["text"].lower())


def _fulltext(path: Path) -> Iterator[Record]:
    with reading(path):
        for sentence in ElementTree.parse(path).iterfind("{*}sentence"):
            record = _sentence(sentence, "fn17-fulltext") | {"doc": path.stem}
            for annotation in sentence.iterfind("{*}annotationSet[@luName]"):
                unit, frame = annotation.attrib["luName"], annotation.attrib["frameName"]
                _add_target(record, annotation, unit, frame)
            yield record


def _exemplars(paths: Iterable[Path]) -> list[Record]:
    """One record a text, with the targets of all the units that it illustrates."""
    records: dict[str, Record] = {}
    for path in paths:
        with reading(path):
            unit = ElementTree.parse(path).getroot()
            for sentence in unit.iterfind("{*}subCorpus/{*}sentence"):
                record = _sentence(sentence, "fn17-exemplar")
                record = records.setdefault(record["text"], record)
                for annotation in sentence.iterfind("{*}annotationSet"):
                    _add_target(record, annotation, unit.attrib["name"], unit.attrib["frame"])
    return [record for record in records.values() if record["targets"]]


def _sentence(sentence: ElementTree.Element, source: str) -> Record:
    text = child_text(sentence, "{*}text")
    return {"id": f"fn17/{sentence.attrib['ID']}", "source": source, "text": text, "targets": []}


def _add_target(record: Record, annotation: ElementTree.Element, unit: str, frame: str) -> None:
    """Adds the annotation's target, unless it has none, has bad offsets or is a repeat."""
    labels = annotation.iterfind("{*}layer[@name='Target']/{*}label[@start][@end]")
    parts = sorted([int(label.attrib["start"]), int(label.attrib["end"]) + 1] for label in labels)
    text, targets = record["text"], record["targets"]
    if not parts or not all(0 <= start < end <= len(text) for start, end in parts):
        return
    if len(parts) > 1 and _inside_word(text, parts[-1][1]):  # A stray piece.
        return
    lemma, pos = unit.rsplit(".", 1)
    target: Record = {
        "start": parts[0][0],
        "end": parts[-1][1],
        "lemma": lemma,
        "pos": pos,
        "frame": frame,
    }
    if any(text[a[1] : b[0]].strip() for a, b in itertools.pairwise(parts)):
        target["parts"] = parts
    if target in targets:
        return
    targets.append(target)
    targets.sort(key=lambda t: (t["start"], t["end"]))


def _inside_word(text: str, offset: int) -> bool:
    return offset < len(text) and text[offset - 1 : offset + 1].isalnum()


def _units(
    frames: Iterable[Path], fulltext: Sequence[Record], exemplars: Sequence[Record]
) -> list[Record]:
    """A line for each lemma and part of speech, with its frames from the most frequent."""
    in_text, in_exemplars = (
        Counter((t["lemma"], t["pos"], t["frame"]) for r in records for t in r["targets"])
        for records in (fulltext, exemplars)
    )
    senses: dict[tuple[str, str], dict[str, Record]] = defaultdict(dict)
    for path in frames:
        with reading(path):
            root = ElementTree.parse(path).getroot()
            frame = root.attrib["name"]
            for unit in root.iterfind("{*}lexUnit"):
                lemma, pos = unit.attrib["name"].rsplit(".", 1)
                senses[lemma, pos][frame] = {
                    "frame": frame,
                    "train": in_text[lemma, pos, frame],
                    "exemplars": in_exemplars[lemma, pos, frame],
                }
    return [
        {
            "lemma": lemma,
            "pos": pos,
            "frames": sorted(
                found.values(), key=lambda s: (-s["train"], -s["exemplars"], s["frame"])
            ),
        }
        for (lemma, pos), found in sorted(senses.items())
    ]
