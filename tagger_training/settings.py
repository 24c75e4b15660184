"""The flags of `train`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrainingSettings:
    """Everything but the gold data that a run's result depends on."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    epochs: int = 5
    teacher: str = "FacebookAI/roberta-base"
    teacher_epochs: int = 2
    parser: str | None = None
    base: str | None = None
    srl: str = "ewt"
    seed: int = 0
    device: str = "cpu"
