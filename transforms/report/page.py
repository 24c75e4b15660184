"""Reads the shards once, and renders the page."""

import base64
import hashlib
import re
from collections.abc import Sequence
from importlib import resources

import jinja2

from schemas.dataset import Dataset
from transforms.report.choosing import Chooser
from transforms.report.document_view import document_view
from transforms.report.overview import Overview
from transforms.report.predictions import Predictions

_SCRIPTS = ("reader.js", "search.js", "places.js")
_SIGNATURE = re.compile(r"<!doctype html>\n.{,2000} · newsmill</title>\n".encode(), re.DOTALL)
SIGNATURE_BYTES = 2100


def is_report(start: bytes) -> bool:
    """Whether a file that begins with these `SIGNATURE_BYTES` is a report, of any release."""
    return bool(_SIGNATURE.match(start))


def render_report(
    dataset: Dataset, predicted: Sequence[str], ids: Sequence[str], sample: int, split: str | None
) -> str:
    """A page that needs no other file. All the users' text passes through Jinja's escaping."""
    assert dataset.manifest
    predictions, overview = Predictions(predicted), Overview()
    chooser = Chooser(ids, sample, split, predictions.ids)
    for rows in dataset.batches():
        overview.add(rows)
        chooser.add(rows)
        predictions.notice(rows["doc_id"].to_pylist())
    documents = chooser.documents(dataset.path)
    found, script = predictions.of(documents), "\n".join(map(_asset, _SCRIPTS))
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["counted"] = lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}"
    return environment.get_template("page.html").render(
        name=dataset.path.rpartition("/")[2],
        manifest=dataset.manifest,
        overview=overview.view(dataset.manifest),
        views=[document_view(document, found[document.doc_id]) for document in documents],
        style=_asset("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
