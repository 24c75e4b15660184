"""What the submitting machine does before the Beam job starts. It reads no documents."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from schemas.manifest import RELEASE, Manifest
from transforms.job.claiming import claim_output
from transforms.job.job import WORK_FOLDER, Identity, Job, Output, Settings
from transforms.readers.files import InputFile
from transforms.readers.listing import list_inputs
from transforms.readers.split_lists import SplitLists

# Units are sized so that a job has about this many, whatever the number of workers.
_UNITS = 96
_MIN_UNIT_CHARS, _MAX_UNIT_CHARS = 16_000, 2_000_000  # About 4 and 500 stories.
_STORY_CHARS = 4000
_COMPRESSED = (".gz", ".tgz", ".parquet", ".pq")
_GROUP_FILES, _GROUP_BYTES = 5000, 32 * 2**20


class Preparation:
    """A job with its lists of files, checked but not yet written to the output folder."""

    def __init__(
        self,
        inputs: Sequence[str],
        output: str,
        settings: Settings,
        warnings: Sequence[str] = (),
    ) -> None:
        listing = list_inputs(inputs, settings.reading, skip=[WORK_FOLDER])
        self._lists = listing.lists
        # With a limit, one reader takes the files in order and stops early.
        self._groups = [listing.files] if settings.limit else list(_group(listing.files))
        identity = Identity(
            inputs={
                "paths": list(inputs[:20]),
                "split_lists": listing.list_paths,
                "files": len(listing.files),
                "bytes": sum(file.size for file in listing.files),
                "digest": listing.digest,
            },
            settings=settings.describe() | {"split_lists": _digest(self._lists)},
            models={"newsmill": RELEASE} | settings.annotation.model_versions(),
        )
        chars = sum(f.size * (3 if f.path.endswith(_COMPRESSED) else 1) for f in listing.files)
        chars = min(chars, settings.limit * _STORY_CHARS) if settings.limit else chars
        unit_chars = min(max(chars // _UNITS, _MIN_UNIT_CHARS), _MAX_UNIT_CHARS)
        self.job = Job(
            Output(output),
            settings,
            identity,
            groups=len(self._groups),
            unit_chars=unit_chars,
            expected_units=math.ceil(chars / unit_chars),
            warnings=(*warnings, *listing.warnings),
        )

    def claim_output(self, overwrite: bool = False) -> Manifest | None:
        """Makes the output folder ready for this job, or returns its manifest if it is done."""
        job, output = self.job, self.job.output
        if manifest := claim_output(job, overwrite):
            return manifest
        output.write_json(job.staged("split_lists.json"), asdict(self._lists))
        for number, files in enumerate(self._groups):
            output.write_json(job.staged(f"files-{number}.json"), files)
        return None


def _group(files: Sequence[InputFile]) -> Iterator[list[InputFile]]:
    """Runs of files, each of which one worker stages."""
    group: list[InputFile] = []
    size = 0
    for file in files:
        if group and (len(group) == _GROUP_FILES or size + file.size > _GROUP_BYTES):
            yield group
            group, size = [], 0
        group.append(file)
        size += file.size
    yield group


def _digest(lists: SplitLists) -> str | None:
    content = json.dumps(asdict(lists), sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:16] if lists.splits else None
