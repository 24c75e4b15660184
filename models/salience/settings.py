"""The detector's settings, and its presets."""

from dataclasses import dataclass

from models.common.event_features import FEATURES
from models.common.settings import LARGE_ENCODER, SMALL_ENCODER, Schedule, option, section

WORD_GRAPH = "word_graph"
_FEATURES = (*FEATURES, WORD_GRAPH)


@dataclass(frozen=True)
class SalienceSettings:
    """The defaults are the `small` preset."""

    head: str = option(
        "iea", "a CEE head, or KCE", choices=("base", "iea", "dmn", "kce"), main=True
    )
    features: tuple[str, ...] = option(
        _FEATURES, f"any of {', '.join(_FEATURES)}, or none", choices=_FEATURES, main=True
    )
    encoder: str = option(SMALL_ENCODER, "a hub name or a folder", main=True)
    seed: int = option(0, "for weights, order and sampling", main=True)
    scaling: str = option("expanded", "of scalar features", choices=("expanded", "authors"))
    hidden_size: int = option(48, "the layers before the head; cpu and paper take 0 for none")
    dropout: float = option(0.35, "before the head", most=0.95)
    vote_size: int = option(32, "IEA's keys and queries", least=1)
    votes: str = option("mean", "how IEA pools them", choices=("mean", "sum"))
    memory_size: int = option(16, "DMN's memory", least=1)
    passes: int = option(2, "DMN's passes", least=1)
    embedding_size: int = option(128, "KCE's embeddings", least=1)
    criterion: str = option("loss", "chooses the best checkpoint", choices=("NR@5", "loss"))
    schedule: Schedule = section(Schedule(batch_size=8, learning_rate=2e-3, epochs=2))


@dataclass(frozen=True)
class GraphSettings:
    """CEE's word graph, which is trained before it."""

    size: int = option(96, "the word graph's states", least=1)
    rounds: int = option(2, "of messages in the word graph")
    dropout: float = option(0.2, "on the word graph's word vectors", most=0.95)
    share: float = option(0.7, "the word graph's share of a logit", most=1)
    schedule: Schedule = section(Schedule(batch_size=8, learning_rate=3e-3, epochs=3))


@dataclass(frozen=True)
class CeeSettings(SalienceSettings):
    """What the paper's network needs besides. The defaults are the `cpu` preset."""

    encoder: str = option("sentence-transformers/all-MiniLM-L6-v2", "a BERT-like encoder")
    layers: int = option(2, "how many of the encoder's layers to run; 0 for all")
    window: int = option(128, "word pieces that the encoder reads at once", least=8)
    fine_tune: bool = option(False, "train the encoder, instead of caching its vectors")
    trigger_size: int = option(48, "the trigger's BiLSTM, each way", least=1)
    argument_size: int = option(8, "an argument's BiLSTM, each way", least=1)
    span_tokens: int = option(6, "read only this much of an argument; 0 for all")
    hidden_size: int = option(64, "layers between the event and the head; 0 for none")
    dropout: float = option(0.1, "on event vectors", most=0.95)
    balance: bool = option(False, "sample only as many non-salient events as salient ones")
    criterion: str = option("NR@5", "chooses the best checkpoint", choices=("NR@5", "loss"))
    schedule: Schedule = section(Schedule(batch_size=16, learning_rate=3e-3, epochs=2))
    graph: GraphSettings = section(GraphSettings(), "graph_")


# Section 4.3 of the paper. Where it is silent, these follow the authors' code.
PAPER = CeeSettings(
    features=FEATURES,
    scaling="authors",
    encoder="google-bert/bert-base-uncased",
    layers=11,
    window=512,
    fine_tune=True,
    trigger_size=256,
    argument_size=32,
    span_tokens=0,
    hidden_size=0,
    dropout=0.0,
    vote_size=96,
    votes="sum",
    memory_size=256,
    balance=True,
    criterion="loss",
    schedule=Schedule(
        batch_size=12,
        learning_rate=1e-5,
        decay="plateau",
        epochs=100,
        max_steps=30_000,
        validate_every=750,
        patience=10,
    ),
)

PRESETS = {
    "small": SalienceSettings(),
    "large": SalienceSettings(encoder=LARGE_ENCODER),
    "cpu": CeeSettings(),
    "paper": PAPER,
}
