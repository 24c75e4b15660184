"""Scores the rows that a user gets from raw text: our own tokens, sentences and triggers.

Gold events whose head word has one of the 19 light lemmas are left out, as they are in rows.
"""

import bisect
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

from schemas.records import Document, Event, Span
from tagger_training import gold
from tagger_training.evaluation.gold_inputs import scored_predicates
from tagger_training.evaluation.scores import (
    Scores,
    Tally,
    confidence_scores,
    count_overlaps,
    hieve_scores,
)
from tagger_training.gold import Record, by_document
from transforms.annotation.annotator import Annotator
from transforms.annotation.tagger.roles import EVENT_ROLES
from transforms.annotation.tagger.triggers import LIGHT_LEMMAS
from transforms.articles import Article


def _characters(document: Document, span: Span) -> tuple[int, int]:
    start = document.token_starts[span.start]
    return start, start + len(document.span_text(span))


def trigger_start(document: Document, event: Event) -> int:
    """In characters."""
    return document.token_starts[event.trigger.start]


def _lemma_at(document: Document, offset: int) -> str:
    return document.lemmas[bisect.bisect(document.token_starts, offset) - 1].lower()


def _is_light(document: Document, offset: int) -> bool:
    return _lemma_at(document, offset) in LIGHT_LEMMAS


def _join(texts: Sequence[str], annotator: Annotator) -> tuple[Document, list[int]]:
    """Annotates sentences run together with spaces, so that no boundary is given away."""
    offsets = [0]
    for text in texts[:-1]:
        offsets.append(offsets[-1] + len(text) + 1)
    return annotator.annotate(Article("gold", " ".join(texts))), offsets


def _arguments(records: Sequence[Record], annotator: Annotator) -> Scores:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for run in by_document([record for record in records if record.get("covers")]):
        tokens = list(map(gold.srl_tokens, run))
        document, offsets = _join([gold.spaced_text(t.words, t.starts) for t in tokens], annotator)
        verbs = {trigger_start(document, e): e for e in document.events if e.kind == "verbal"}
        theirs: dict[str, list[Hashable]] = defaultdict(list)
        ours: dict[str, list[Hashable]] = defaultdict(list)
        for record, (words, starts, _), at in zip(run, tokens, offsets, strict=True):
            for predicate in scored_predicates(record):
                trigger = at + starts[predicate["index"]]
                if predicate["pos"] == "verb" and trigger in verbs:
                    _add_modifiers(
                        tallies, document, verbs[trigger], predicate, [at + s for s in starts]
                    )
                for argument in predicate["args"]:
                    first, last = argument["start"], argument["end"] - 1
                    span = (at + starts[first], at + starts[last] + len(words[last]))
                    if argument["role"] in EVENT_ROLES and not _is_light(document, trigger):
                        theirs[predicate["pos"]].append((trigger, argument["role"], span))
        for event in document.events:
            spans = (event.subject, event.object, event.time, event.location)
            ours["verb" if event.kind == "verbal" else "noun"] += [
                (trigger_start(document, event), role, _characters(document, span))
                for role, span in zip(EVENT_ROLES, spans, strict=True)
                if span
            ]
        for kind in ("verb", "noun"):
            tallies[kind].add(ours[kind], theirs[kind])
    return {
        "srl_f1": (tallies["verb"] + tallies["noun"]).f1,
        "srl_verbs_f1": tallies["verb"].f1,
        "srl_nouns_f1": tallies["noun"].f1,
        **{f"{name}_f1": tallies[name].f1 for name in ("negated", "modal") if name in tallies},
    }


def _add_modifiers(
    tallies: dict[str, Tally], document: Document, event: Event, verb: Record, starts: Sequence[int]
) -> None:
    """Counts `negated` and `modal` for a verb that we found."""
    if event.arguments is not None:
        roles = {argument["role"]: starts[argument["start"]] for argument in reversed(verb["args"])}
        tallies["negated"].add([True] * bool(event.negated), [True] * ("ARGM-NEG" in roles))
        modals = [_lemma_at(document, roles["ARGM-MOD"])] if "ARGM-MOD" in roles else []
        tallies["modal"].add([event.modal] if event.modal else [], modals)


