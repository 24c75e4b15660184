"""Scores summaries, corpus by corpus."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from models.common.progress import Progress
from models.common.shards import Shards
from models.common.significance import Scores, bootstrap_interval, permutation_test
from models.edusum.evaluation.baselines import Sentences, equal_lead
from models.edusum.evaluation.rouge import METRICS, rouge_n, score_summary, stems
from models.edusum.settings import Common
from models.edusum.summary import Summary
from schemas import Document, NewsmillError
from schemas.arrow import to_documents

EQUAL_LEAD = "Lead of equal length"

_BATCH = 48  # The encoder remembers more, so all systems share one reading.
_ROUGE, _EQUAL = slice(0, 3), slice(3, 6)
_WORDS, _COVERED, _SALIENT = 6, 7, 8


def summarised_ids(shards: Shards, split: str) -> list[str]:
    """The documents of a split that have a reference summary. Having none is an error."""
    total, found = sum(shard.rows for shard in shards.of(split)), []
    for rows in shards.batches(split, ["doc_id", "summary"]):
        found += (
            rows["doc_id"].filter(pc.greater(pc.list_value_length(rows["summary"]), 0)).to_pylist()
        )
    if not found:
        raise NewsmillError(
            f"None of the {total:,} {split} documents in {shards.path} has a summary."
        )
    return found


def spread(ids: Sequence[str], limit: int | None) -> list[str]:
    """At most `limit` of them, evenly spaced, so that each corpus keeps its share."""
    count = min(limit or len(ids), len(ids))
    return [ids[index * len(ids) // count] for index in range(count)]


def _batches(shards: Shards, split: str, ids: Collection[str]) -> Iterator[list[Document]]:
    wanted = set(ids)
    documents = (
        document
        for rows in shards.batches(split)
        for document in to_documents(rows.filter([i in wanted for i in rows["doc_id"].to_pylist()]))
    )
    while batch := list(itertools.islice(documents, _BATCH)):
        yield batch


def validation_scores(
    summarise: Callable[[Sequence[Document]], list[Summary]], shards: Shards, settings: Common
) -> dict[str, float]:
    """The mean ROUGE-1 F1 and length, by which training compares systems."""
    rows, ids = [], spread(summarised_ids(shards, "validation"), settings.validate_on)
    for batch in _batches(shards, "validation", ids):
        for document, summary in zip(batch, summarise(batch), strict=True):
            ours, reference = stems(summary.text), stems(" ".join(s.text for s in document.summary))
            rows.append([100 * rouge_n(ours, reference), len(ours)])
    return dict(zip(("rouge1", "words"), np.mean(rows, 0).tolist(), strict=True))


@dataclass(frozen=True)
class Measured:
    """Each system's scores on the same documents."""

    scores: dict[str, Scores]
    corpora: list[str]

    def by_corpus(self, rivals: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        """Means and gains over rivals, with intervals. Several corpora are also pooled."""
        subsets = {name: np.array(self.corpora) == name for name in sorted(set(self.corpora))}
        if len(subsets) > 1:
            pooled = "all" if "all" not in subsets else "all corpora"
            subsets[pooled] = np.full(len(self.corpora), True)
        return {
            corpus: {
                "documents": int(rows.sum()),
                "systems": {n: self._describe(n, rivals.get(n, []), rows) for n in self.scores},
            }
            for corpus, rows in subsets.items()
        }

    def _describe(self, name: str, rivals: Sequence[str], rows: Any) -> dict[str, Any]:
        def named(values: Any) -> dict[str, Any]:
            return dict(zip(METRICS, values.tolist(), strict=True))

        own, against = self.scores[name][rows], {}
        for rival in rivals:
            theirs = own[:, _EQUAL] if rival == EQUAL_LEAD else self.scores[rival][rows, _ROUGE]
            against[rival] = {
                "lead": named((own[:, _ROUGE] - theirs).mean(0)),
                "interval": named(bootstrap_interval(own[:, _ROUGE] - theirs).T),
                "p": named(permutation_test(own[:, _ROUGE], theirs)),
            }
        return named(own[:, _ROUGE].mean(0)) | {
            "words": float(own[:, _WORDS].mean()),
            "salient_events": {
                "covered": int(own[:, _COVERED].sum()),
                "of": int(own[:, _SALIENT].sum()),
            },
            "interval": named(bootstrap_interval(own[:, _ROUGE]).T),
            "against": against,
        }


def measure(
    systems: Mapping[str, Sentences], shards: Shards, split: str, ids: Collection[str]
) -> Measured:
    """Reads each of the documents once, for all the systems."""
    rows: dict[str, list[list[float]]] = {label: [] for label in systems}
    corpora: list[str] = []
    with Progress("scoring", len(ids)) as progress:
        for batch in _batches(shards, split, ids):
            events = list(map(salient_forms, batch))
            for label, system in systems.items():
                rows[label] += map(_row, batch, system(batch), events)
            corpora += [document.corpus for document in batch]
            progress.advance(len(batch))
    return Measured({label: np.array(own) for label, own in rows.items()}, corpora)


def _row(document: Document, summary: Sequence[str], events: Sequence[set[str]]) -> list[float]:
    reference, words = [line.text for line in document.summary], stems(" ".join(summary))
    equal = score_summary(equal_lead(document, len(words)), reference)
    text = f" {' '.join(words)} "
    covered = sum(any(f" {form} " in text for form in forms) for forms in events)
    return [*score_summary(summary, reference), *equal, len(words), covered, len(events)]


def salient_forms(document: Document) -> list[set[str]]:
    """For each salient event's lemma, the stems of its forms in the article and the reference.

    A summary that has one covers the event. So scoring a stranger's text needs no lemmatiser.
    """
    salient = {event.lemma for event in document.events if event.salient}
    forms = {lemma: {lemma} for lemma in salient}
    for text in (document, *document.summary):
        for token, lemma in zip(text.tokens, text.lemmas, strict=True):  # type: ignore[attr-defined]
            if lemma.lower() in salient:
                forms[lemma.lower()].add(token)
    return [{" ".join(stems(form)) for form in own} for own in forms.values()]
