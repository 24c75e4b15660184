"""What training, evaluation and prediction ask of a selector."""

import abc
from collections.abc import Sequence
from typing import Any, ClassVar

from torch import Tensor, nn

from models.common.examples import Example, ExampleRecipe
from models.common.settings import Schedule
from models.common.shards import Shards
from models.common.summary_encoder import SummaryEncoder
from models.edusum.settings import AnyPreset
from models.edusum.summary import Length, Summary
from schemas import Document


class Selector(nn.Module, abc.ABC):
    """A subclass with a row in `systems.SELECTORS` is trained, scored and used like the others."""

    model: ClassVar[str]  # What its checkpoints say that they hold.
    needs_parse: ClassVar[bool] = False  # Whether `summarise` reads tags, deps and heads.
    writes_sentences: ClassVar[bool] = False  # As opposed to pieces, which may not read as one.
    schedule: Schedule

    def __init__(
        self, settings: AnyPreset, data: dict[str, Any], encoder: SummaryEncoder | None
    ) -> None:
        """`data` is what `count` gave. The presets `cpu` and `paper` have no encoder."""
        super().__init__()

    @staticmethod
    @abc.abstractmethod
    def own_settings(settings: AnyPreset) -> dict[str, Any]:
        """Those that shape it beside the common ones, by their flags' names."""

    @staticmethod
    def count(settings: AnyPreset, shards: Shards) -> dict[str, Any]:
        """What it must know of the data before it is built, as JSON."""
        return {}

    @staticmethod
    def starts_from(settings: AnyPreset) -> str | None:
        """The selector that must be trained before it, if any."""
        return None

    def initialise(self, start: "Selector | None") -> None:
        """Sets the weights that training starts from, unless they are random."""

    @abc.abstractmethod
    def recipe(self) -> ExampleRecipe:
        """How documents with summaries become its examples."""

    @abc.abstractmethod
    def losses(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        """The `loss` to minimise, and any other terms to log."""

    @abc.abstractmethod
    def summarise(self, documents: Sequence[Document], length: Length) -> list[Summary]:
        """Each document's summary. It reads nothing that depends on the reference."""
