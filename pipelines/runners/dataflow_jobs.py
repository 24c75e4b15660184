"""Keeps a rerun from harming a Dataflow job, which goes on after its command has ended.

Cloud storage has no locks. A submitted job leaves a note among its staging files, which it
removes as its last act.
"""

import contextlib
import hashlib
import json
from dataclasses import asdict, dataclass, replace

from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions

from schemas.errors import NewsmillError
from transforms.job.job import Job
from transforms.support import storage

_ENDED = {f"JOB_STATE_{state}" for state in ("DONE", "FAILED", "CANCELLED", "DRAINED", "UPDATED")}


@dataclass(frozen=True)
class _Note:
    id: str
    project: str
    region: str
    fingerprint: str


def default_name(job: Job) -> str:
    """Dataflow refuses a second running job of the same name, so one output has one job."""
    return f"newsmill-{hashlib.sha256(job.output.root.encode()).hexdigest()[:12]}"


def leave_note(job: Job, options: PipelineOptions, job_id: str) -> None:
    """Records that a job was submitted."""
    note = replace(_own_note(job, options), id=job_id)
    storage.write_bytes(_note_path(job), json.dumps(asdict(note)).encode(), job.output.scratch)


def remove_note(job: Job) -> None:
    """Records that the job was seen to end."""
    storage.delete([_note_path(job)])


def check_none_running(job: Job, options: PipelineOptions) -> None:
    """Asks the service, and fails if one of its jobs is still writing to this job's output."""
    note = _read_note(job)
    try:
        running = _running_job(job, options, note)
    except Exception as error:  # The service's client raises errors of many types.
        raise NewsmillError(
            f"Cannot ask Dataflow whether a job is writing to {job.output.root}: {error}"
        ) from error
    if running:
        raise NewsmillError(
            f"Dataflow job {running.id} is still running, and writes to {job.output.root}. Wait "
            f"for it, or stop it with: gcloud dataflow jobs cancel {running.id} "
            f"--project {running.project} --region {running.region}"
        )


def check_not_replacing(job: Job, overwrite: bool) -> None:
    """For the other runners, which may help a Dataflow job to finish but not take its place."""
    note = _read_note(job)
    if note and (overwrite or note.fingerprint != job.identity.fingerprint()):
        raise NewsmillError(
            f"Dataflow job {note.id} may still be writing to {job.output.root}. If it has "
            f"ended, delete {_note_path(job)} and run this again."
        )


def _running_job(job: Job, options: PipelineOptions, note: _Note | None) -> _Note | None:
    """The noted job if it has not ended, or else one with this output's name, as a template's."""
    from apache_beam.runners.dataflow.internal.apiclient import DataflowApplicationClient
    from google.api_core.exceptions import NotFound

    service = DataflowApplicationClient(options)._jobs_client  # Beam's look-up misses queued jobs.
    if note:
        request = {"project_id": note.project, "location": note.region, "job_id": note.id}
        with contextlib.suppress(NotFound):
            if service.get_job(request).current_state.name not in _ENDED:
                return note
    here = _own_note(job, options)
    request = {"project_id": here.project, "location": here.region, "filter": "ACTIVE"}
    for listed in service.list_jobs(request):
        if listed.name == default_name(job) and listed.current_state.name not in _ENDED:
            return replace(here, id=listed.id)
    return None


def _own_note(job: Job, options: PipelineOptions) -> _Note:
    cloud = options.view_as(GoogleCloudOptions)
    return _Note("", cloud.project, cloud.region, job.identity.fingerprint())


def _note_path(job: Job) -> str:
    return f"{job.output.staging}/dataflow.json"


def _read_note(job: Job) -> _Note | None:
    if not storage.exists(path := _note_path(job)):
        return None
    try:
        return _Note(**json.loads(storage.read_bytes(path)))
    except (ValueError, TypeError) as error:
        raise NewsmillError(f"{path} is damaged. Once no Dataflow job runs, delete it.") from error
