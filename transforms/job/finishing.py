"""Checks that every planned shard is there, and writes the card and the manifest."""

import shutil
from collections import Counter

from schemas.errors import NewsmillError
from schemas.manifest import Manifest
from schemas.records import SPLITS
from transforms.job.card import write_card
from transforms.job.job import Identity, Job, read_json
from transforms.job.planning import read_plan
from transforms.job.shards import other_jobs_files, read_receipt
from transforms.support import storage


def finish(job: Job) -> None:
    """Completes the dataset, and removes the staged copy of the corpus."""
    output = job.output
    if changes := job.identity.differences(Identity(**read_json(output.identity))):
        raise NewsmillError(f"Another job has taken over {output.root}: {'; '.join(changes)}.")
    if not storage.exists(output.manifest):  # Otherwise this is a retry, or a twin came first.
        manifest = _manifest(job)
        storage.delete(other_jobs_files(job))
        write_card(output, manifest)
        output.write(output.manifest, manifest.to_json())
    if storage.is_remote(output.root):
        storage.delete(file.path for file in storage.walk(output.staging))
    else:
        shutil.rmtree(output.staging, ignore_errors=True)


def _manifest(job: Job) -> Manifest:
    plan, root = read_plan(job), job.output.root
    receipts = [read_receipt(job.output, unit.name) for unit in plan.units]
    shards = [receipt.shard for receipt in receipts if receipt.shard]
    sizes = {file.path: file.size for split in SPLITS for file in storage.walk(f"{root}/{split}")}
    for shard in shards:
        if sizes.get(f"{root}/{shard.path}") != shard.bytes:
            raise NewsmillError(f"{root}/{shard.path} changed during the job. Run it again.")
    rejects: Counter[str] = Counter()
    seconds = Counter({"stage": plan.staging_seconds})
    for receipt in receipts:
        rejects.update(receipt.rejects)
        seconds.update(receipt.seconds)
    return Manifest(
        inputs=job.identity.inputs,
        settings=job.identity.settings,
        models=job.identity.models,
        shards=shards,
        documents_read=sum(unit.documents for unit in plan.units),
        rows={split: sum(s.rows for s in shards if s.split == split) for split in SPLITS},
        rejects=dict(sorted(rejects.items())),
        words=sum(receipt.words for receipt in receipts),
        events=sum(receipt.events for receipt in receipts),
        split_methods=plan.split_methods,
        duplicates=plan.duplicates,
        warnings=plan.warnings,
        seconds={stage: round(total, 3) for stage, total in seconds.items()},
    )
