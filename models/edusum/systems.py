"""The systems that a run's folder can hold, and how to load them."""

import math
from dataclasses import dataclass
from pathlib import Path

from torch import nn

from models.common.checkpoints import BEST, Checkpoint
from models.common.event_features import check_features
from models.common.run_folder import best_checkpoint
from models.common.settings import updated
from models.common.shards import Shards
from models.edusum.fusion.pointer_generator import Fusion
from models.edusum.selection.pointer import Selector
from models.edusum.settings import GROUPINGS, Settings
from models.edusum.summariser import Summariser
from models.edusum.vocabulary import Vocabulary
from schemas import NewsmillError

SELECTOR, FUSION, AGENT = "edusum selector", "edusum fusion", "edusum agent"
FUSION_FOLDER = "fusion"


@dataclass(frozen=True)
class System:
    """A way to summarise: a row of the tables."""

    rl: bool = True
    fusion: bool = True
    events: bool = False
    grouping: str = "learned"

    @property
    def folder(self) -> str:
        """Where its selector is."""
        parts = ["rl" if self.rl else "selector", "events" * self.events]
        if self.rl:
            grouping = f"group_{self.grouping}" if self.grouping.isdigit() else self.grouping
            parts += ["no_fusion" * (not self.fusion), grouping.replace("learned", "")]
        return "-".join(filter(None, parts))

    @property
    def name(self) -> str:
        """What `--system` calls it."""
        return self.folder + "+fusion" * (self.fusion and not self.rl)

    @property
    def label(self) -> str:
        """After the paper's tables."""
        if self.rl:
            grouping = {"learned": "", "same_sentence": "SameSent"}
            variant = grouping.get(self.grouping, f"group-{self.grouping}")
            label = " ".join(filter(None, ["EDUSum", "sel+RL" * (not self.fusion), variant]))
        else:
            label = "Pretrained sel" + "+fusion" * self.fusion
        return label + " + events" * self.events

    def applied(self, settings: Settings) -> Settings:
        """The settings that train it."""
        changes = {"fusion": self.fusion, "events": self.events, "grouping": self.grouping}
        return updated(settings, changes)


_ALL = [
    System(rl, fusion, events, grouping)
    for events in (False, True)
    for rl in (False, True)
    for grouping in (GROUPINGS if rl else ["learned"])
    for fusion in (False, True)
]


def trained_systems(run: Path, names: list[str] | None = None) -> list[System]:
    """Those that a run has checkpoints for, or the named ones among them."""
    has_fusion = (run / FUSION_FOLDER / BEST).exists()
    found = [s for s in _ALL if (run / s.folder / BEST).exists() and (has_fusion or not s.fusion)]
    if not found:
        raise NewsmillError(f"There is no trained selector in {run}. Run `train` first.")
    by_name = {system.name: system for system in found}
    for name in names or []:
        if name not in by_name:
            raise NewsmillError(f"{run} has no system {name}. It has {', '.join(by_name)}.")
    return [by_name[name] for name in dict.fromkeys(names)] if names else found


def best_system(run: Path) -> System:
    """The best on validation after RL, or if there is none, the first that is pretrained."""
    systems = trained_systems(run)
    scores = {
        system: Checkpoint.read(run / system.folder / BEST, AGENT).state["best"]["rouge1"]
        for system in systems
        if system.rl
    }
    return max(scores, key=scores.__getitem__) if scores else systems[0]


def load_selector(checkpoint: Checkpoint, shards: Shards, device: str) -> Selector:
    """From pretraining or from RL, once it is known that the shards have its features."""
    settings = updated(Settings(), checkpoint.settings)
    check_shards(settings, shards)
    selector = Selector(settings, Vocabulary(**checkpoint.data["vocabulary"]))
    checkpoint.restore(
        nn.ModuleDict({"selector": selector}) if checkpoint.model == AGENT else selector
    )
    return selector.to(device).eval()


def load_fusion(run: Path, device: str) -> Fusion:
    """A run has one, which all its systems share."""
    checkpoint = best_checkpoint(run / FUSION_FOLDER, FUSION)
    fusion = Fusion(
        updated(Settings(), checkpoint.settings), Vocabulary(**checkpoint.data["vocabulary"])
    )
    checkpoint.restore(fusion)
    return fusion.to(device).eval()


def load(
    system: System, run: Path, shards: Shards, device: str, beam: int, budget: float | None = None
) -> Summariser:
    """A trained system, with the budget that it was trained with unless another is given."""
    checkpoint = best_checkpoint(run / system.folder, AGENT if system.rl else SELECTOR)
    fusion = load_fusion(run, device) if system.fusion else None
    selector = load_selector(checkpoint, shards, device)
    return Summariser(selector, fusion, system.grouping, budget_tokens(checkpoint, budget), beam)


def budget_tokens(checkpoint: Checkpoint, budget: float | None) -> float:
    """What a `--budget` means for a selector, in tokens."""
    budget = checkpoint.settings["budget"] if budget is None else budget
    tokens: float = budget * checkpoint.data["summary_tokens"]
    return tokens or math.inf


def check_shards(settings: Settings, shards: Shards) -> None:
    """Only the event-aware selector needs more than every dataset has."""
    if settings.selector.events:
        check_features(settings.selector.features, shards.manifest, shards.path)
