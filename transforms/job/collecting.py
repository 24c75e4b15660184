"""Makes a dataset of whatever rows a user's own pipeline hands over.

Nobody plans the units here. Workers write them to a draft under names that follow from their
content, and only those whose names reach the last step count, so retries are harmless.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from schemas.errors import NewsmillError
from schemas.manifest import RELEASE
from schemas.records import Document
from schemas.validation import validate_document
from transforms.articles import Reason, Reject
from transforms.batches import Batch
from transforms.job.claiming import in_draft, refuse_inputs_in, stored_manifest
from transforms.job.finishing import finish
from transforms.job.identity import Identity, digest
from transforms.job.job import Destination
from transforms.job.origin import Origin
from transforms.job.output import Output
from transforms.job.planning import Plan, write_plan
from transforms.job.repeats import IdCensus
from transforms.job.shards import finished_receipt, read_rows, write_shard
from transforms.job.units import Unit


def open_destination(root: str, origin: Origin, overwrite: bool) -> Destination:
    """Checks the folder, and writes nothing."""
    output = Output(root)
    if (stored_manifest(output) or output.our_files()) and not overwrite:
        raise NewsmillError(f"{root} holds a dataset. Choose another, or pass overwrite=True.")
    refuse_inputs_in(root, origin.paths if overwrite else [])
    # Nothing tells what the user's steps do, so no two runs are taken for one job.
    inputs = {
        "paths": origin.paths,
        "annotated_from": origin.annotated_from,
        "files": 0,
        "bytes": 0,
        "digest": uuid.uuid4().hex[:16],
    }
    destination = Destination(
        output=output,
        identity=Identity(inputs, origin.settings, origin.models | {"newsmill": RELEASE}),
        layer_columns=origin.layer_columns,
        replaces=overwrite,
        max_reject_rate=1,
    )
    return in_draft(destination)


def write_units(job: Destination, items: Sequence[Document | Reject]) -> Iterator[str]:
    """Writes a unit for each split among some rows and one for the rejects, and names them."""
    splits = defaultdict(list)
    layers = {column.name for column in job.layer_columns}
    for document in (item for item in items if isinstance(item, Document)):
        faults = validate_document(document)
        faults += [f"no ReadShards gave it its layer {n}" for n in document.layers.keys() - layers]
        if faults:
            raise NewsmillError(f"Cannot write the document {document.doc_id}: {faults[0]}.")
        splits[document.split].append(document)
    for documents in splits.values():
        yield _write(job, documents, [])
    if rejects := [item for item in items if isinstance(item, Reject)]:
        yield _write(job, [], rejects)


def _write(
    job: Destination, documents: list[Document], rejects: list[Reject], group: int = 0
) -> str:
    content = [[(d.doc_id, d.split, d.text) for d in documents], list(map(vars, rejects))]
    name = job.unit_name(group, int(digest(content), 16))
    write_shard(job.output, Batch(documents, rejects, name), job.layer_columns)
    return name


def collect(job: Destination, names: Iterable[str]) -> None:
    """Completes the dataset. A unit that repeats an id is first written again without it."""
    stored = stored_manifest(job.output)
    if stored and stored.job(job.identity.fingerprint()):
        return  # This is a retry.
    census, units = IdCensus(), []
    for place, name in enumerate(sorted(names), 1):
        if not (receipt := finished_receipt(job.output, name)):
            raise NewsmillError(f"{name} in {job.output.place} is lost. Run the pipeline again.")
        if shard := receipt.shard:
            ids = [census.admit(doc_id, shard.split, key) for doc_id, key in receipt.keys.items()]
            if ids != list(receipt.keys) or len(ids) < shard.rows:
                row_ids = dict(zip(receipt.keys, ids, strict=True))
                name = _without_repeats(job, read_rows(job.output.place, shard), row_ids, place)
        units.append(Unit(name, (shard.rows if shard else 0) + sum(receipt.rejects.values()), 0))
    write_plan(job, Plan(units, {}, census.warnings(), 0))
    finish(job)


def _without_repeats(
    job: Destination, documents: list[Document], row_ids: dict[str, str | None], place: int
) -> str:
    """`place` joins the name, since a unit that came three times leaves equal rejects twice."""
    kept, rejects = [], []
    for document in documents:
        if row_id := row_ids.pop(document.doc_id, None):
            kept.append(replace(document, doc_id=row_id))
        else:
            detail = "another document has this id"
            rejects.append(
                Reject(document.source or "", Reason.REPEATED_ID, detail, document.doc_id)
            )
    return _write(job, kept, rejects, place)
