"""The shipped summariser, for documents in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from models.common.checkpoints import BEST, Checkpoint
from models.common.command import bundled_folder
from models.common.settings import updated
from models.common.summary_encoder import SummaryEncoder
from models.edusum.selection.clauses import ClauseSelector
from models.edusum.settings import PretrainedSettings
from models.edusum.summary import Length, Summary
from schemas import Document, NewsmillError


@dataclass(frozen=True)
class Summariser:
    """The clause selector, trained."""

    selector: ClauseSelector

    def summarise(
        self, documents: Sequence[Document], words: int | None = None, sentences: int | None = None
    ) -> list[Summary]:
        """Chooses each summary's length, unless given the most `words` or the `sentences`."""
        for name, value in (("words", words), ("sentences", sentences)):
            if value is not None and value < 1:
                raise ValueError(f"{name} must be at least 1, not {value}.")
        return self.selector.summarise(documents, Length(words, sentences))


def load_summariser(encoder: SummaryEncoder) -> Summariser:
    """Given the detector's encoder, it reuses the vectors of the articles that were read last."""
    checkpoint = Checkpoint.read(bundled_folder("edusum") / "clauses" / BEST, ClauseSelector.model)
    check_pretrained(checkpoint, encoder.digest)
    selector = ClauseSelector(updated(PretrainedSettings(), checkpoint.settings), {}, encoder)
    checkpoint.restore(selector)
    return Summariser(selector.to(encoder.device).eval())


def check_pretrained(checkpoint: Checkpoint, digest: str) -> None:
    """A checkpoint holds a pretrained model by name only, so its weights must be as they were."""
    if checkpoint.inputs["pretrained model"] != digest:
        raise NewsmillError(
            f"{checkpoint.path} was trained on other pretrained weights than those now loaded. "
            "Restore them, or train again with --overwrite."
        )
