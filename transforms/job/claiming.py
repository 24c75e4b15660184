"""Decides whether a job may use an output folder, and whether it has anything left to do.

Nothing that a dataset or a running job needs is removed here.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import TypeVar

from schemas.dataset import REPAIR
from schemas.errors import DatasetError, NewerFormatError, NewsmillError
from schemas.manifest import RELEASE, Manifest
from transforms.job.card import write_card
from transforms.job.identity import Identity
from transforms.job.job import Destination
from transforms.job.output import Output, job_of, read_if_sound
from transforms.job.publishing import DRAFT, resume_publishing
from transforms.job.shards import are_intact
from transforms.support import storage

_Job = TypeVar("_Job", bound=Destination)

# These choose among an input's documents and splits, so each appended input has its own.
_OF_ONE_INPUT = (
    "format",
    "limit",
    "split_lists",
    "exclude",
    "only_listed",
    "only_with_summary",
    "validation_share",
    "summaries",
)


def refuse_inputs_in(output: str, inputs: Iterable[str]) -> None:
    """Raises if a path lies in a folder that is to be overwritten, also by way of a link."""

    def real(path: str) -> str:
        return f"{path if storage.is_remote(path) else os.path.realpath(path)}/"

    folder = real(output)
    for path in inputs:
        if real(path).startswith(folder):
            raise NewsmillError(
                f"The input {path} lies in {output}, which would be overwritten. "
                "Choose another output."
            )


def stored_manifest(output: Output) -> Manifest | None:
    """The manifest of the dataset in a folder, from its spare if need be.

    Raises for one that is newer, or is somebody else's file.
    """
    for path in (output.manifest, output.spare_manifest):
        if storage.exists(path) and (path == output.manifest or output.our_files()):
            try:
                return Manifest.from_json(storage.read_bytes(path), path, unedited=True)
            except NewerFormatError:
                raise
            except DatasetError as error:
                if not (storage.exists(output.identity) or output.our_files()):
                    raise NewsmillError(
                        f"{path} is not newsmill's. Move it, or choose another --output."
                    ) from error
    return None


def as_append(job: _Job) -> _Job:
    """The job that adds this one's rows to the dataset in its output, or that already did."""
    root, manifest = job.output.root, stored_manifest(job.output)
    earlier = [entry["fingerprint"] for entry in manifest.jobs] if manifest else []

    def after(count: int) -> _Job:
        inputs = job.identity.inputs | {"after": earlier[:count]}
        return replace(job, identity=replace(job.identity, inputs=inputs))

    for count, fingerprint in enumerate(earlier):
        if after(count).identity.fingerprint() == fingerprint:
            return after(count)
    if not (manifest and storage.exists(job.output.manifest)):
        raise NewsmillError(
            f"--append needs a finished dataset, and {root} is not one. Run the job that makes "
            "it first, without --append."
        )
    changes = job.identity.other_choices(_identity(manifest), but=_OF_ONE_INPUT)
    if changes or not earlier:
        raise NewsmillError(
            f"Cannot append to {root}, which was made in another way: {'; '.join(changes)}."
        )
    sizes = {
        file.path: file.size
        for split in {shard.split for shard in manifest.shards}
        for file in storage.walk(f"{root}/{split}")
    }
    for shard in manifest.shards:
        if sizes.get(f"{root}/{shard.path}") != shard.bytes:
            raise DatasetError(f"{root}/{shard.path} is missing or damaged. {REPAIR}")
    return after(len(earlier))


def claim_output(job: _Job, overwrite: bool = False) -> _Job | Manifest:
    """The job as it must run in its output folder, or the manifest if its work is done."""
    output, fingerprint = job.output, job.identity.fingerprint()
    if manifest := resume_publishing(job):
        return manifest
    manifest = stored_manifest(output)
    if manifest and not overwrite:
        if manifest.job(fingerprint):
            return manifest if _is_done(job, manifest) else job
        if job.identity.after:
            return in_draft(job)
    if not (obstacle := _obstacle(job, manifest)):
        output.write_json(output.identity, asdict(job.identity))
        return job
    if not overwrite:
        raise NewsmillError(obstacle)
    return replace(in_draft(job), replaces=True)


def in_draft(job: _Job) -> _Job:
    """The job, writing out of sight until it is done."""
    return replace(job, output=Output(job.output.root, job.staged(DRAFT)))


def _identity(manifest: Manifest) -> Identity:
    return Identity(manifest.inputs, manifest.settings, manifest.models)


def claimant(output: Output) -> Identity | None:
    """The job that last took a folder, if its note is sound."""
    return read_if_sound(output.identity, lambda fields: Identity(**fields))


def _release(output: Output) -> str:
    """That of the job that last took a folder. The note of 0.2.0 has no checksum to check."""
    note = storage.read_bytes(output.identity) if storage.exists(output.identity) else b""
    found = re.search(rb'"newsmill": "(\d+\.\d+\.\d+)"', note)
    return found[1].decode() if found else RELEASE


def _obstacle(job: Destination, manifest: Manifest | None) -> str | None:
    """The work in the folder that this job would replace, in words and with the remedy."""
    root, fingerprint = job.output.root, job.identity.fingerprint()
    earlier = _identity(manifest) if manifest else claimant(job.output)
    others = [name for name in job.output.our_files() if job_of(name) != fingerprint]
    if not manifest:
        if not others or (earlier and earlier.fingerprint() == fingerprint):
            return None
        if (release := _release(job.output)) != RELEASE:
            return (
                f"{root} holds an unfinished job of newsmill {release}, and the rows of {RELEASE} "
                f"differ. Finish it with {release}, whose datasets this release reads, or pass "
                "--overwrite to start again."
            )
    changes = job.identity.differences(earlier) if earlier else []
    changes = changes or [f"it holds {name}" for name in others[:1]]
    can_grow = manifest and not job.identity.other_choices(_identity(manifest), but=_OF_ONE_INPUT)
    return (
        f"{root} was made by another job: {'; '.join(changes)}. Choose another --output, or pass "
        f"--overwrite to replace it{' or --append to add to it' if can_grow else ''}."
    )


def _is_done(job: Destination, manifest: Manifest) -> bool:
    """Checks this job's share of a dataset. If that is whole, mends what lies around it."""
    output, fingerprint = job.output, job.identity.fingerprint()
    files = {shard.path: shard.sha256 for shard in manifest.shards} | manifest.reject_files
    if not are_intact(output.root, {n: c for n, c in files.items() if job_of(n) == fingerprint}):
        return False
    content = manifest.to_json()
    for path in (output.spare_manifest, output.manifest):
        if not storage.exists(path) or storage.read_bytes(path) != content:
            output.write(path, content)
    write_card(output, manifest, only_if_missing=True)
    if not storage.is_remote(output.root):  # There, the staged files may be a running job's.
        _remove_leftovers(job)
    return True


def _remove_leftovers(job: Destination) -> None:
    """Removes staged text, but for that of another job that has shards in a draft."""
    staging, own = job.output.staging, job.staged("")
    others = [f.path[len(staging) :] for f in storage.walk(staging) if not f.path.startswith(own)]
    is_paused = any(f"/{DRAFT}/" in path for path in others)
    storage.delete_folder(own if is_paused else staging)
