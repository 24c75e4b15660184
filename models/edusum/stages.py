"""The three stages of training (section 3). Each has a folder of its own in the run."""

import functools
import statistics
from dataclasses import dataclass
from pathlib import Path

import torch

from models.common.examples import Examples, Recipe
from models.common.pretrained import weights_digest
from models.common.run_folder import RunFolder, best_checkpoint
from models.common.settings import Schedule, flatten
from models.common.shards import Shards
from models.common.training import fit, mean_loss
from models.edusum import systems
from models.edusum.fusion.pointer_generator import Fusion
from models.edusum.inputs import DOCUMENTS, fusion_pairs
from models.edusum.rl.agent import Agent
from models.edusum.selection.pointer import Selector
from models.edusum.settings import Settings
from models.edusum.summariser import Summariser
from models.edusum.systems import System
from models.edusum.vocabulary import Vocabulary


@dataclass(frozen=True)
class Stages:
    """Each method trains one stage, or resumes it, or finds it done."""

    shards: Shards
    run: Path
    cache: Path
    device: str
    overwrite: bool

    def select(self, settings: Settings) -> None:
        """Pretrains the selector on the oracle groups."""
        systems.check_shards(settings, self.shards)
        folder = self.run / System(rl=False, events=settings.selector.events).folder
        own = flatten(settings.common) | flatten(settings.selector)
        run = RunFolder(folder, systems.SELECTOR, own, {"shards": self.shards.digest()})
        self._pretrain(Selector, settings, DOCUMENTS, settings.selector.schedule, run)

    def fuse(self, settings: Settings) -> None:
        """Pretrains fusion, from each oracle group to its summary sentence."""
        own = flatten(settings.common) | flatten(settings.fuser, "fuse_")
        folder = self.run / systems.FUSION_FOLDER
        run = RunFolder(folder, systems.FUSION, own, {"shards": self.shards.digest()})
        pairs = fusion_pairs(settings.fuser.min_recall)
        self._pretrain(Fusion, settings, pairs, settings.fuser.schedule, run)

    def rl(self, settings: Settings) -> None:
        """Tunes the pretrained selector, whose own settings come from its checkpoint."""
        own, events, seed = settings.rl, settings.selector.events, settings.common.seed
        start = best_checkpoint(self.run / System(rl=False, events=events).folder, systems.SELECTOR)
        selector = systems.load_selector(start, self.shards, self.device)
        inputs = {"shards": self.shards.digest(), "selector": weights_digest(selector)}
        fusion = systems.load_fusion(self.run, self.device) if own.fusion else None
        if fusion:
            inputs["fusion model"] = weights_digest(fusion)
        folder = self.run / System(True, own.fusion, events, own.grouping).folder
        described = (
            start.settings | flatten(own) | {"seed": seed, "budget": settings.selector.budget}
        )
        run = RunFolder(folder, systems.AGENT, described, inputs)
        with run.claimed(self.overwrite):
            if run.state.finished:
                return
            examples, validation = self._examples(DOCUMENTS)
            run.data = start.data
            torch.manual_seed(seed)
            budget = systems.budget_tokens(start, settings.selector.budget)
            agent = Agent(Summariser(selector, fusion, own.grouping, budget), own).to(self.device)
            validate = functools.partial(agent.validate, validation)
            fit(agent, agent.losses, validate, examples, own.schedule, seed, run)

    def _pretrain(
        self,
        kind: type[Selector] | type[Fusion],
        settings: Settings,
        recipe: Recipe,
        schedule: Schedule,
        run: RunFolder,
    ) -> None:
        with run.claimed(self.overwrite):
            if run.state.finished:
                return
            examples, validation = self._examples(recipe)
            vocabulary = Vocabulary.count(self.shards, settings.common.vocabulary_size)
            run.data = {"vocabulary": vocabulary.stored}
            if kind is Selector:
                run.data["summary_tokens"] = self._summary_tokens()
            torch.manual_seed(settings.common.seed)
            model = kind(settings, vocabulary)
            words = model.encoder.embedding if isinstance(model, Selector) else model.embedding
            vocabulary.initialise(words, settings.common)
            model.to(self.device)
            validate = functools.partial(mean_loss, model.losses, validation, schedule.batch_size)
            fit(model, model.losses, validate, examples, schedule, settings.common.seed, run)

    def _summary_tokens(self) -> float:
        """The mean length of a validation summary."""
        lengths = [
            sum(len(sentence["tokens"]) for sentence in summary)
            for rows in self.shards.batches("validation", ["summary"])
            for summary in rows["summary"].to_pylist()
        ]
        return statistics.fmean(filter(None, lengths))

    def _examples(self, recipe: Recipe) -> list[Examples]:
        return [Examples(self.shards, s, recipe, self.cache) for s in ("train", "validation")]
