"""The example sentences of PropBank's lexicon, each with one annotated predicate."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from tagger_training.gold import Record, srl_tokens
from tagger_training.prepare import ewt, qanom
from tagger_training.prepare.files import GoldFiles, matching, reading
from tagger_training.prepare.pb_excluded import EXCLUDED
from tagger_training.prepare.propbank import predicate_record, unescape, word_class
from tagger_training.prepare.sources import Repository, Sources
from transforms.annotation.parsing import Parser

FRAMES = Repository(
    "propbank/propbank-frames", "c66e0ccf28b53f00051b187db83e937b5bee2e32", ("frames",)
)
# Two files are not well-formed XML at that commit. They come from v3.4.0.
OLD_FRAMES = Repository(
    FRAMES.name,
    "4087fa9ab5c40907c34ff91a56acc2cab1670145",
    ("frames/check.xml", "frames/rend.xml"),
    "-v3.4.0",
)

_CLASSES = {"v": "verb", "n": "noun", "j": "adj"}
_ROLE = re.compile(r"([CR]-)?ARG(\d|A|M-[A-Z]{3})")
_SHARED_WORDS = 8


def convert(sources: Sources) -> GoldFiles:
    """The usable examples that share no passage with a development or test sentence."""
    root, old_root = sources.checkout(FRAMES), sources.checkout(OLD_FRAMES)
    evaluated = {
        passage
        for name, records in (ewt.convert(sources) | qanom.convert(sources)).items()
        if not name.endswith(".train")
        for record in records
        for passage in _passages(record["tokens"])
    }
    kept: dict[str, Record] = {}  # By identifier, since one roleset is defined in two files.
    for path in matching(root / "frames", "*.xml"):
        replaced = f"frames/{path.name}" in OLD_FRAMES.paths
        for example in _examples(old_root / "frames" / path.name if replaced else path):
            if evaluated.isdisjoint(_passages(example["tokens"])):
                kept.setdefault(example["id"], example)
    examples = list(kept.values())
    _tag([example for example in examples if not example["predicates"][0]["pos"]])
    return {"srl/pb-examples.train": examples}


def _passages(tokens: Iterable[str]) -> set[tuple[str, ...]]:
    """Every run of `_SHARED_WORDS` words, or the whole of a shorter sentence."""
    words = re.findall(r"[a-z0-9]+", " ".join(tokens).lower())
    starts = range(max(1, len(words) - _SHARED_WORDS + 1))
    return {tuple(words[start : start + _SHARED_WORDS]) for start in starts}


def _examples(path: Path) -> Iterator[Record]:
    with reading(path):
        for roleset in ElementTree.parse(path).iter("roleset"):
            name = roleset.attrib["id"]
            for number, example in enumerate(roleset.iter("example")):
                words = example.findtext("text", "").split()
                predicate = _predicate(example, roleset, words)
                if predicate and f"{name}/{number}" not in EXCLUDED:
                    yield {
                        "id": f"pb-examples/{name}/{number}",
                        "source": "pb-examples",
                        "doc": name,
                        "tokens": [unescape(word) for word in words],
                        "space_after": None,
                        "xpos": None,
                        "covers": [],
                        "predicates": [predicate],
                        "origin": example.get("src", ""),
                    }


def _predicate(
    example: ElementTree.Element, roleset: ElementTree.Element, words: Sequence[str]
) -> Record | None:
    """None unless the example marks one verb, noun or adjective, and its marks are sound."""
    relations, arguments = example.findall("*/rel"), example.findall("*/arg")
    classes = {alias.get("pos", "") for alias in roleset.iter("alias")} & _CLASSES.keys()
    if len(relations) != 1 or not classes or any("*" in word for word in words):
        return None
    places = [_place(element, words) for element in (*relations, *arguments)]
    marked = [index for place in places for index in place]
    roles = [argument.get("type", "") for argument in arguments]
    if not all(places) or len(set(marked)) < len(marked) or not all(map(_ROLE.fullmatch, roles)):
        return None
    own, name = places[0], roleset.attrib["id"]
    args = [
        {"role": role, "start": place[0], "end": place[-1] + 1}
        for place, role in sorted(zip(places[1:], roles, strict=True))
    ]
    pos, pos_from = _word_class(example.get("name", ""), classes)
    lemma = re.split(r"_|\.\w+$", name)[0]
    return predicate_record(own[0], own, lemma, name, pos, args) | {"pos_from": pos_from}


def _place(element: ElementTree.Element, words: Sequence[str]) -> list[int]:
    """The tokens of a predicate or argument; none if they do not spell its text."""
    try:
        if element.tag == "rel":
            place = [int(index) for index in element.attrib["relloc"].split()]
        else:
            place = list(range(int(element.attrib["start"]), int(element.attrib["end"]) + 1))
        spelt = [words[index] for index in place]
    except (ValueError, LookupError):  # A trace has "?" for its place.
        return []
    return sorted(place) if spelt == (element.text or "").split() else []


def _word_class(example_name: str, classes: set[str]) -> tuple[str, str]:
    """The predicate's class and the evidence for it. The class is empty if it needs tagging."""
    if len(classes) == 1:
        return _CLASSES[min(classes)], "alias"
    named = re.search(r"\w-([vnj])\b", example_name)
    if named and named[1] in classes:
        return _CLASSES[named[1]], "name"
    return "", "tagger"


def _tag(examples: Sequence[Record]) -> None:
    sentences = Parser().parse_tokens([srl_tokens(e) for e in examples]) if examples else []
    for example, sentence in zip(examples, sentences, strict=True):
        predicate = example["predicates"][0]
        predicate["pos"] = word_class(sentence.tags[predicate["index"]])
