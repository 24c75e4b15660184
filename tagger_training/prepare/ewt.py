"""The English Web Treebank: PropBank's propositions on Universal Dependencies' words."""

from collections.abc import Iterator
from pathlib import Path

from tagger_training.gold import Record
from tagger_training.prepare.conllu import Word, read_conllu
from tagger_training.prepare.files import GoldFiles, matching, reading
from tagger_training.prepare.propbank import RELEASE, Skeleton, read_skeletons
from tagger_training.prepare.sources import Repository, Sources

WORDS = Repository(
    "UniversalDependencies/UD_English-EWT",
    "15d613d8447b3478787d4c278730a1e48a945efb",
    ("not-to-release/sources", "not-to-release/file-lists"),
)
# Release 2.2 predates some changes to tokens and sentence breaks that PropBank does not have.
OLD_WORDS = Repository(
    WORDS.name, "6e064999a75b9c941c515ce1be98352e6f9831e0", ("not-to-release/sources",), "-r2.2"
)


def convert(sources: Sources) -> GoldFiles:
    """The official splits, less any sentence that neither release tokenises as PropBank does."""
    propositions = sources.checkout(RELEASE) / "data/google/ewt"
    matching(propositions, "*/00/*.gold_skel")  # Else every document would seem to have none.
    releases = [sources.checkout(words) / "not-to-release" for words in (WORDS, OLD_WORDS)]
    files: GoldFiles = {}
    for split in ("train", "dev", "test"):
        listing = releases[0] / "file-lists" / f"files.{split}"
        with reading(listing):
            entries = listing.read_text(encoding="utf-8").split()
        files[f"srl/ewt.{split}"] = [
            record for entry in entries for record in _document(Path(entry), propositions, releases)
        ]
    return files


def _document(entry: Path, propositions: Path, releases: list[Path]) -> Iterator[Record]:
    genre, name = entry.parent.name, entry.name.removesuffix(".xml.conllu")
    versions = [[s.words for s in read_conllu(root / "sources" / entry)] for root in releases]
    path = propositions / genre / "00" / f"{name}.xml.gold_skel"
    if path.exists():
        skeletons = read_skeletons(path)
    else:  # PropBank has no file for a document without predicates.
        skeletons = [Skeleton([word.xpos for word in words], [], True) for words in versions[0]]
    versions = [version for version in versions if len(version) == len(skeletons)]
    for number, skeleton in enumerate(skeletons):
        fitting = [v[number] for v in versions if len(v[number]) == len(skeleton.tags)]
        if fitting:
            yield _record(f"{genre}-{name}", number, _closest(fitting, skeleton), skeleton)


def _closest(versions: list[list[Word]], skeleton: Skeleton) -> list[Word]:
    """The first version whose tags agree best. Equal length does not prove equal tokens."""
    return max(
        versions,
        key=lambda words: sum(w.xpos == tag for w, tag in zip(words, skeleton.tags, strict=True)),
    )


def _record(doc: str, number: int, words: list[Word], skeleton: Skeleton) -> Record:
    return {
        "id": f"ewt/{doc}/{number}",
        "source": "ewt",
        "doc": doc,
        "tokens": [word.form for word in words],
        "space_after": [word.space_after for word in words],
        "xpos": skeleton.tags,
        "covers": ["verb", "noun", "adj"] if skeleton.complete else [],
        "predicates": skeleton.predicates,
    }
