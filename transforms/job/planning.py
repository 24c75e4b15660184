"""The plan: a job's units, stored for the progress display and for the last step."""

from dataclasses import asdict, dataclass

from transforms.job.job import Destination
from transforms.job.output import read_json
from transforms.job.units import Unit


@dataclass(frozen=True)
class Plan:
    """All the job's units, with what was learned of the input as a whole."""

    units: list[Unit]
    split_methods: dict[str, int]
    warnings: list[str]
    staging_seconds: float


def write_plan(job: Destination, plan: Plan) -> None:
    """Stores a plan."""
    job.output.write_json(job.staged("plan.json"), asdict(plan))


def read_plan(job: Destination) -> Plan:
    """The plan that `write_plan` stored."""
    fields = read_json(job.staged("plan.json"))
    return Plan(**fields | {"units": [Unit(**unit) for unit in fields["units"]]})
