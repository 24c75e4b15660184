"""The stages of annotation as Beam transforms. Each maps a `Batch` to a `Batch`."""

import apache_beam as beam

from transforms.annotation.settings import AnnotationSettings
from transforms.batches import annotate_batch, clean_batch, label_batch
from transforms.labelling.settings import LabelSettings


class CleanArticles(beam.PTransform):
    """Removes bylines, datelines and teasers, and repairs encodings."""

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        return batches | "Clean" >> beam.Map(lambda batch: clean_batch(batch))


class AnnotateArticles(beam.PTransform):
    """Turns articles into rows with tokens, sentences, EDUs, entities and events."""

    def __init__(self, settings: AnnotationSettings | None = None) -> None:
        super().__init__()
        self._settings = settings or AnnotationSettings()

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        settings = self._settings
        return batches | "Annotate" >> beam.Map(lambda batch: annotate_batch(batch, settings))


class LabelDocuments(beam.PTransform):
    """Adds salience labels and oracles to the rows that have a summary."""

    def __init__(
        self,
        oracle_min_gain: int = 1,
        *,
        oracle: str = "greedy",
        oracle_reuse: bool = False,
        salient_by: str = "lemma",
    ) -> None:
        super().__init__()
        LabelSettings(oracle_min_gain, oracle, oracle_reuse, salient_by)
        self._min_gain = oracle_min_gain
        self._choices = {"oracle": oracle, "oracle_reuse": oracle_reuse, "salient_by": salient_by}

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        min_gain, choices = self._min_gain, self._choices
        return batches | "Label" >> beam.Map(lambda batch: label_batch(batch, min_gain, **choices))
