"""QANom: which nouns are eventive, with their arguments as answers to questions."""

import csv
import io
import zipfile
from collections.abc import Iterable

from tagger_training.gold import Record
from tagger_training.prepare.files import GoldFiles, reading
from tagger_training.prepare.propbank import unescape
from tagger_training.prepare.sources import Repository, Sources

QANOM = Repository(
    "kleinay/QANom", "2bce70e8a39b40157ba97f38e1a8ae7619b30162", ("qanom_dataset.zip", "LICENSE")
)

Row = dict[str, str]


def convert(sources: Sources) -> GoldFiles:
    """The official splits, each in order of sentence identifier."""
    path = sources.checkout(QANOM) / "qanom_dataset.zip"
    files = {}
    with reading(path), zipfile.ZipFile(path) as archive:
        for split in ("train", "dev", "test"):
            table = io.StringIO(archive.read(f"annot.{split}.csv").decode())
            files[f"srl/qanom.{split}"] = _sentences(csv.DictReader(table, restval=""))
    return files


def _sentences(rows: Iterable[Row]) -> list[Record]:
    sentences: dict[str, dict[int, list[Row]]] = {}
    for row in rows:
        sentences.setdefault(row["qasrl_id"], {}).setdefault(int(row["target_idx"]), []).append(row)
    return [_sentence(dict(sorted(sentences[key].items()))) for key in sorted(sentences)]


def _sentence(nouns: dict[int, list[Row]]) -> Record:
    first = next(iter(nouns.values()))[0]
    _, site, doc, paragraph, number = first["qasrl_id"].split(":")
    eventive = {index: rows for index, rows in nouns.items() if rows[0]["is_verbal"] == "True"}
    return {
        "id": f"qanom-{site}/{doc}/{paragraph}.{number}",
        "source": f"qanom-{site}",
        "doc": doc,
        "tokens": [unescape(word) for word in first["sentence"].split(" ")],
        "space_after": None,
        "xpos": None,
        "covers": [],
        "predicates": [_predicate(index, rows) for index, rows in eventive.items()],
        "non_predicates": [index for index in nouns if index not in eventive],
    }


def _predicate(index: int, rows: list[Row]) -> Record:
    args = []
    for row in rows:
        for answer in filter(None, row["answer_range"].split("~!~")):
            start, end = map(int, answer.split(":"))
            args.append(
                {"role": _role(row), "start": start, "end": end, "question": row["question"]}
            )
    lemma = rows[0]["verb_form"]
    return {"index": index, "lemma": lemma, "roleset": None, "pos": "noun", "args": args}


def _role(row: Row) -> str:
    """A guess at the PropBank role, from the slot that the question leaves empty."""
    passive = row["is_passive"] == "True"
    stranded = bool(row["prep"]) and row["obj2"] not in ("someone", "something", "somewhere")
    if row["wh"] in ("when", "how long"):
        return "ARGM-TMP"
    if row["wh"] == "where":
        return "OTHER" if row["prep"] else "ARGM-LOC"
    if row["wh"] not in ("who", "what"):
        return "OTHER"
    if not row["subj"]:
        return "ARG1" if passive else "ARG0" if row["obj"] else "SUBJ"
    if passive:
        return "ARG0" if stranded and row["prep"] == "by" else "OTHER"
    return "OTHER" if stranded or row["obj"] else "ARG1"
