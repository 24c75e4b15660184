"""MASC: PropBank's propositions on the treebank's words, spaced as in the raw text."""

import difflib
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tagger_training.gold import Record
from tagger_training.prepare.files import GoldFiles, matching, reading
from tagger_training.prepare.propbank import RELEASE, Skeleton, read_skeletons, unescape
from tagger_training.prepare.sources import Repository, Sources

TREES = Repository(
    "oanc/PropBankNew", "68b906170f3522f59bf4735fbc3384b2b09bb317", ("PropBankNew/PennTreeBank",)
)
TEXTS = Repository("oanc/masc", "7a718b01af317f7ed8e330b0edd8db30c162da24", ("1/txtfiles",))

# The newspaper and newswire documents are held out, and never opened.
_NEWS = re.compile(r"wsj_|\d{8}_(nyt|apw|xin)|A1\.E")
# Many of this document's verbs have no proposition, so it gives no negative examples.
_PARTLY_ANNOTATED = {"ENRON-pearson-email-25jul02"}
_MIN_SHARED_TAGS = 0.7
_MAX_SKIP = 3000  # Characters of raw text that the trees may leave out at one place.
_ANCHOR_WORDS = 3  # So many words in a row must be found to skip text.
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")

Leaves = list[tuple[str, str]]  # Tags and words.


def convert(sources: Sources) -> GoldFiles:
    """The sentences outside the news whose tree fits their skeleton."""
    skeletons = matching(sources.checkout(RELEASE) / "data/oanc/masc", "*/00/*.gold_skel")
    trees = sources.checkout(TREES) / "PropBankNew/PennTreeBank"
    texts = sources.checkout(TEXTS) / "1/txtfiles"
    records = [
        record
        for path in skeletons
        if not _NEWS.match(path.stem)
        for record in _document(path, trees / f"{path.stem}.mrg", texts / f"{path.stem}.txt")
    ]
    return {"srl/masc.train": records}


def _document(path: Path, trees: Path, raw: Path) -> Iterator[Record]:
    skeletons = read_skeletons(path)
    sentences = _aligned(skeletons, _read_trees(trees))
    with reading(raw):
        text = raw.read_text(encoding="utf-8", errors="replace")
    spaces = _spaces_after([word for words in sentences.values() for word in words], text)
    for number, words in sentences.items():
        skeleton = skeletons[number]
        covered = skeleton.complete and path.stem not in _PARTLY_ANNOTATED
        yield {
            "id": f"masc/{path.stem}/{number}",
            "source": "masc",
            "doc": path.stem,
            "tokens": words,
            "space_after": [next(spaces) for _ in words],
            "xpos": skeleton.tags,
            "covers": ["verb"] if covered else [],
            "predicates": skeleton.predicates,
        }


def _read_trees(path: Path) -> list[Leaves]:
    """Each tree's leaves. Trees are told apart by indentation, as some have a stray bracket."""
    with reading(path):
        trees = re.split(r"(?m)^(?=\()", path.read_text(encoding="utf-8"))[1:]
        if not trees:
            raise ValueError("no trees")
    leaves = (re.findall(r"\(([^\s()]+)\s+([^\s()]+)\s*\)", tree) for tree in trees)
    return [[(tag, word) for tag, word in tree if tag != "-NONE-"] for tree in leaves]


def _aligned(skeletons: Sequence[Skeleton], trees: Sequence[Leaves]) -> dict[int, list[str]]:
    """Words by sentence number. Either side may have sentences that the other lacks."""
    lengths = [len(skeleton.tags) for skeleton in skeletons], [len(tree) for tree in trees]
    sentences = {}
    for first, first_tree, size in difflib.SequenceMatcher(
        None, *lengths, False
    ).get_matching_blocks():
        for number, tree in enumerate(trees[first_tree : first_tree + size], first):
            shared = sum(a == b for a, (b, _) in zip(skeletons[number].tags, tree, strict=True))
            if shared >= _MIN_SHARED_TAGS * len(tree):
                sentences[number] = [unescape(word) for _, word in tree]
    return sentences


def _spaces_after(words: Sequence[str], text: str) -> Iterator[bool]:
    """Whether white space follows each word in `text`. It does if the word is not found."""
    chunks = text.translate(_STRAIGHT_QUOTES).split()
    packed, gaps = "".join(chunks), set(itertools.accumulate(map(len, chunks)))
    words = [word.translate(_STRAIGHT_QUOTES) for word in words]
    end = 0
    for index, word in enumerate(words):
        start = end
        if not packed.startswith(word, end):
            start = packed.find("".join(words[index : index + _ANCHOR_WORDS]), end, end + _MAX_SKIP)
        if start >= 0:
            end = start + len(word)
        yield start < 0 or end in gaps
