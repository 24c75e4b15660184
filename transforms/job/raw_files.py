"""The source of `annotate`: files of articles, which are staged as units and then planned."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from schemas.errors import NewsmillError
from schemas.manifest import RELEASE
from schemas.terminal import counted
from transforms.articles import Article
from transforms.batches import Batch
from transforms.job.claiming import refuse_inputs_in, stored_manifest
from transforms.job.identity import Identity, digest
from transforms.job.job import Job
from transforms.job.output import WORK_FOLDER, Output, job_of
from transforms.job.planning import Plan
from transforms.job.repeats import IdCensus
from transforms.job.settings import JobSettings
from transforms.job.shards import stored_keys
from transforms.job.staging import StagedUnit, read_index, read_split_lists, stage_group
from transforms.job.units import DAMAGE, Unit, load_unit, unit_path
from transforms.layers import layer_columns
from transforms.readers.files import InputFile
from transforms.readers.listing import list_inputs
from transforms.readers.notes import Notes
from transforms.readers.split_lists import list_key
from transforms.readers.splits import Method
from transforms.support import storage

# Units are sized so that a job has about this many, whatever the number of workers.
_UNITS = 96
_MIN_UNIT_CHARS, _MAX_UNIT_CHARS = 16_000, 2_000_000  # About 4 and 500 stories.
_STORY_CHARS = 4000
_COMPRESSED = (".gz", ".tgz", ".zst", ".zip", ".bz2", ".xz", ".parquet", ".pq")
_GROUP_FILES, _GROUP_BYTES = 5000, 32 * 2**20
_METHOD_WARNINGS = {
    Method.HASH: "{} split by a hash of the id. This is not the official split: pass "
    "--split_lists for that.",
    Method.DATE: "{} split by NYT's date. This is not the official split of any paper: pass "
    "--split_lists for one.",
}


def prepare_annotation(
    inputs: Sequence[str],
    output: str,
    settings: JobSettings,
    warnings: Sequence[str] = (),
    overwrite: bool = False,
) -> tuple[Job, dict[str, Any]]:
    """The job, and the lists that its workers must find staged. It reads no documents."""
    if overwrite:
        refuse_inputs_in(output, inputs)
    listing = list_inputs(inputs, settings.reading, skip=[WORK_FOLDER])
    if overwrite:
        refuse_inputs_in(output, [*(file.path for file in listing.files), *listing.list_paths])
    lists = asdict(listing.lists)
    identity = Identity(
        inputs={
            "paths": list(inputs[:20]),
            "split_lists": listing.list_paths,
            "files": len(listing.files),
            "bytes": sum(file.size for file in listing.files),
            "digest": listing.digest,
        },
        settings=settings.describe() | {"split_lists": digest(lists) if lists["splits"] else None},
        models={"newsmill": RELEASE} | settings.annotation.model_versions(),
    )
    # With a limit, one reader takes the files in order and stops early.
    groups = [listing.files] if settings.limit else list(group_files(listing.files))
    chars = sum(f.size * (3 if f.path.endswith(_COMPRESSED) else 1) for f in listing.files)
    chars = min(chars, settings.limit * _STORY_CHARS) if settings.limit else chars
    unit_chars = min(max(chars // _UNITS, _MIN_UNIT_CHARS), _MAX_UNIT_CHARS)
    job = Job(
        source=RawFiles((*warnings, *listing.warnings)),
        output=Output(output),
        settings=settings,
        identity=identity,
        layer_columns=layer_columns(settings.layers),
        groups=len(groups),
        unit_chars=unit_chars,
        expected_units=math.ceil(chars / unit_chars),
    )
    return job, {"split_lists.json": lists} | {f"files-{n}.json": g for n, g in enumerate(groups)}


def group_files(files: Sequence[InputFile]) -> Iterator[list[InputFile]]:
    """Runs of files, each of which one worker reads."""
    group: list[InputFile] = []
    size = 0
    for file in files:
        if group and (len(group) == _GROUP_FILES or size + file.size > _GROUP_BYTES):
            yield group
            group, size = [], 0
        group.append(file)
        size += file.size
    yield group


@dataclass(frozen=True)
class RawFiles:
    """The files' names stay in storage, in numbered groups, and out of the Beam graph."""

    warnings: tuple[str, ...] = ()  # From the submitting machine.

    verb: ClassVar[str] = "Annotating"
    gives_articles: ClassVar[bool] = True

    def stage(self, job: Job, group: int) -> None:
        stage_group(job, group)

    def plan(self, job: Job) -> Plan:
        """The one step that sees every id. It reads the groups' indexes in input order."""
        census, notes, units, seconds = IdCensus(_earlier_ids(job)), Notes(), [], 0.0
        methods: Counter[str] = Counter()
        lists = read_split_lists(job)
        unseen = set(lists.splits)
        for group in range(job.groups):
            index = read_index(job, group)
            seconds += index.seconds
            notes.update(index.notes)
            for unit in index.units:
                units.append(_admit(unit, census, methods))
                unseen.difference_update(list_key(e.doc_id) for e in unit.entries if e.doc_id)
        warnings = [*self.warnings, *notes.warnings()]
        if not units:
            paths = ", ".join(job.identity.inputs["paths"])
            raise NewsmillError(" ".join([f"There are no documents in {paths}.", *warnings]))
        for method, text in _METHOD_WARNINGS.items():
            if count := methods[method]:
                warnings.append(text.format(counted(count, "article was", "articles were")))
        used = methods[Method.LIST] or methods[Method.UNLISTED]
        unseen.difference_update(map(list_key, census.taken))
        if unseen and (used or lists.named_by_user) and not job.settings.limit:
            warnings.append(
                f"{len(unseen):,} of the {len(lists.splits):,} stories in the split lists are not "
                "in the input."
            )
        return Plan(units, dict(methods), warnings + census.warnings(), seconds)

    def load(self, job: Job, unit: Unit) -> Batch[Article]:
        """A staged file that was damaged is staged again."""
        try:
            return load_unit(job, unit)
        except DAMAGE:
            storage.delete([unit_path(job, unit.name)])
        stage_group(job, int(unit.name.split("-")[2]))
        return load_unit(job, unit)


def _earlier_ids(job: Job) -> set[str]:
    """Those of the rows that an append adds to."""
    manifest = stored_manifest(job.output) if (after := set(job.identity.after)) else None
    shards = [shard for shard in manifest.shards if job_of(shard.path) in after] if manifest else []
    return {doc_id for keys in stored_keys(job.output.root, shards) for doc_id in keys}


def _admit(staged: StagedUnit, census: IdCensus, methods: Counter[str]) -> Unit:
    repeats, qualified = [], []
    for position, (doc_id, key, method) in enumerate(staged.entries):
        if doc_id is None or key is None or method is None:
            continue
        if (row_id := census.admit(doc_id, staged.split, key)) is None:
            repeats.append(position)
            continue
        methods[method] += 1
        if row_id != doc_id:
            qualified.append(position)
    return Unit(staged.name, len(staged.entries), staged.chars, repeats, qualified)
