"""The stages that make a base tagger, in their order."""

from pathlib import Path

from tagger_training.base import distilling, joint
from tagger_training.export import export_network
from tagger_training.run import Run
from tagger_training.settings import TrainingSettings
from tagger_training.tuning import tune
from transforms.annotation.parsing import Parser
from transforms.annotation.tagger.format1.tagger import Format1Tagger


def train_base(gold: Path, run: Run, settings: TrainingSettings, parser: Parser) -> Path:
    """Returns the folder that it filled."""
    folder = run.folder / "base"
    recipe = joint.JointSettings(settings.encoder, settings.epochs, seed=settings.seed)

    def train_jointly() -> None:
        network = joint.train_jointly(gold, run.folder, recipe, parser, settings.device)
        export_network(network, joint.load_tokenizer(recipe), folder)

    run.stage("joint", train_jointly)
    if settings.teacher != "none":
        run.stage("edus", lambda: distilling.distil_edus(gold, folder, parser, settings))
    run.stage(
        "base-rules",
        lambda: tune(gold, parser, Format1Tagger(str(folder)), settings.srl).save(folder),
    )
    return folder
