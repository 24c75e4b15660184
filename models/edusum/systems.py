"""The selectors, and the systems that a run's folder can hold."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from models.common.checkpoints import BEST, Checkpoint
from models.common.settings import updated
from models.edusum.selection.clauses import ClauseSelector
from models.edusum.selection.pointer import Pointer
from models.edusum.selection.selector import Selector
from models.edusum.settings import GROUPINGS, AnyPreset
from schemas import NewsmillError

FUSION, AGENT = "edusum fusion", "edusum agent"
FUSION_FOLDER = "fusion"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """A selector's class, its name in the tables, and the settings that make it this one."""

    kind: type[Selector]
    label: str
    changes: dict[str, Any] = field(default_factory=dict)


SELECTORS = {
    "clauses": Row(ClauseSelector, "Clauses"),
    "selector": Row(Pointer, "Pretrained sel", {"events": False}),
    "selector-events": Row(Pointer, "Pretrained sel + events", {"events": True}),
}


@dataclass(frozen=True)
class System:
    """A way to summarise: a row of the tables. Only a pointer has RL, fusion or a grouping."""

    selector: str
    rl: bool = False
    fusion: bool = False
    grouping: str = "learned"

    @classmethod
    def of(cls, settings: AnyPreset) -> "System":
        """The EDUSum that these settings train."""
        selector = "selector" + "-events" * settings.selector.events
        return cls(selector, True, settings.rl.fusion, settings.rl.grouping)

    @property
    def kind(self) -> type[Selector]:
        """Its selector's class."""
        return SELECTORS[self.selector].kind

    @property
    def folder(self) -> str:
        """Where its selector is."""
        if not self.rl:
            return self.selector
        grouping = f"group_{self.grouping}" if self.grouping.isdigit() else self.grouping
        parts = [f"rl{self.selector.removeprefix('selector')}", "no_fusion" * (not self.fusion)]
        return "-".join(filter(None, [*parts, grouping.replace("learned", "")]))

    @property
    def name(self) -> str:
        """What `--system` calls it."""
        return self.folder + "+fusion" * (self.fusion and not self.rl)

    @property
    def label(self) -> str:
        """After the paper's tables."""
        label, plus, extra = SELECTORS[self.selector].label.partition(" + ")
        if not self.rl:
            return label + "+fusion" * self.fusion + plus + extra
        grouping = {"learned": "", "same_sentence": "SameSent"}
        variant = grouping.get(self.grouping, f"group-{self.grouping}")
        parts = ["EDUSum", "sel+RL" * (not self.fusion), variant]
        return " ".join(filter(None, parts)) + plus + extra

    def applied(self, settings: AnyPreset) -> AnyPreset:
        """The settings that train it."""
        changes = {"fusion": self.fusion, "grouping": self.grouping}
        return updated(settings, changes | SELECTORS[self.selector].changes)

    def simpler(self) -> list["System"]:
        """Itself before RL, and without events."""
        plain = replace(self, selector=self.selector.removesuffix("-events"))
        return [system for system in (replace(self, rl=False), plain) if system != self]


def every_system() -> list[System]:
    """In the order of the tables."""
    variants = [
        (rl, fusion, grouping)
        for rl in (False, True)
        for grouping in (GROUPINGS if rl else ["learned"])
        for fusion in (False, True)
    ]
    return [
        System(name, *variant)
        for name, row in SELECTORS.items()
        for variant in (variants if issubclass(row.kind, Pointer) else variants[:1])
    ]


def trained_systems(run: Path) -> list[System]:
    """Those that a run has checkpoints for."""
    has_fusion = (run / FUSION_FOLDER / BEST).exists()
    found = (system for system in every_system() if (run / system.folder / BEST).exists())
    return [system for system in found if has_fusion or not system.fusion]


def named_system(run: Path, name: str) -> System:
    """A name may leave out `-events`, if the run has the system only with them."""
    systems = trained_systems(run)
    for spelled in (lambda s: s.name, lambda s: s.name.replace("-events", "")):
        if found := [system for system in systems if spelled(system) == name]:
            return found[0]
    raise NewsmillError(f"{run} has no system {name}. It has {', '.join(s.name for s in systems)}.")


def best_system(run: Path, systems: list[System]) -> System:
    """The best on validation, among those that write whole sentences if there are any.

    A pointer with fusion has no score of its own before RL, which validates it as its first step.
    """
    if len(systems) == 1:
        return systems[0]
    scores = {
        system: Checkpoint.read(run / system.folder / BEST).state["best"].get("rouge1", -1)
        for system in systems
    }
    scores |= {system: -1 for system in systems if system.fusion and not system.rl}
    best = max(scores, key=lambda s: (s.kind.writes_sentences, scores[s], s.rl))
    if best.rl and scores.get(System(best.selector), 0) < 0:
        logger.warning(
            "warning: release 0.2.0 did not compare %s with its start. `evaluate --split "
            "validation` does, and --system chooses.",
            best.name,
        )
    return best
