"""What the command says once a dataset is finished."""

from schemas.manifest import REJECTS_FOLDER, Manifest
from schemas.terminal import counted, printable
from transforms.job.card import CARD_NAME, card_path
from transforms.job.job import Job
from transforms.readers.splits import describe_methods


def summarise(manifest: Manifest, job: Job, seconds: float | None) -> str:
    """Counts by split and the rules that chose them, rejects by reason, and warnings."""
    root, rejects = job.output.root, sum(manifest.rejects.values())
    own = manifest.job(job.identity.fingerprint()) or manifest.jobs[-1]
    earlier = {w for entry in manifest.jobs for w in entry["warnings"]} - set(own["warnings"])
    counts = manifest.rows | {f"rejected: {why}": n for why, n in manifest.rejects.items()}
    lines = [
        f"Read {_outcome(manifest.documents_read, rejects)}",
        *(f"  {name:<28}{count:>10,}" for name, count in counts.items()),
        describe_methods(manifest.split_methods),
    ]
    if len(manifest.jobs) > 1:
        share = _outcome(own["documents_read"], sum(own["rejects"].values()))
        lines.append(f"Of {len(manifest.jobs):,} inputs, this one gave {share}")
    lines += [f"warning: {warning}" for warning in manifest.warnings if warning not in earlier]
    if (card := card_path(job.output)) != f"{root}/{CARD_NAME}":
        lines.append(f"warning: {CARD_NAME} is your own, so the dataset card is {card}.")
    if rejects:
        lines.append(f"Rejects are listed in {root}/{REJECTS_FOLDER}")
    state = "Already complete" if seconds is None else f"Done in {seconds:,.0f} s"
    size = f"{counted(manifest.words, 'word')} and {counted(manifest.events, 'event')}"
    lines.append(f"{state}: {size} in {counted(len(manifest.shards), 'shard')} in {root}")
    return "\n".join(map(printable, filter(None, lines)))


def _outcome(read: int, rejects: int) -> str:
    rows = counted(read - rejects, "row")
    return f"{counted(read, 'document')}: {rows} and {counted(rejects, 'reject')}"
