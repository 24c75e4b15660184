"""A job's description, which travels to every worker."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import pyarrow as pa

from transforms.batches import Batch
from transforms.job.identity import Identity
from transforms.job.output import Output
from transforms.job.settings import JobSettings

if TYPE_CHECKING:
    from transforms.job.planning import Plan
    from transforms.job.units import Unit


class Source(Protocol):
    """Where a kind of job gets its documents. It is pickled, so it holds paths and no text."""

    verb: ClassVar[str]  # For the progress display.
    gives_articles: ClassVar[bool]  # Which are then cleaned and annotated. Otherwise rows.

    def stage(self, job: "Job", group: int) -> None:
        """Gets one of `job.groups` ready. Groups are staged side by side, and again on a rerun."""

    def plan(self, job: "Job") -> "Plan":
        """Lists the units, once every group is staged."""

    def load(self, job: "Job", unit: "Unit") -> Batch[Any]:
        """A unit's documents and rejects."""


@dataclass(frozen=True, kw_only=True)
class Destination:
    """All that is needed to make a dataset of finished units."""

    output: Output
    identity: Identity
    layer_columns: tuple[pa.Field, ...] = ()
    replaces: bool = False  # Whether what the output holds goes, once this job is done.
    max_reject_rate: float | None = None
    inherited_rejects: int = 0  # Those of an input dataset, which do not count against the rate.

    def staged(self, name: str) -> str:
        """The path of one of this job's staging files."""
        return f"{self.output.staging}/{self.identity.fingerprint()}/{name}"

    def unit_name(self, group: int, number: int) -> str:
        """The name of a unit, and so of its shard."""
        return f"part-{self.identity.fingerprint()}-{group:05d}-{number:05d}"


@dataclass(frozen=True, kw_only=True)
class Job(Destination):
    """All that a worker needs."""

    source: Source
    settings: JobSettings
    groups: int
    unit_chars: int
    expected_units: int  # A guess from file sizes, for choosing how widely to spread the work.
