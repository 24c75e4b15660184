"""Scores a tagger with gold tokens, sentences and triggers, through the pipeline's own code."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tagger_training import gold
from tagger_training.gold import Record
from tagger_training.scores import Tally, count_overlaps, link_f1, parent_spearman
from tagger_training.subevent_head import read_gold_events
from transforms.annotation.annotator import Annotator
from transforms.annotation.parsing import Parser
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.lexicon import unit_name
from transforms.annotation.tagger.roles import EVENT_ROLES
from transforms.annotation.tagger.tagger import Tagger
from transforms.annotation.tagger.triggers import LIGHT_LEMMAS

Scores = dict[str, float]


def by_document(records: Sequence[Record]) -> Iterator[list[Record]]:
    """Runs of sentences from one document, since the pipeline tags a document at a time."""
    return (list(run) for _, run in itertools.groupby(records, lambda record: record.get("doc")))


def scored_predicates(record: Record) -> list[Record]:
    """Verbs and nouns, without auxiliaries and light verbs."""
    return [
        predicate
        for predicate in record["predicates"]
        if predicate["pos"] in ("verb", "noun")
        and not predicate.get("aux")
        and not (predicate.get("roleset") or "").endswith(".LV")
    ]


def parse_srl(
    records: Sequence[Record], parser: Parser
) -> list[tuple[list[Record], list[Sentence]]]:
    """Each document's records, with their parses."""
    return [
        (run, parser.parse_tokens(list(map(gold.srl_tokens, run)))) for run in by_document(records)
    ]


def score_arguments(
    parsed: Sequence[tuple[list[Record], list[Sentence]]], tagger: Tagger
) -> Scores:
    """Exact-span F1 over the four event roles."""
    kinds: dict[str, Tally] = defaultdict(Tally)
    roles: dict[str, Tally] = defaultdict(Tally)
    for records, sentences in parsed:
        wanted = [scored_predicates(record) for record in records]
        triggers = [{predicate["index"] for predicate in group} for group in wanted]
        for group, tagging in zip(wanted, tagger.tag(sentences, triggers=triggers), strict=True):
            found = {predicate.token: predicate.arguments for predicate in tagging.predicates}
            for predicate, role in itertools.product(group, EVENT_ROLES):
                ours = [(a.start, a.end) for a in found[predicate["index"]] if a.role == role]
                theirs = [(a["start"], a["end"]) for a in predicate["args"] if a["role"] == role]
                kinds[predicate["pos"]].add(ours, theirs)
                roles[role].add(ours, theirs)
    return {
        "srl_f1": sum(kinds.values(), Tally()).f1,
        "srl_verbs_f1": kinds["verb"].f1,
        "srl_nouns_f1": kinds["noun"].f1,
        **{f"srl_{role}_f1": roles[role].f1 for role in EVENT_ROLES},
    }


def gold_triggers(sentence: Sentence, events: Sequence[Record]) -> list[list[int]]:
    """The tokens of each gold event in a sentence, but for those with a light head word."""
    mentions = filter(None, (gold.covered_tokens(sentence, event) for event in events))
    return [
        tokens
        for tokens in mentions
        if sentence.lemmas[gold.head_token(sentence, tokens)].lower() not in LIGHT_LEMMAS
    ]


def parse_triggers(record: Record, parser: Parser) -> list[Sentence]:
    """The sentences of a document in which every event is marked."""
    spans = record["annotated_sentences"]
    return parser.parse_tokens([gold.text_tokens(parser, record["text"], span) for span in spans])


def score_triggers(records: Sequence[Record], annotator: Annotator) -> Scores:
    """F1 of head words. One is right if it lies in a gold trigger that no other has matched."""
    tally = Tally()
    for record in records:
        sentences = parse_triggers(record, annotator.parser)
        taggings = annotator.tagger.tag(sentences, LIGHT_LEMMAS, find_arguments=False)
        for sentence, tagging in zip(sentences, taggings, strict=True):
            found = [predicate.token for predicate in tagging.predicates]
            tally += count_overlaps(found, gold_triggers(sentence, record["events"]))
    return {"trigger_f1": tally.f1}


def score_frames(records: Sequence[Record], annotator: Annotator) -> Scores:
    """Accuracy over all targets, given each one's lexical unit."""
    parser, frames = annotator.parser, annotator.frames
    right, baseline, total = 0, 0, 0
    for run in by_document([record for record in records if record["targets"]]):
        sentences = parser.parse_tokens(
            [gold.text_tokens(parser, record["text"]) for record in run]
        )
        heads = [
            [gold.head_token(sentence, gold.covered_tokens(sentence, t)) for t in record["targets"]]
            for record, sentence in zip(run, sentences, strict=True)
        ]
        taggings = annotator.tagger.tag(
            sentences, triggers=list(map(set, heads)), find_arguments=False
        )
        for record, tokens, tagging in zip(run, heads, taggings, strict=True):
            vectors = {predicate.token: predicate.vector for predicate in tagging.predicates}
            for target, token in zip(record["targets"], tokens, strict=True):
                total += 1
                if (unit := unit_name(target["lemma"], target["pos"])) in frames.lexicon:
                    right += frames.rank(unit, vectors[token])[0] == target["frame"]
                    baseline += frames.lexicon[unit][0].frame == target["frame"]
    return {"frame_accuracy": 100 * right / total, "most_frequent_frame": 100 * baseline / total}


def score_edus(records: Sequence[Record], annotator: Annotator) -> Scores:
    """DISRPT's F1 of EDU-initial tokens, with sentence starts included."""
    tally = Tally()
    for record in records:
        sentences = annotator.parser.parse_tokens(list(gold.edu_tokens(record)))
        taggings = annotator.tagger.tag(sentences, find_arguments=False)
        found = [
            s.starts[i] for s, t in zip(sentences, taggings, strict=True) for i in t.edu_starts
        ]
        tally.add(found, [start for start, _ in record["edus"]])
    return {"edu_f1": tally.f1}


def score_parents(folder: Path, split: str, annotator: Annotator) -> Scores:
    """HiEve's F1 over all pairs of gold events, and the parent score's rank correlation."""
    if annotator.linker is None:
        return {}
    results = [
        (
            range(len(d.rows)),
            d.gold_numbering(annotator.linker.children(d.sentences, d.mentions)),
            d.links,
        )
        for d in read_gold_events(folder, split, annotator)
    ]
    return {
        "parent_f1": link_f1((found, links) for _, found, links in results),
        "parent_spearman": parent_spearman(results),
    }


def evaluate(folder: Path, split: str, annotator: Annotator, srl: str = "ewt") -> Scores:
    """Every score. ECB+ has no test file here, so triggers are always scored on dev."""
    parsed = parse_srl(gold.gold_records(folder, "srl", split, srl), annotator.parser)
    return {
        **score_arguments(parsed, annotator.tagger),
        **score_triggers(gold.gold_records(folder, "triggers", "dev"), annotator),
        **score_frames(gold.gold_records(folder, "frames", split), annotator),
        **score_edus(gold.gold_records(folder, "edu", split), annotator),
        **score_parents(folder, split, annotator),
    }
