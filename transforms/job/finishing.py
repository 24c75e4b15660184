"""Checks that every planned unit is done, and works out the manifest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from schemas.errors import NewsmillError
from schemas.manifest import REJECTS_FOLDER, Manifest
from schemas.records import SPLITS
from transforms.articles import Reason
from transforms.job.claiming import claimant, stored_manifest
from transforms.job.job import Destination
from transforms.job.output import job_of
from transforms.job.planning import Plan, read_plan
from transforms.job.publishing import publish, resume_publishing
from transforms.job.repeats import same_articles
from transforms.job.shards import Receipt, finished_receipt, receipt_path, stored_keys
from transforms.support import storage

NO_VALIDATION = (
    "There is no validation split, which the trainers need: pass --validation_share 0.05."
)
_DEFAULT_REJECT_RATE, _DEFAULT_FREE_REJECTS = 0.05, 20


def finish(job: Destination) -> None:
    """Completes the dataset. A retry, or a twin that comes second, changes nothing."""
    if resume_publishing(job):
        return
    stored = stored_manifest(job.output)
    is_listed = stored and stored.job(job.identity.fingerprint())
    if is_listed and not storage.exists(job.staged("plan.json")):
        return
    if not (job.replaces or is_listed):
        _check_not_taken_over(job, stored)
    plan = read_plan(job)
    receipts = list(storage.map_ahead(lambda unit: _receipt(job, unit.name), plan.units))
    entry = _account(job, plan, receipts)
    if job.replaces or (job.identity.after and not is_listed):
        _check_fit_to_publish(job, entry, plan, receipts)
    publish(job, _manifest(job, entry, receipts, None if job.replaces else stored))


def _check_not_taken_over(job: Destination, stored: Manifest | None) -> None:
    fingerprints = [entry["fingerprint"] for entry in stored.jobs] if stored else []
    rival = None if job.output.draft else claimant(job.output)
    changes = job.identity.differences(rival) if rival else []
    if changes or fingerprints != job.identity.after:
        why = "; ".join(changes) or "its manifest has changed"
        raise NewsmillError(f"Another job has taken over {job.output.root}: {why}.")


def _receipt(job: Destination, name: str) -> Receipt:
    if receipt := finished_receipt(job.output, name):
        return receipt
    raise NewsmillError(f"{name} in {job.output.root} changed during the job. Run it again.")


def _account(job: Destination, plan: Plan, receipts: Sequence[Receipt]) -> dict[str, Any]:
    """The job's entry in `Manifest.jobs`."""
    return {
        "fingerprint": job.identity.fingerprint(),
        "inputs": job.identity.inputs,
        "settings": job.identity.settings,
        "documents_read": sum(unit.documents for unit in plan.units),
        "rejects": _add(receipt.rejects for receipt in receipts),
        "words": sum(receipt.words for receipt in receipts),
        "events": sum(receipt.events for receipt in receipts),
        "split_methods": plan.split_methods,
        "warnings": plan.warnings,
        "seconds": _add([{"stage": plan.staging_seconds}, *(r.seconds for r in receipts)]),
        "libraries": _versions(receipt.libraries for receipt in receipts),
    }


def too_many_rejects(job: Destination, entry: dict[str, Any]) -> str | None:
    """What is wrong if a job, by its entry in `Manifest.jobs`, rejected more than it may."""
    read = entry["documents_read"] - job.inherited_rejects
    rejects, rate = sum(entry["rejects"].values()) - job.inherited_rejects, job.max_reject_rate
    repeats = 0 if job.inherited_rejects else entry["rejects"].get(Reason.REPEATED_ID, 0)
    if read and rejects == read and not repeats:
        return (
            f"All {read:,} documents were rejected."
            if read > 1
            else "The one document was rejected."
        )
    if rate is None:
        rate, rejects = _DEFAULT_REJECT_RATE, rejects - repeats  # Each repeat has a row.
        if rejects <= _DEFAULT_FREE_REJECTS:
            return None
    if rejects <= rate * read:
        return None
    return (
        f"{rejects / read:.1%} of the documents were rejected, more than --max_reject_rate "
        f"{rate:g} allows."
    )


def _check_fit_to_publish(
    job: Destination, entry: dict[str, Any], plan: Plan, receipts: Sequence[Receipt]
) -> None:
    """A job that fails must not change the dataset that was there."""
    if problem := too_many_rejects(job, entry):
        storage.delete(  # A rerun tries these again, perhaps with a mended layer.
            receipt_path(job.output, unit.name)
            for unit, receipt in zip(plan.units, receipts, strict=True)
            if Reason.ANNOTATION_FAILED in receipt.rejects
        )
        raise NewsmillError(
            f"{problem} {job.output.root} was left as it was. "
            f"See {job.output.place}/{REJECTS_FOLDER}."
        )


def _manifest(
    job: Destination, entry: dict[str, Any], receipts: Sequence[Receipt], stored: Manifest | None
) -> Manifest:
    """The stored manifest with this job's share added or, after a repair, renewed."""
    fingerprint = entry["fingerprint"]
    entries = {e["fingerprint"]: e for e in [*(stored.jobs if stored else []), entry]}
    jobs, order = list(entries.values()), list(entries)
    kept = [s for s in stored.shards if job_of(s.path) != fingerprint] if stored else []
    keys = dict(zip(kept, stored_keys(job.output.root, kept), strict=True))
    keys |= {receipt.shard: receipt.keys for receipt in receipts if receipt.shard}
    shards = sorted(keys, key=lambda shard: order.index(job_of(shard.path)))
    duplicates, copies = same_articles(
        (doc_id, shard.split, key) for shard in shards for doc_id, key in keys[shard].items()
    )
    old_rejects = stored.reject_files if stored else {}
    reject_files = {name: c for name, c in old_rejects.items() if job_of(name) != fingerprint}
    reject_files |= {name: c for receipt in receipts for name, c in receipt.reject_files.items()}
    rows = {split: sum(s.rows for s in shards if s.split == split) for split in SPLITS}
    rejects = dict(sorted(_add(e["rejects"] for e in jobs).items()))
    warnings = [*(warning for e in jobs for warning in e["warnings"]), *copies]
    if rows["train"] and rows["test"] and not rows["validation"]:
        warnings.append(NO_VALIDATION)
    return Manifest(
        inputs=jobs[0]["inputs"],
        settings=jobs[0]["settings"],
        models=job.identity.models,
        shards=shards,
        documents_read=sum(e["documents_read"] for e in jobs),
        rows=rows,
        rejects=rejects,
        words=sum(e["words"] for e in jobs),
        events=sum(e["events"] for e in jobs),
        split_methods=_add(e["split_methods"] for e in jobs),
        duplicates={"repeated_ids": rejects.get(Reason.REPEATED_ID, 0), **duplicates},
        warnings=list(dict.fromkeys(warnings)),
        seconds=_add(e["seconds"] for e in jobs),
        reject_files=reject_files,
        libraries=_versions(e["libraries"] for e in jobs),
        jobs=jobs,
    )


def _add(counts: Iterable[dict[str, Any]]) -> dict[str, Any]:
    total: Counter[str] = Counter()
    for count in counts:
        total.update(count)
    return {name: round(value, 3) for name, value in total.items()}


def _versions(records: Iterable[dict[str, str]]) -> dict[str, str]:
    """Each library's version, or versions if the workers' differed."""
    found: dict[str, set[str]] = {}
    for record in records:
        for name, versions in record.items():
            found.setdefault(name, set()).update(versions.split(", "))
    return {name: ", ".join(sorted(versions)) for name, versions in found.items()}
