"""The dataset card. Its name begins with `_`, which tells Parquet readers to pass over it."""

import hashlib
import json
import re
from collections.abc import Iterable
from importlib import resources
from string import Template

from schemas.arrow import meanings
from schemas.manifest import Manifest
from schemas.records import Document, Event
from transforms.job.output import Output
from transforms.support import storage

CARD_NAME = "_README.md"
# The cards of release 0.2.0 have no seal.
_UNSEALED_START = b"# News annotated with events, EDUs and oracle labels\n\nMade by newsmill from "
_UNSEALED_END = b"and the EDU oracle Li, Wu and Li (2020).\n"


def card_path(output: Output) -> str:
    """Where the card goes: among our own files, if the user wrote or edited the usual one."""
    usual = f"{output.root}/{CARD_NAME}"
    if not storage.exists(usual):
        return usual
    content = storage.read_bytes(usual)
    is_unsealed = content.startswith(_UNSEALED_START) and content.endswith(_UNSEALED_END)
    is_ours = is_unsealed or content == _sealed(content.rpartition(b"\n<!--")[0])
    return usual if is_ours else f"{output.work}/{CARD_NAME}"


def write_card(output: Output, manifest: Manifest, only_if_missing: bool = False) -> None:
    """Describes a dataset for people, from its manifest."""
    path = card_path(output)
    if not (only_if_missing and storage.exists(path)):
        output.write(path, _sealed(_card(manifest).encode()))


def _sealed(text: bytes) -> bytes:
    return b"%s\n<!-- newsmill %s -->\n" % (text, hashlib.sha256(text).hexdigest()[:16].encode())


def _card(manifest: Manifest) -> str:
    template = resources.files(__package__).joinpath("card.md").read_text(encoding="utf-8")
    settings = dict(manifest.settings)
    columns = meanings(Document) | {
        name: f"A user's layer of type {_code(layer['type'])}, version {_code(layer['version'])}."
        for name, layer in settings.pop("layers", {}).items()
    }
    counts = [
        ("Documents read", manifest.documents_read),
        *((f"Rows in {split}", rows) for split, rows in manifest.rows.items()),
        *((f"Rejected: {reason}", count) for reason, count in manifest.rejects.items()),
        ("Words", manifest.words),
        ("Events", manifest.events),
        ("Shards", len(manifest.shards)),
    ]
    inputs = [entry["inputs"] for entry in manifest.jobs]
    sources = [path for i in inputs for path in [*i.get("annotated_from", []), *i["paths"]]]
    return Template(template).substitute(
        format_version=manifest.format_version,
        counts=_rows((name, f"{count:,}") for name, count in counts),
        columns=_rows((f"`{name}`", text) for name, text in columns.items()),
        event_fields=_rows((f"`{name}`", text) for name, text in meanings(Event).items()),
        settings=_rows((f"`{name}`", _code(value)) for name, value in settings.items()),
        models=_rows((name, _code(value)) for name, value in manifest.models.items()),
        # Only names: a card is published, and a path may say whose machine it was.
        inputs=", ".join(_code(path.rpartition("/")[2]) for path in sources) or "a Beam pipeline",
        lineage=_lineage(manifest),
    )


def _lineage(manifest: Manifest) -> str:
    """Rows outlive a release, and the terms of 0.2.0's tagger are stricter. Only it lists spaCy."""
    if "tagger" in manifest.models and "spacy" not in manifest.models:
        return (
            "It also learned from model-labelled news, and its tags, parse and entities from "
            "spaCy's `en_core_web_lg` (MIT, from OntoNotes 5)."
        )
    left_out = "parents" in manifest.settings.get("skip", [])
    return (
        f"These rows {'come' if 'spacy' in manifest.models else 'may come'} from a tagger like "
        "release 0.2.0's, whose tags, parse and entities are those of spaCy's `en_core_web_sm` "
        "(MIT, from OntoNotes 5). That release's subevent head learned from HiEve, and is under "
        "CC BY-NC-SA 3.0: non-commercial. Parent scores "
        f"{'were left out' if left_out else '**are in these shards**'}."
    )


def _rows(pairs: Iterable[tuple[str, str]]) -> str:
    return "\n".join("| {} | {} |".format(name, value.replace("|", r"\|")) for name, value in pairs)


def _code(value: object) -> str:
    """A code span that no value can close."""
    text = json.dumps(value)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{text}{fence}"
