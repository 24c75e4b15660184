"""Scores a tagger with gold tokens, sentences and triggers, through the pipeline's own code."""

import bisect
import itertools
import operator
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tagger_training import gold
from tagger_training.evaluation.scores import Scores, Tally, count_overlaps, hieve_scores
from tagger_training.gold import Record, by_document
from transforms.annotation.annotator import Annotator
from transforms.annotation.sentence import Sentence
from transforms.annotation.summaries import RunParser
from transforms.annotation.tagger.lexicon import unit_name
from transforms.annotation.tagger.roles import EVENT_ROLES
from transforms.annotation.tagger.tagger import Tagger
from transforms.annotation.tagger.triggers import LIGHT_LEMMAS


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
    records: Sequence[Record], parser: RunParser
) -> list[tuple[list[Record], list[Sentence]]]:
    """Each document's records, with their parses."""
    return [
        (run, parser.parse_tokens(list(map(gold.srl_tokens, run)))) for run in by_document(records)
    ]


def score_arguments(
    parsed: Sequence[tuple[list[Record], list[Sentence]]], tagger: Tagger
) -> Scores:
    """Exact-span F1 over the four event roles and, if the tagger names them, verbs' every role."""
    kinds: dict[str, Tally] = defaultdict(Tally)
    roles: dict[str, Tally] = defaultdict(Tally)
    every = Tally()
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
            for verb in (predicate for predicate in group if predicate["pos"] == "verb"):
                spans = [(a["role"], a["start"], a["end"]) for a in verb["args"]]
                every.add(found[verb["index"]], spans)
    return {
        "srl_f1": sum(kinds.values(), Tally()).f1,
        "srl_verbs_f1": kinds["verb"].f1,
        "srl_nouns_f1": kinds["noun"].f1,
        **{f"srl_{role}_f1": roles[role].f1 for role in EVENT_ROLES},
        **({"srl_verbs_all_roles_f1": every.f1} if tagger.settings.roles else {}),
    }


def gold_triggers(sentence: Sentence, events: Sequence[Record]) -> list[list[int]]:
    """The tokens of each gold event in a sentence, but for those with a light head word."""
    mentions = filter(None, (gold.covered_tokens(sentence, event) for event in events))
    return [
        tokens
        for tokens in mentions
        if sentence.lemmas[gold.head_token(sentence, tokens)].lower() not in LIGHT_LEMMAS
    ]


def parse_triggers(record: Record, parser: RunParser) -> list[Sentence]:
    """The sentences of a document in which every event is marked."""
    spans = record["annotated_sentences"]
    return parser.parse_tokens([gold.text_tokens(record["text"], span) for span in spans])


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
    listed = {
        unit: [sense.frame for sense in senses if sense.listed]
        for unit, senses in annotator.frames.lexicon.items()
    }
    right, baseline, total = 0, 0, 0
    for run in by_document([record for record in records if record["targets"]]):
        sentences = annotator.parser.parse_tokens([gold.text_tokens(r["text"]) for r in run])
        heads = [
            [gold.head_token(sentence, gold.covered_tokens(sentence, t)) for t in record["targets"]]
            for record, sentence in zip(run, sentences, strict=True)
        ]
        taggings = annotator.tagger.tag(
            sentences, triggers=list(map(set, heads)), find_arguments=False
        )
        events, units, answers = [], [], []
        for record, sentence, tokens, tagging in zip(run, sentences, heads, taggings, strict=True):
            predicates = {predicate.token: predicate for predicate in tagging.predicates}
            total += len(tokens)
            for target, token in zip(record["targets"], tokens, strict=True):
                if listed.get(unit := unit_name(target["lemma"], target["pos"])):
                    events.append((sentence, predicates[token]))
                    units.append(unit)
                    answers.append(target["frame"])
        chosen = annotator.frames.choose_listed(events, units) if events else []
        right += sum(map(operator.eq, chosen, answers))
        baseline += sum(listed[unit][0] == a for unit, a in zip(units, answers, strict=True))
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


def score_parents(records: Sequence[Record], annotator: Annotator) -> Scores:
    """HiEve's F1 over all pairs of gold events, and the parent score's rank correlation."""
    assert annotator.linker
    results = []
    for record in records:
        sentences = annotator.parser.parse(record["text"])
        starts, places = [sentence.starts[0] for sentence in sentences], []
        for event in record["events"]:
            number = bisect.bisect(starts, event["start"]) - 1
            tokens = gold.covered_tokens(sentences[number], event)
            places.append((number, gold.head_token(sentences[number], tokens)))
        triggers = [{token for at, token in places if at == n} for n in range(len(sentences))]
        mentions = annotator.mentions(sentences, annotator.tagger.tag(sentences, triggers=triggers))
        children = annotator.linker.link(sentences, mentions).children
        rows = list(enumerate(map(sorted(set(places)).index, places)))
        found = [(p, c) for p, above in rows for c, below in rows if below in children[above]]
        numbers = {event["id"]: number for number, event in enumerate(record["events"])}
        links = {(numbers[parent], numbers[child]) for parent, child in gold.parent_links(record)}
        results.append((range(len(places)), found, links))
    return hieve_scores(results)


def evaluate(folder: Path, split: str, annotator: Annotator, srl: str = "ewt") -> Scores:
    """The scores of every task that has a file for the split."""
    parsed = parse_srl(gold.gold_records(folder, "srl", split, srl), annotator.parser)
    scores = score_arguments(parsed, annotator.tagger)
    scorers = {"triggers": score_triggers, "frames": score_frames, "edu": score_edus}
    for task, scorer in scorers.items():
        if records := gold.optional_records(folder, task, split):
            scores |= scorer(records, annotator)
    if annotator.linker and (records := gold.optional_records(folder, "subevents", split, "hieve")):
        scores |= score_parents(records, annotator)
    return scores