def _triggers(records: Sequence[Record], annotator: Annotator) -> Scores:
    overlap, exact, judged = Tally(), Tally(), []
    for record in records:
        document = annotator.annotate(Article("gold", record["text"]))
        marked = [range(*span) for span in record["annotated_sentences"]]
        ours = [_characters(document, event.trigger) for event in document.events]
        ours = [span for span in ours if any(span[0] in sentence for sentence in marked)]
        theirs = [(e["start"], e["end"]) for e in record["events"]]
        theirs = [span for span in theirs if not _is_light(document, span[0])]
        overlap += count_overlaps([start for start, _ in ours], [range(*span) for span in theirs])
        exact.add(ours, theirs)
        for event in document.events:
            start = trigger_start(document, event)
            if event.confidence is not None and any(start in sentence for sentence in marked):
                judged.append((event.confidence, any(a <= start < b for a, b in theirs)))
    scores = {"trigger_f1": overlap.f1, "trigger_exact_span_f1": exact.f1}
    return scores | confidence_scores("trigger", judged, (0, 0.8, 0.9))


def _frames(records: Sequence[Record], annotator: Annotator) -> Scores:
    """Accuracy on the events that FrameNet annotated too. A null frame counts as wrong."""
    results = []
    for run in by_document([record for record in records if record["targets"]]):
        document, offsets = _join([record["text"] for record in run], annotator)
        theirs = {
            at + target["start"]: target["frame"]
            for record, at in zip(run, offsets, strict=True)
            for target in record["targets"]
        }
        ours = {trigger_start(document, event): event.frame for event in document.events}
        results += [frame == theirs[start] for start, frame in ours.items() if start in theirs]
    return {"frame_accuracy": 100 * sum(results) / max(1, len(results))}


def _edus(records: Sequence[Record], annotator: Annotator) -> Scores:
    edus, sentences = Tally(), Tally()
    for record in records:
        document = annotator.annotate(Article("gold", record["text"]))
        for tally, name in ((edus, "edus"), (sentences, "sentences")):
            ours = [document.token_starts[span.start] for span in getattr(document, name)]
            tally.add(ours, [start for start, _ in record[name]])
    return {"edu_f1": edus.f1, "sentence_f1": sentences.f1}


def _parents(records: Sequence[Record], annotator: Annotator) -> Scores:
    """Events are numbered by their offsets. A link to an event that HiEve lacks is wrong."""
    results = []
    for record in records:
        document = annotator.annotate(Article("gold", record["text"]))
        ours = [trigger_start(document, event) for event in document.events]
        found = [
            (ours[i], ours[c]) for i, e in enumerate(document.events) for c in e.children or []
        ]
        starts = {event["id"]: event["start"] for event in record["events"]}
        kept = {start for start in starts.values() if not _is_light(document, start)}
        links = [(starts[parent], starts[child]) for parent, child in gold.parent_links(record)]
        results.append((kept | set(ours), found, [link for link in links if kept.issuperset(link)]))
    return hieve_scores(results)


def evaluate_raw_text(folder: Path, split: str, annotator: Annotator, srl: str = "ewt") -> Scores:
    """The scores of `gold_inputs.evaluate`, under the same names."""
    scores = _arguments(gold.gold_records(folder, "srl", split, srl), annotator)
    for task, scorer in {"triggers": _triggers, "frames": _frames, "edu": _edus}.items():
        if records := gold.optional_records(folder, task, split):
            scores |= scorer(records, annotator)
    if annotator.linker and (records := gold.optional_records(folder, "subevents", split, "hieve")):
        scores |= _parents(records, annotator)
    return scores
