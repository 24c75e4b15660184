"""The summarisers' settings, stage by stage, and their presets."""

from dataclasses import dataclass, replace

from models.common.event_features import FEATURES
from models.common.settings import LARGE_ENCODER, SMALL_ENCODER, Schedule, option, section

STAGES = ("select", "fuse", "rl")
# The flags that every stage's schedule follows, each with its meaning and its least value.
EVERY_STAGE = {
    "max_steps": ("the most steps", 0),
    "epochs": ("passes over the training split", 1),
    "patience": ("stop after this many validations without a gain", 1),
}
GROUPINGS = ("learned", "same_sentence", "1", "2", "3")


@dataclass(frozen=True)
class Common:
    """What every stage shares."""

    encoder: str = option(
        "sentence-transformers/all-MiniLM-L6-v2",
        "a name on the hub, or a folder; cpu and paper take only word vectors from it, or none",
        main=True,
    )
    seed: int = option(0, "for weights, order and sampling", main=True)
    min_gain: int = option(3, "drop oracle picks that gain fewer tokens", least=1)
    validate_on: int = option(0, "score ROUGE on so many validation documents; 0 for all")


@dataclass(frozen=True)
class PointerSettings:
    """Section 2.1."""

    hidden_size: int = option(64, "the pointer's LSTMs", least=1)
    pointer_size: int = option(32, "the rows of W_p in equation 1", least=1)
    dropout: float = option(0.2, "on EDU vectors, in pretraining", most=0.95)
    max_edus: int = option(80, "point only among a document's first EDUs", least=1)
    max_group: int = option(6, "EDUs in a group", least=3)
    max_groups: int = option(8, "groups in a summary", least=1)
    budget: float = option(
        1.3, "pointing ends at this many times a validation summary's mean length; 0 for never"
    )
    events: bool = option(False, "the pointer also reads events", main=True)
    features: tuple[str, ...] = option(FEATURES, "what it sees of an event", choices=FEATURES)
    salience_weight: float = option(1.0, "of its auxiliary loss")
    schedule: Schedule = section(Schedule(learning_rate=3e-3, epochs=3, patience=2), "select_")


@dataclass(frozen=True)
class RlSettings:
    """Section 3.2."""

    fusion: bool = option(True, "false gives sel+RL, which joins the EDUs as they are", main=True)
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
class EdusumSettings:
    """What every preset has."""

    common: Common = section(Common())
    selector: PointerSettings = section(PointerSettings())
    rl: RlSettings = section(RlSettings())


@dataclass(frozen=True)
class ClauseSettings:
    """The clause selector."""

    size: int = option(96, "the clause selector's layers", least=2)
    max_words: int = option(1000, "select only among a document's first words", least=1)
    schedule: Schedule = section(Schedule(batch_size=8, learning_rate=2e-3, epochs=4, min_steps=12))


@dataclass(frozen=True)
class AdapterSettings:
    """Fusion by a pretrained model."""

    model: str = option("encoder", "the pretrained model that fuses: `encoder`, a name or a folder")
    rank: int = option(8, "of its adapters", least=1)
    min_recall: float = option(0.6, "learn only from groups with this oracle recall", most=1)
    schedule: Schedule = section(
        Schedule(batch_size=16, learning_rate=2e-3, epochs=1, min_steps=6, max_steps=150)
    )


@dataclass(frozen=True)
class PretrainedSettings(EdusumSettings):
    """Systems on a frozen summarisation encoder. The defaults are the `small` preset."""

    common: Common = section(Common(SMALL_ENCODER, validate_on=300))
    selector: PointerSettings = section(
        PointerSettings(
            max_edus=100,
            budget=0.0,
            events=True,
            schedule=Schedule(batch_size=16, learning_rate=3e-3, epochs=2, min_steps=12),
        )
    )
    rl: RlSettings = section(
        RlSettings(
            schedule=Schedule(8, 5e-4, epochs=1, min_steps=2, max_steps=60, validate_every=30)
        )
    )
    clauses: ClauseSettings = section(ClauseSettings(), "clause_")
    fuser: AdapterSettings = section(AdapterSettings(), "fuse_")


@dataclass(frozen=True)
class WordSettings:
    """The word vectors of the paper's own networks."""

    vocabulary_size: int = option(12_000, "the commonest training words", least=1)
    embedding_size: int = option(64, "word vectors", least=1)


@dataclass(frozen=True)
class CnnSettings:
    """The word CNN of section 2.1."""

    tune_words: bool = option(False, "also train the pointer's pretrained word vectors")
    filters: int = option(32, "of each width in the word CNN", least=1)


@dataclass(frozen=True)
class GeneratorSettings:
    """Section 2.2."""

    size: int = option(96, "fusion's LSTMs", least=1)
    dropout: float = option(0.1, "in fusion", most=0.95)
    words: int = option(2000, "how many words fusion may write without copying", least=1)
    max_input: int = option(80, "tokens of a group that fusion reads", least=1)
    max_output: int = option(30, "tokens in a fused sentence", least=1)
    min_recall: float = option(0.5, "learn only from groups with this oracle recall", most=1)
    schedule: Schedule = section(Schedule(batch_size=64, learning_rate=4e-3, epochs=3, patience=2))


@dataclass(frozen=True)
class ScratchSettings(EdusumSettings):
    """The paper's own networks. The defaults are the `cpu` preset."""

    words: WordSettings = section(WordSettings())
    cnn: CnnSettings = section(CnnSettings())
    fuser: GeneratorSettings = section(GeneratorSettings(), "fuse_")


_SMALL = PretrainedSettings()
_LARGE = replace(
    _SMALL,
    common=replace(_SMALL.common, encoder=LARGE_ENCODER),
    fuser=AdapterSettings(model=SMALL_ENCODER),
)

# Section 4.1 of the paper. Where it is silent, these follow the authors' code.
_PRETRAINING = Schedule(decay="plateau", epochs=100, validate_every=3000, patience=5)
_PAPER = ScratchSettings(
    Common(min_gain=1),
    PointerSettings(
        hidden_size=256,
        pointer_size=256,
        dropout=0.0,
        max_edus=120,
        max_group=10,
        max_groups=10,
        budget=0.0,
        schedule=_PRETRAINING,
    ),
    RlSettings(
        rollouts=1,
        schedule=Schedule(
            learning_rate=1e-4, decay="plateau", epochs=100, validate_every=1000, patience=3
        ),
    ),
    WordSettings(vocabulary_size=30_000, embedding_size=128),
    CnnSettings(tune_words=True, filters=100),
    GeneratorSettings(
        size=256, dropout=0.0, words=30_000, max_input=200, min_recall=0.0, schedule=_PRETRAINING
    ),
)

PRESETS = {"small": _SMALL, "large": _LARGE, "cpu": ScratchSettings(), "paper": _PAPER}
AnyPreset = PretrainedSettings | ScratchSettings
