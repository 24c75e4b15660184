"""The one step that sees every id: it finds repeats and lists the units."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from schemas.errors import NewsmillError
from transforms.job.job import Job, read_json
from transforms.job.staging import Entry, read_index, read_split_lists
from transforms.job.units import Unit
from transforms.readers.notes import Notes
from transforms.readers.split_lists import list_key
from transforms.readers.splits import Method

_EXAMPLES = 100
_METHOD_WARNINGS = {
    Method.HASH: "{:,} articles were split by a hash of their id. This is not the official split: "
    "pass --split_lists for that.",
    Method.DATE: "{:,} NYT articles were split by date. This is not the official split of any "
    "paper: pass --split_lists for one.",
}


@dataclass(frozen=True)
class Plan:
    """All the job's units, with what was learned of the input as a whole."""

    units: list[Unit]
    split_methods: dict[str, int]
    duplicates: dict[str, Any]
    warnings: list[str]
    staging_seconds: float


def write_plan(job: Job, plan: Plan) -> Plan:
    """Stores a plan, and returns it."""
    job.output.write_json(job.staged("plan.json"), asdict(plan))
    return plan


def read_plan(job: Job) -> Plan:
    """The plan that `write_plan` stored."""
    fields = read_json(job.staged("plan.json"))
    return Plan(**fields | {"units": [Unit(**unit) for unit in fields["units"]]})


@dataclass
class _Census:
    """Ids and texts seen so far, and the repeats among them."""

    ids: set[str] = field(default_factory=set)
    texts: dict[str, tuple[str, str]] = field(default_factory=dict)  # The first id and split.
    methods: Counter[str] = field(default_factory=Counter)
    repeated_ids: int = 0
    copies: list[dict[str, Any]] = field(default_factory=list)

    def is_repeat(self, entry: Entry, split: str) -> bool:
        """Counts an article. Only the first with each id becomes a row."""
        if entry.doc_id is None or entry.text_key is None or entry.split_method is None:
            return False
        if entry.doc_id in self.ids:
            self.repeated_ids += 1
            return True
        self.ids.add(entry.doc_id)
        self.methods[entry.split_method] += 1
        first_id, first_split = self.texts.setdefault(entry.text_key, (entry.doc_id, split))
        if first_id != entry.doc_id:
            self.copies.append({"ids": [first_id, entry.doc_id], "splits": [first_split, split]})
        return False

    def duplicates(self) -> dict[str, Any]:
        """The manifest's account of them, with examples that cross splits first."""
        crossing = [len(set(copy["splits"])) > 1 for copy in self.copies]
        ranked = sorted(self.copies, key=lambda copy: len(set(copy["splits"])) == 1)
        return {
            "repeated_ids": self.repeated_ids,
            "same_article": len(self.copies),
            "same_article_across_splits": sum(crossing),
            "examples": ranked[:_EXAMPLES],
        }


def make_plan(job: Job) -> Plan:
    """Reads every group's index in input order, and stores the plan."""
    census, units, seconds = _Census(), [], 0.0
    notes = Notes()
    lists = read_split_lists(job)
    unseen = set(lists.splits)
    for group in range(job.groups):
        index = read_index(job, group)
        seconds += index.seconds
        notes.update(index.notes)
        for unit in index.units:
            repeats = [i for i, e in enumerate(unit.entries) if census.is_repeat(e, unit.split)]
            units.append(Unit(unit.name, len(unit.entries), unit.chars, repeats))
            unseen.difference_update(list_key(e.doc_id) for e in unit.entries if e.doc_id)
    warnings = [*job.warnings, *notes.warnings()]
    if not units:
        paths = ", ".join(job.identity.inputs["paths"])
        raise NewsmillError(" ".join([f"There are no documents in {paths}.", *warnings]))
    warnings += [text.format(n) for m, text in _METHOD_WARNINGS.items() if (n := census.methods[m])]
    used = census.methods[Method.LIST] or census.methods[Method.UNLISTED]
    if unseen and (used or lists.named_by_user) and not job.settings.limit:
        warnings.append(
            f"{len(unseen):,} of the {len(lists.splits):,} stories in the split lists are not in "
            "the input."
        )
    duplicates = census.duplicates()
    warnings += _about(duplicates)
    return write_plan(job, Plan(units, dict(census.methods), duplicates, warnings, seconds))


def _about(duplicates: dict[str, Any]) -> list[str]:
    warnings = []
    if count := duplicates["repeated_ids"]:
        warnings.append(f"{count:,} documents repeat an id. The first of each was kept.")
    if count := duplicates["same_article"]:
        example = " and ".join(duplicates["examples"][0]["ids"])
        warnings.append(
            f"{count:,} articles repeat another under a different id, "
            f"{duplicates['same_article_across_splits']:,} of them across splits, such as "
            f"{example}. All were kept."
        )
    return warnings
