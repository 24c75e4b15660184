"""The three stages of training (section 3). Each has a folder of its own in the run."""

import functools
import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from models.common.checkpoints import BEST, LAST, Checkpoint
from models.common.examples import ExampleRecipe, Examples
from models.common.pretrained import locate, weights_digest
from models.common.run_folder import RunFolder
from models.common.settings import flatten, updated
from models.common.summary_encoder import SummaryEncoder
from models.common.training import fit, mean_loss
from models.edusum.evaluation.scores import validation_scores
from models.edusum.fusion.adapters import AdaptedFusion
from models.edusum.inputs import fusion_pairs, has_parse
from models.edusum.loading import Loader, new_fusion
from models.edusum.rl.agent import Agent
from models.edusum.selection.pointer import Pointer
from models.edusum.settings import AnyPreset, ScratchSettings
from models.edusum.summariser import Edusum
from models.edusum.summary import Length
from models.edusum.systems import AGENT, FUSION, FUSION_FOLDER, System
from models.edusum.vocabulary import Vocabulary

_FUSION_VALIDATION = 8  # Batches. A pretrained model is too slow for them all.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stages:
    """Each method trains one stage, or resumes it, or finds it done."""

    loader: Loader
    overwrite: bool

    def select(self, system: System, settings: AnyPreset) -> None:
        """Trains a selector on the references, or on the oracle groups."""
        loader, kind, settings = self.loader, system.kind, system.applied(settings)
        own, inputs = kind.own_settings(settings), {}
        if "events" in own:
            loader.check_events(settings)
        if encoder := loader.encoder(settings):
            inputs["pretrained model"] = encoder.digest
        start = None
        if first := kind.starts_from(settings):
            start, checkpoint = loader.selector(System(first))
            shape = {name: value for name, value in checkpoint.settings.items() if name in own}
            settings, own = updated(settings, shape), own | shape
            inputs[f"{first} selector"] = weights_digest(start)
        run = self._folder(system.selector, kind.model, settings, own, inputs)
        with run.claimed(self.overwrite):
            if run.state.finished:
                return
            run.data = kind.count(settings, loader.shards)
            torch.manual_seed(settings.common.seed)
            selector = kind(settings, run.data, encoder)
            selector.initialise(start)
            selector.to(loader.device)
            examples, validation = self._examples(selector.recipe(), encoder)

            def validate() -> dict[str, float]:
                scores = mean_loss(selector.losses, validation, selector.schedule.batch_size)
                if kind.needs_parse and not has_parse(loader.shards):
                    return scores
                summarise = functools.partial(selector.summarise, length=Length())
                return scores | validation_scores(summarise, loader.shards, settings.common)

            seed = settings.common.seed
            fit(selector, selector.losses, validate, examples, selector.schedule, seed, run)

    def fuse(self, settings: AnyPreset) -> None:
        """Pretrains fusion, from each oracle group to its summary sentence."""
        own, data, schedule = flatten(settings.fuser, "fuse_"), {}, settings.fuser.schedule
        if isinstance(settings, ScratchSettings):
            own |= flatten(settings.words)
            words = Vocabulary.count(self.loader.shards, settings.words.vocabulary_size)
            data["vocabulary"] = words.stored
        else:
            own["fuse_model"] = locate(settings.fuser.model)
        torch.manual_seed(settings.common.seed)
        fusion = new_fusion(settings, data)
        inputs = {}
        if isinstance(fusion, AdaptedFusion):
            inputs["pretrained model"] = fusion.base_digest
        run = self._folder(FUSION_FOLDER, FUSION, settings, own, inputs)
        with run.claimed(self.overwrite):
            if run.state.finished:
                return
            run.data = data
            pairs = fusion_pairs(settings.fuser.min_recall, settings.common.min_gain)
            examples, validation = self._examples(pairs, None)
            if not isinstance(fusion, AdaptedFusion):
                fusion.vocabulary.initialise(fusion.embedding, settings.common.encoder)
            fusion.to(self.loader.device)

            def validate() -> dict[str, float]:
                if not isinstance(fusion, AdaptedFusion):
                    return mean_loss(fusion.losses, validation, schedule.batch_size)
                sample = validation.shuffled(schedule.batch_size, "validation")
                batches = list(itertools.islice(sample, _FUSION_VALIDATION))
                return {
                    "loss": sum(fusion.losses(b)["loss"].item() for b in batches) / len(batches)
                }

            fit(fusion, fusion.losses, validate, examples, schedule, settings.common.seed, run)

    def rl(self, settings: AnyPreset) -> None:
        """Tunes the pretrained pointer, whose own settings come from its checkpoint. If no step
        beats the start on validation, the start is kept.
        """
        loader, system, own = self.loader, System.of(settings), settings.rl
        pointer, start = loader.selector(System(system.selector))
        assert isinstance(pointer, Pointer)
        inputs = start.inputs | {
            "shards": loader.shards.digest(),
            "selector": weights_digest(pointer),
        }
        fusion = loader.fusion if own.fusion else None
        if fusion:
            inputs["fusion model"] = fusion.digest()
        seed, budget = settings.common.seed, settings.selector.budget
        changes = {"seed": seed, "budget": budget, "validate_on": settings.common.validate_on}
        run = RunFolder(
            loader.run / system.folder, AGENT, start.settings | flatten(own) | changes, inputs
        )
        with run.claimed(self.overwrite):
            if run.state.finished:
                return
            run.data = start.data
            examples, _ = self._examples(pointer.recipe(), pointer.summary_encoder)
            torch.manual_seed(seed)
            edusum = Edusum(pointer, fusion, own.grouping, pointer.budget_tokens(budget))
            agent = Agent(edusum, own).to(loader.device)
            validate = functools.partial(validation_scores, edusum, loader.shards, settings.common)
            fit(
                agent,
                agent.losses,
                validate,
                examples,
                own.schedule,
                seed,
                run,
                validate_start=True,
            )

    def _folder(
        self,
        name: str,
        model: str,
        settings: AnyPreset,
        own: dict[str, Any],
        inputs: dict[str, str],
    ) -> RunFolder:
        path, described = self.loader.run / name, flatten(settings.common) | own
        if not isinstance(settings, ScratchSettings):
            described["encoder"] = locate(settings.common.encoder)
        # These shape no weight in pretraining, so a run goes on with those that it began with.
        if not self.overwrite and (
            found := [path / n for n in (LAST, BEST) if (path / n).exists()]
        ):
            earlier = Checkpoint.read(found[0], model).settings
            described |= {k: earlier[k] for k in ("budget", "validate_on") if k in earlier}
        return RunFolder(path, model, described, {"shards": self.loader.shards.digest()} | inputs)

    def _examples(
        self, recipe: ExampleRecipe, encoder: SummaryEncoder | None
    ) -> Sequence[Examples]:
        found = []
        for split in ("train", "validation"):
            found.append(Examples(self.loader.shards, split, recipe, self.loader.cache))
            if encoder:
                encoder.fill(found[-1], split)
        return found
