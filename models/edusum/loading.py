"""Builds trained systems from a run's checkpoints."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from torch import nn

from models.common.checkpoints import Checkpoint
from models.common.event_features import check_features
from models.common.run_folder import best_checkpoint
from models.common.settings import updated
from models.common.shards import Shards
from models.common.summary_encoder import SummaryEncoder
from models.edusum.bundled import check_pretrained
from models.edusum.fusion.adapters import AdaptedFusion
from models.edusum.fusion.pointer_generator import PointerGenerator
from models.edusum.selection.pointer import Pointer
from models.edusum.selection.selector import Selector
from models.edusum.settings import AnyPreset, PretrainedSettings, ScratchSettings
from models.edusum.summariser import Edusum, Fusion
from models.edusum.summary import Length, Summary
from models.edusum.systems import AGENT, FUSION, FUSION_FOLDER, System
from models.edusum.vocabulary import Vocabulary
from schemas import Document, NewsmillError

Summarise = Callable[[Sequence[Document]], list[Summary]]


@dataclass
class Loader:
    """Its systems share one encoder and one fusion model."""

    shards: Shards
    run: Path
    cache: Path
    device: str
    read_only: bool = False  # Whether new vectors stay out of the cache.
    _encoders: dict[str, SummaryEncoder] = field(default_factory=dict, init=False)

    def encoder(self, settings: AnyPreset) -> SummaryEncoder | None:
        """The preset's frozen encoder, if it has one."""
        if isinstance(settings, ScratchSettings):
            return None
        if (name := settings.common.encoder) not in self._encoders:
            self._encoders[name] = SummaryEncoder(name, self.device, self.cache, self.read_only)
        return self._encoders[name]

    def check_events(self, settings: AnyPreset) -> None:
        """Refuses shards that lack a feature which the pointer reads."""
        if settings.selector.events:
            check_features(settings.selector.features, self.shards.manifest, self.shards.path)

    def selector(self, system: System) -> tuple[Selector, Checkpoint]:
        """From pretraining or from RL."""
        model = AGENT if system.rl else system.kind.model
        checkpoint = best_checkpoint(self.run / system.folder, model)
        settings = _settings(checkpoint)
        if "events" in checkpoint.settings:
            self.check_events(settings)
        if encoder := self.encoder(settings):
            check_pretrained(checkpoint, encoder.digest)
        selector = system.kind(settings, checkpoint.data, encoder)
        checkpoint.restore(nn.ModuleDict({"selector": selector}) if system.rl else selector)
        return selector.to(self.device).eval(), checkpoint

    @functools.cached_property
    def fusion(self) -> Fusion:
        """The run's, ready to write."""
        checkpoint = best_checkpoint(self.run / FUSION_FOLDER, FUSION)
        fusion = new_fusion(_settings(checkpoint), checkpoint.data)
        checkpoint.restore(fusion)
        fusion.to(self.device).eval()
        if isinstance(fusion, AdaptedFusion):
            check_pretrained(checkpoint, fusion.base_digest)
            fusion.freeze()
        return fusion

    def system(
        self, system: System, length: Length, beam: int | None, budget: float | None
    ) -> Summarise:
        """A pointer has the budget that it was trained with, unless another is given."""
        selector, checkpoint = self.selector(system)
        if not isinstance(selector, Pointer):
            return functools.partial(selector.summarise, length=length)
        if any(length):
            raise NewsmillError(
                f"--words and --sentences are for --system clauses. {system.name} takes --budget."
            )
        fusion = self.fusion if system.fusion else None
        if fusion and system.rl and checkpoint.inputs["fusion model"] != fusion.digest():
            raise NewsmillError(
                f"The fusion model changed after {checkpoint.path.parent} was tuned with it. Run "
                "`train --stage rl --overwrite`, or choose another --system."
            )
        return Edusum(selector, fusion, system.grouping, selector.budget_tokens(budget), beam)


def new_fusion(settings: AnyPreset, data: dict[str, Any]) -> Fusion:
    """The preset's kind of fusion, untrained."""
    if isinstance(settings, PretrainedSettings):
        return AdaptedFusion(settings)
    return PointerGenerator(settings, Vocabulary(**data["vocabulary"]))


def _settings(checkpoint: Checkpoint) -> AnyPreset:
    scratch = "vocabulary_size" in checkpoint.settings
    return updated(ScratchSettings() if scratch else PretrainedSettings(), checkpoint.settings)
