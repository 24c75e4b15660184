"""The dataset card. Its name begins with `_`, which tells Parquet readers to pass over it."""

import json
import re
from collections.abc import Iterable
from importlib import resources
from string import Template

from schemas.arrow import meanings
from schemas.manifest import Manifest
from schemas.records import Document, Event
from transforms.job.job import Output, Settings


def write_card(output: Output, manifest: Manifest) -> None:
    """Describes a dataset for people, from its manifest."""
    template = resources.files(__package__).joinpath("card.md").read_text(encoding="utf-8")
    settings = Settings().labelling() | manifest.settings
    counts = [
        ("Documents read", manifest.documents_read),
        *((f"Rows in {split}", rows) for split, rows in manifest.rows.items()),
        *((f"Rejected: {reason}", count) for reason, count in manifest.rejects.items()),
        ("Words", manifest.words),
        ("Events", manifest.events),
        ("Shards", len(manifest.shards)),
    ]
    sources = manifest.inputs.get("annotated_from", []) + manifest.inputs["paths"]
    text = Template(template).substitute(
        format_version=manifest.format_version,
        counts=_rows((name, f"{count:,}") for name, count in counts),
        columns=_rows((f"`{name}`", text) for name, text in meanings(Document).items()),
        event_fields=_rows((f"`{name}`", text) for name, text in meanings(Event).items()),
        settings=_rows((f"`{name}`", _code(value)) for name, value in settings.items()),
        models=_rows((name, _code(value)) for name, value in manifest.models.items()),
        # Only names: a card is published, and a path may say whose machine it was.
        inputs=", ".join(_code(path.rpartition("/")[2]) for path in sources),
        parents="were left out" if "parents" in settings["skip"] else "**are in these shards**",
    )
    output.write(output.card, text.encode())


def _rows(pairs: Iterable[tuple[str, str]]) -> str:
    return "\n".join("| {} | {} |".format(name, value.replace("|", r"\|")) for name, value in pairs)


def _code(value: object) -> str:
    """A code span that no value can close."""
    text = json.dumps(value)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{text}{fence}"
