"""Decides whether a job may use an output folder, and whether it has anything left to do."""

from dataclasses import asdict

from schemas.errors import NewsmillError
from schemas.manifest import Manifest
from transforms.job.card import write_card
from transforms.job.job import Identity, Job, read_json
from transforms.job.shards import is_intact, other_jobs_files, our_files
from transforms.support import storage


def claim_output(job: Job, overwrite: bool) -> Manifest | None:
    """Makes the output folder ready for this job, or returns its manifest if it is done."""
    output, manifest = job.output, None
    if storage.exists(output.manifest):  # One that is not ours stops even --overwrite.
        manifest = Manifest.from_json(storage.read_bytes(output.manifest), output.manifest)
    differences = _differences(job, manifest)
    if differences and not overwrite and (manifest or our_files(output)):
        raise NewsmillError(
            f"{output.root} was made by another job: {'; '.join(differences)}. "
            "Choose another --output, or pass --overwrite to replace it."
        )
    if overwrite or differences:
        storage.delete([output.manifest, output.card, *our_files(output)])
        storage.delete(f.path for f in storage.walk(output.work) if f.path != output.lock)
    elif manifest and all(is_intact(output, shard) for shard in manifest.shards):
        if not storage.exists(output.card):
            write_card(output, manifest)
        return manifest
    storage.delete([output.manifest, job.staged("plan.json")])
    output.write_json(output.identity, asdict(job.identity))
    return None


def _differences(job: Job, manifest: Manifest | None) -> list[str]:
    identity, path = job.identity, job.output.identity
    if manifest:
        return identity.differences(Identity(manifest.inputs, manifest.settings, manifest.models))
    if storage.exists(path):
        return identity.differences(Identity(**read_json(path)))
    foreign = other_jobs_files(job)
    return [f"it holds {foreign[0]}"] if foreign else []
