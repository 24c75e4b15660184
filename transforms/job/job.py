"""A job's description, which travels to every worker, and the paths in its output folder."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from schemas.errors import NewsmillError
from schemas.manifest import MANIFEST_NAME
from transforms.annotation.settings import AnnotationSettings
from transforms.labelling.settings import LabelSettings
from transforms.readers.settings import ReadingSettings
from transforms.support import storage

WORK_FOLDER = "_newsmill"
REJECTS_FOLDER = "_rejects"


@dataclass(frozen=True)
class Settings:
    """Every choice that shapes the rows."""

    annotation: AnnotationSettings = field(default_factory=AnnotationSettings)
    reading: ReadingSettings = field(default_factory=ReadingSettings)
    clean: bool = True
    limit: int | None = None
    oracle_min_gain: int = 1
    oracle: str = "greedy"
    oracle_reuse: bool = False
    salient_by: str = "lemma"

    def __post_init__(self) -> None:
        try:
            LabelSettings(**self.labelling())
        except ValueError as error:
            raise NewsmillError(f"--{error}") from error

    def labelling(self) -> dict[str, Any]:
        """The settings that `relabel` can change, as arguments of `LabelDocuments`."""
        names = ("oracle_min_gain", "oracle", "oracle_reuse", "salient_by")
        return {name: getattr(self, name) for name in names}

    def describe_labelling(self) -> dict[str, Any]:
        """Most defaults are left out, so that outputs from before their flags still resume."""
        defaults = Settings().labelling()
        changed = {name: v for name, v in self.labelling().items() if v != defaults[name]}
        return {"oracle_min_gain": self.oracle_min_gain} | changed

    def describe(self) -> dict[str, Any]:
        """The settings under their flags' names. Models are identified by checksum instead."""
        frames = self.annotation.event_frames
        return {
            "no_clean": not self.clean,
            "limit": self.limit,
            **self.describe_labelling(),
            "skip": [] if self.annotation.parents else ["parents"],
            "keep_light_verbs": self.annotation.keep_light_verbs,
            "event_frames": None if frames is None else sorted(frames),
            **self.reading.describe(),
        }


@dataclass(frozen=True)
class Identity:
    """What a job's rows depend on. Runs that share it may share an output folder."""

    inputs: dict[str, Any]
    settings: dict[str, Any]
    models: dict[str, str]

    def differences(self, earlier: "Identity") -> list[str]:
        """What has changed, in words."""
        defaults = Settings().labelling()
        found = [
            f"{name} was {_brief(old.get(name))}, now {_brief(new.get(name))}"
            for old, new in (
                (defaults | earlier.settings, defaults | self.settings),
                (earlier.models, self.models),
            )
            for name in sorted(old.keys() | new.keys())
            if old.get(name) != new.get(name)
        ]
        if earlier.inputs["digest"] != self.inputs["digest"]:
            old, new = (
                f"{', '.join(i['paths'][:3])} ({i['files']:,} files, {i['bytes']:,} bytes)"
                for i in (earlier.inputs, self.inputs)
            )
            change = "has changed" if old == new else f"is now {new}"
            found.append(f"the input, {old}, {change}")
        return found

    def fingerprint(self) -> str:
        """Part of each shard's name, so that another job's shard is never taken for ours."""
        content = json.dumps([self.inputs["digest"], self.settings, self.models], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:8]


def _brief(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


@dataclass(frozen=True)
class Output:
    """The layout of an output folder."""

    root: str

    @property
    def manifest(self) -> str:
        return f"{self.root}/{MANIFEST_NAME}"

    @property
    def card(self) -> str:
        return f"{self.root}/_README.md"

    @property
    def work(self) -> str:
        """Everything below this folder is ours."""
        return f"{self.root}/{WORK_FOLDER}"

    @property
    def identity(self) -> str:
        return f"{self.work}/job.json"

    @property
    def lock(self) -> str:
        return f"{self.work}/lock"

    @property
    def receipts(self) -> str:
        return f"{self.work}/receipts"

    @property
    def staging(self) -> str:
        """Needed only while the job is unfinished."""
        return f"{self.work}/staging"

    @property
    def scratch(self) -> str:
        return f"{self.staging}/tmp"

    def write(self, path: str, content: bytes) -> None:
        """Writes a file atomically."""
        storage.write_bytes(path, content, self.scratch)

    def write_json(self, path: str, value: object) -> None:
        """Writes a value as JSON, atomically."""
        self.write(path, json.dumps(value).encode())


def read_json(path: str) -> Any:
    """The value in a file that `Output.write_json` wrote."""
    return json.loads(storage.read_bytes(path))


@dataclass(frozen=True)
class Job:
    """All that a worker needs. The input files' names stay in storage, in numbered groups."""

    output: Output
    settings: Settings
    identity: Identity
    groups: int
    unit_chars: int
    expected_units: int  # A guess from file sizes, for choosing how widely to spread the work.
    warnings: tuple[str, ...] = ()
    source: str | None = None  # The dataset to label again, in place of annotating.
    summaries: str | None = None  # A table of new summaries for it.

    def staged(self, name: str) -> str:
        """The path of one of this job's staging files."""
        return f"{self.output.staging}/{self.identity.fingerprint()}/{name}"

    def unit_name(self, group: int, number: int) -> str:
        """The name of a unit, and so of its shard."""
        return f"part-{self.identity.fingerprint()}-{group:05d}-{number:05d}"
