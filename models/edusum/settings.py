"""EDUSum's settings, stage by stage, and its presets."""

from dataclasses import dataclass

from models.common.event_features import FEATURES
from models.common.settings import Schedule, option, section

STAGES = ("select", "fuse", "rl")
GROUPINGS = ("learned", "same_sentence", "1", "2", "3")


@dataclass(frozen=True)
class Common:
    """What the selector and fusion share."""

    vocabulary_size: int = option(12_000, "the commonest training words", least=1)
    embedding_size: int = option(64, "word vectors", least=1)
    encoder: str = option(
        "sentence-transformers/all-MiniLM-L6-v2", "gives the first word vectors; none for random"
    )
    min_gain: int = option(3, "drop oracle picks that gain fewer tokens", least=1)
    seed: int = option(0, "for weights, order and sampling")


@dataclass(frozen=True)
class SelectorSettings:
    """Section 2.1."""

    tune_words: bool = option(False, "also train the selector's pretrained word vectors")
    filters: int = option(32, "of each width in the word CNN", least=1)
    hidden_size: int = option(64, "the selector's LSTMs", least=1)
    pointer_size: int = option(32, "the rows of W_p in equation 1", least=1)
    dropout: float = option(0.2, "on EDU vectors, in pretraining", most=0.95)
    max_edus: int = option(80, "select only among a document's first EDUs", least=1)
    max_group: int = option(6, "EDUs in a group", least=3)
    max_groups: int = option(8, "sentences in a summary", least=1)
    budget: float = option(
        1.3, "picking ends at this many times a validation summary's mean length; 0 for never"
    )
    events: bool = option(False, "the event-aware selector")
    features: tuple[str, ...] = option(FEATURES, "what it sees of an event", choices=FEATURES)
    salience_weight: float = option(1.0, "of its auxiliary loss")
    schedule: Schedule = section(Schedule(learning_rate=3e-3, epochs=3, patience=2), "select_")


@dataclass(frozen=True)
class FusionSettings:
    """Section 2.2."""

    size: int = option(96, "fusion's LSTMs", least=1)
    dropout: float = option(0.1, "in fusion", most=0.95)
    words: int = option(2000, "how many words fusion may write without copying", least=1)
    max_input: int = option(80, "tokens of a group that fusion reads", least=1)
    max_output: int = option(30, "tokens in a fused sentence", least=1)
    min_recall: float = option(0.5, "learn only from groups with this oracle recall", most=1)
    schedule: Schedule = section(Schedule(batch_size=64, learning_rate=4e-3, epochs=3, patience=2))


@dataclass(frozen=True)
class RlSettings:
    """Section 3.2."""

    fusion: bool = option(True, "false gives sel+RL, which joins the EDUs as they are")
    grouping: str = option("learned", "how picks become groups", choices=GROUPINGS)
    discount: float = option(0.95, "for each action", most=1)
    stop_weight: float = option(1.0, "of the reward at stop")
    rollouts: int = option(4, "episodes of each document in a step", least=1)
    schedule: Schedule = section(
        Schedule(
            batch_size=16,
            learning_rate=7e-4,
            epochs=1,
            min_steps=20,
            max_steps=300,
            validate_every=150,
            patience=3,
        ),
        "rl_",
    )


@dataclass(frozen=True)
class Settings:
    """The defaults are the `cpu` preset."""

    common: Common = section(Common())
    selector: SelectorSettings = section(SelectorSettings())
    fuser: FusionSettings = section(FusionSettings(), "fuse_")
    rl: RlSettings = section(RlSettings())


# Section 4.1 of the paper. Where it is silent, these follow the authors' code.
_PRETRAINING = Schedule(decay="plateau", epochs=100, validate_every=3000, patience=5)
PAPER = Settings(
    Common(vocabulary_size=30_000, embedding_size=128, min_gain=1),
    SelectorSettings(
        tune_words=True,
        filters=100,
        hidden_size=256,
        pointer_size=256,
        dropout=0.0,
        max_edus=120,
        max_group=10,
        max_groups=10,
        budget=0.0,
        schedule=_PRETRAINING,
    ),
    FusionSettings(
        size=256, dropout=0.0, words=30_000, max_input=200, min_recall=0.0, schedule=_PRETRAINING
    ),
    RlSettings(
        rollouts=1,
        schedule=Schedule(
            learning_rate=1e-4, decay="plateau", epochs=100, validate_every=1000, patience=3
        ),
    ),
)

PRESETS = {"cpu": Settings(), "paper": PAPER}
