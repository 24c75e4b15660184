"""What `annotate` and `relabel` do once they have described their job."""

import argparse
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions

from pipelines.runners import running
from pipelines.summary import summarise
from schemas.errors import NewsmillError
from schemas.manifest import REJECTS_FOLDER, Manifest
from transforms.job.claiming import as_append, claim_output
from transforms.job.finishing import too_many_rejects
from transforms.job.job import Job


def complete(
    job: Job,
    staged: Mapping[str, Any],
    flags: argparse.Namespace,
    options: PipelineOptions,
    began: float,
) -> None:
    """Claims the output, runs what is left to do, and prints the summary.

    `staged` holds the JSON that the job's source expects to find among its staging files.
    """
    job = replace(job, max_reject_rate=flags.max_reject_rate)
    job = as_append(job) if flags.append else job
    with job.output.locked():
        running.check_idle(job, options, flags.overwrite)
        claimed, seconds = claim_output(job, flags.overwrite), None
        if isinstance(claimed, Manifest):
            manifest = claimed
        else:
            for name, value in staged.items():
                claimed.output.write_json(claimed.staged(name), value)
            if not (finished := running.run(claimed, options, wait=not flags.no_wait)):
                return
            manifest, seconds = finished, time.monotonic() - began
    if not (entry := manifest.job(job.identity.fingerprint())):
        raise NewsmillError(f"The job ended without changing {job.output.root}. Run it again.")
    print(summarise(manifest, job, seconds))
    if problem := too_many_rejects(job, entry):
        raise NewsmillError(f"{problem} See {job.output.root}/{REJECTS_FOLDER}.")
