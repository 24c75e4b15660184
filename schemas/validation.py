"""Checks documents and datasets against what `docs/shards.md` promises."""

import datetime
import itertools
import json
from collections import Counter
from collections.abc import Iterator, Sequence

from schemas.dataset import REPAIR, Dataset
from schemas.errors import DatasetError
from schemas.manifest import REJECTS_FOLDER, Manifest
from schemas.records import SPLITS, Argument, Document, Entity, Event, Span


def validate_dataset(dataset: Dataset) -> Iterator[str]:
    """Every fault in rows and rejects. Damaged shards raise `DatasetError`, as on any reading."""
    for name in dataset.unlisted_files:
        yield f"{name}: not in the manifest, though other Parquet readers will read it"
    seen: set[str] = set()
    rows: Counter[str] = Counter()
    for split in SPLITS:
        for document in dataset.documents(split):
            faults = validate_document(document)
            if document.split != split:
                faults.append(f"is in the {split} folder, but its split is {document.split}")
            if document.doc_id in seen:
                faults.append("the id is repeated")
            yield from (f"{document.doc_id}: {fault}" for fault in faults)
            seen.add(document.doc_id)
            rows[split] += 1
    if dataset.manifest:
        yield from _count_faults(dataset, dataset.manifest, rows)


def _count_faults(dataset: Dataset, manifest: Manifest, rows: Counter[str]) -> Iterator[str]:
    if rows != Counter(manifest.rows):
        yield f"the manifest counts {manifest.rows} rows, but there are {dict(rows)}"
    try:
        rejects = Counter(str(reject["reason"]) for reject in dataset.rejects())
    except DatasetError as error:
        yield str(error)
        return
    if rejects != Counter(manifest.rejects):
        yield (
            f"the manifest counts {manifest.rejects} rejects, but {REJECTS_FOLDER} holds "
            f"{dict(rejects)}. {REPAIR}"
        )


def validate_document(document: Document) -> list[str]:
    """The document's faults, in words. The list is empty for a sound one."""
    checks = (_text_faults, _origin_faults, _syntax_faults, _event_faults, _oracle_faults)
    return [fault for check in checks for fault in check(document)]


def _text_faults(document: Document) -> Iterator[str]:
    count = len(document.tokens)
    if document.split not in SPLITS:
        yield f"unknown split {document.split!r}"
    if not count or not count == len(document.lemmas) == len(document.token_starts):
        yield "tokens, lemmas and token_starts are empty or differ in length"
    end = 0
    for token, start in zip(document.tokens, document.token_starts, strict=False):
        if not token.strip() or start < end or not document.text.startswith(token, start):
            yield f"token {token!r} is blank, out of order or not at offset {start}"
            break
        end = start + len(token)
    for name, spans in (("sentences", document.sentences), ("edus", document.edus)):
        if not _partitions(spans, count):
            yield f"{name} do not partition the tokens"
    if not {span.start for span in document.sentences} <= {span.start for span in document.edus}:
        yield "an EDU crosses a sentence boundary"
    if not all(_inside(entity, Span(0, count)) for entity in document.entities):
        yield "an entity lies outside the tokens"
    if any(len(sentence.tokens) != len(sentence.lemmas) for sentence in document.summary):
        yield "a summary sentence's tokens and lemmas differ in length"


def _origin_faults(document: Document) -> Iterator[str]:
    if document.date is not None and not _is_iso_date(document.date):
        yield f"the date {document.date!r} is not a day as YYYY-MM-DD"
    if document.metadata is not None and not _is_json_object(document.metadata):
        yield "metadata is not a JSON object"


def _syntax_faults(document: Document) -> Iterator[str]:
    columns, heads = (document.tags, document.deps, document.heads), document.heads
    if any(column is not None and len(column) != len(document.tokens) for column in columns):
        yield "tags, deps or heads are not one a token"
    elif heads is not None and _partitions(document.sentences, len(heads)):
        if any(
            not s.start <= h < s.end for s in document.sentences for h in heads[s.start : s.end]
        ):
            yield "a token's head is outside its sentence"
        elif _has_cycle(heads):
            yield "heads form a cycle"


def _event_faults(document: Document) -> Iterator[str]:
    if not _rises([event.trigger.start for event in document.events], len(document.tokens)):
        yield "events are not in text order"
    for index, event in enumerate(document.events):
        if not (
            0 <= event.sentence < len(document.sentences) and 0 <= event.edu < len(document.edus)
        ):
            yield f"event {index} names a sentence or EDU that does not exist"
            continue
        spans: list[Span | Argument | None]
        spans = [event.trigger, event.subject, event.object, event.time, event.location]
        spans += event.arguments or []
        if not all(_inside(span, document.sentences[event.sentence]) for span in spans if span):
            yield f"event {index} has a span outside its sentence"
        if not _inside(event.trigger, document.edus[event.edu]):
            yield f"event {index} has its trigger outside its EDU"
        if event.kind not in ("verbal", "nominal"):
            yield f"event {index} is of the unknown kind {event.kind!r}"
        children = event.children or []
        if index in children or not _rises(children, len(document.events)):
            yield f"event {index} has impossible children"
        if event.parent_score != (None if event.children is None else len(children)):
            yield f"event {index} has a parent score that is not its number of children"
        if (event.salient is None) == bool(document.summary):
            yield f"event {index} must have a salience label exactly when there is a summary"
        yield from (f"event {index} {fault}" for fault in _confidence_faults(event))


def _confidence_faults(event: Event) -> Iterator[str]:
    of_children = event.child_confidences
    if of_children is not None and len(of_children) != len(event.children or []):
        yield "has not one confidence for each child"
    confidences = (event.confidence, event.frame_confidence, *(of_children or []))
    if not all(value is None or 0 <= value <= 1 for value in confidences):
        yield "has a confidence that is not a probability"


def _oracle_faults(document: Document) -> Iterator[str]:
    if len(document.oracle_groups) != len(document.summary):
        yield "there is not one oracle group for each summary sentence"
    for index, group in enumerate(document.oracle_groups):
        if not _rises(group.edus, len(document.edus)) or len(group.gains) != len(group.edus):
            yield f"oracle group {index} has impossible EDUs or gains"
        if not 0 <= group.recall <= 1:
            yield f"oracle group {index} has the recall {group.recall}"
    for name in ("oracle_sentences", "event_oracle_sentences"):
        if not _rises(getattr(document, name), len(document.sentences)):
            yield f"{name} are not distinct sentences in order"


def _is_iso_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _has_cycle(heads: Sequence[int]) -> bool:
    """Doubling the steps taken brings every token of a tree to its root."""
    above = heads
    for _ in range(len(heads).bit_length()):
        above = [above[token] for token in above]
    return any(heads[token] != token for token in above)


def _inside(inner: Span | Entity | Argument, outer: Span) -> bool:
    return outer.start <= inner.start < inner.end <= outer.end


def _rises(indices: Sequence[int], count: int) -> bool:
    return all(a < b for a, b in itertools.pairwise([-1, *indices, count]))


def _partitions(spans: Sequence[Span], count: int) -> bool:
    starts, ends = [span.start for span in spans], [span.end for span in spans]
    return [*starts, count] == [0, *ends] and _rises(starts, count)
