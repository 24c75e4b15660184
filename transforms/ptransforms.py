"""The stages of annotation as Beam transforms. Each maps a `Batch` to a `Batch`."""

import apache_beam as beam

from transforms.annotation_settings import AnnotationSettings
from transforms.batches import annotate_batch, clean_batch, label_batch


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

    def __init__(self, oracle_min_gain: int = 1) -> None:
        super().__init__()
        if oracle_min_gain < 1:
            raise ValueError(f"oracle_min_gain must be at least 1, not {oracle_min_gain}.")
        self._min_gain = oracle_min_gain

    def expand(self, batches: beam.PCollection) -> beam.PCollection:
        min_gain = self._min_gain
        return batches | "Label" >> beam.Map(lambda batch: label_batch(batch, min_gain))
