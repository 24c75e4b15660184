"""Makes a finished job's files the dataset, in steps that a kill may cut short at any point.

What is to be done is first written down. A rerun that finds the note carries it out.
"""

from dataclasses import asdict
from typing import Any

from schemas.errors import NewsmillError
from schemas.manifest import Manifest
from transforms.job.card import write_card
from transforms.job.job import Destination
from transforms.job.output import Output, job_of, read_if_sound, unit_of
from transforms.support import storage

DRAFT = "draft"
_NOTE = "publishing.json"


def publish(job: Destination, manifest: Manifest) -> None:
    """Moves a draft in, writes the card and the manifest, and only then removes anything."""
    is_draft, outdated = bool(job.output.draft), _outdated(job, manifest)
    note = {"manifest": asdict(manifest), "is_draft": is_draft, "outdated": outdated}
    job.output.write_json(job.staged(_NOTE), note)
    _carry_out(job, manifest, is_draft, outdated)


def resume_publishing(job: Destination) -> Manifest | None:
    """Completes a `publish` that was cut short, and returns its manifest. None if there is none."""

    def build(note: Any) -> tuple[Manifest, bool, list[str]]:
        return Manifest.from_fields(note["manifest"]), note["is_draft"], note["outdated"]

    if note := read_if_sound(job.staged(_NOTE), build):
        _carry_out(job, *note)
        return note[0]
    return None


def _outdated(job: Destination, manifest: Manifest) -> list[str]:
    """What earlier jobs left here that the manifest does not list, relative to the root.

    Without --overwrite, a shard that a user copied in from another dataset is spared.
    """
    output = Output(job.output.root)
    listed = {shard.path for shard in manifest.shards} | manifest.reject_files.keys()
    written_here = {job_of(file.path) for file in storage.walk(output.work)}
    unlisted = [name for name in output.our_files() if name not in listed]
    return [name for name in unlisted if job.replaces or job_of(name) in written_here] + [
        file.path[len(output.root) + 1 :]
        for file in storage.walk(output.receipts)
        if not manifest.job(job_of(file.path))
    ]


def _carry_out(job: Destination, manifest: Manifest, is_draft: bool, outdated: list[str]) -> None:
    output = Output(job.output.root)
    if is_draft:
        _move_in(job, manifest)
        output.write_json(output.identity, asdict(job.identity))
    _check_present(job, manifest)
    write_card(output, manifest)
    for path in (output.spare_manifest, output.manifest):
        output.write(path, manifest.to_json())
    storage.delete(f"{output.root}/{name}" for name in outdated)
    storage.delete(f.path for f in storage.walk(output.staging) if f.path != job.staged(_NOTE))
    storage.delete_folder(output.staging)


def _move_in(job: Destination, manifest: Manifest) -> None:
    draft = job.staged(DRAFT)
    listed = {shard.path for shard in manifest.shards} | manifest.reject_files.keys()
    units = set(map(unit_of, listed))
    names = [file.path[len(draft) + 1 :] for file in storage.walk(draft)]
    storage.move(
        (f"{draft}/{name}", f"{job.output.root}/{name}")
        for name in names
        if name in listed or (name.endswith(".json") and unit_of(name) in units)
    )


def _check_present(job: Destination, manifest: Manifest) -> None:
    root, fingerprint = job.output.root, job.identity.fingerprint()
    own = [shard for shard in manifest.shards if job_of(shard.path) == fingerprint]
    folders = {shard.split for shard in own}
    sizes = {file.path: file.size for split in folders for file in storage.walk(f"{root}/{split}")}
    for shard in own:
        if sizes.get(f"{root}/{shard.path}") != shard.bytes:
            storage.delete([job.staged(_NOTE)])
            raise NewsmillError(f"{root}/{shard.path} changed during the job. Run it again.")
