"""What the command says, and how it exits, once a dataset is finished."""

from schemas.errors import NewsmillError
from schemas.manifest import Manifest
from transforms.articles import Reason
from transforms.job.job import REJECTS_FOLDER

_DEFAULT_REJECT_RATE, _DEFAULT_FREE_REJECTS = 0.05, 20


def summarise(manifest: Manifest, output: str, seconds: float | None) -> str:
    """Counts by split, rejects by reason, warnings and the output's place."""
    rows, rejects = sum(manifest.rows.values()), sum(manifest.rejects.values())
    lines = [
        f"Read {manifest.documents_read:,} documents: {rows:,} rows and {rejects:,} rejects",
        *(f"  {split:<28}{count:>10,}" for split, count in manifest.rows.items()),
        *(
            f"  {'rejected: ' + reason:<28}{count:>10,}"
            for reason, count in manifest.rejects.items()
        ),
        *(f"warning: {warning}" for warning in manifest.warnings),
    ]
    if rejects:
        lines.append(f"Rejects are listed in {output}/{REJECTS_FOLDER}")
    state = "Already complete" if seconds is None else f"Done in {seconds:,.0f} s"
    size = f"{manifest.words:,} words and {manifest.events:,} events"
    return "\n".join([*lines, f"{state}: {size} in {len(manifest.shards):,} shards in {output}"])


def check_reject_rate(manifest: Manifest, output: str, rate: float | None) -> None:
    """Raises if there are no rows, or too many rejects. The dataset is whole either way."""
    read, rejects = manifest.documents_read, sum(manifest.rejects.values())
    where = f"See {output}/{REJECTS_FOLDER}."
    if rejects == read:
        raise NewsmillError(f"All {read:,} documents were rejected. {where}")
    if rate is None:
        rate = _DEFAULT_REJECT_RATE
        rejects -= manifest.rejects.get(Reason.REPEATED_ID, 0)  # Each of those has a row.
        if rejects <= _DEFAULT_FREE_REJECTS:
            return
    if rejects / read > rate:
        raise NewsmillError(
            f"{rejects / read:.1%} of the documents were rejected, more than --max_reject_rate "
            f"{rate:g} allows. {where}"
        )
