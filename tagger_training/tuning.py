"""Chooses the tagger's decision rules on dev data."""

from dataclasses import replace
from pathlib import Path

from tagger_training import gold
from tagger_training.calibration import fit_odds
from tagger_training.evaluation.gold_inputs import (
    gold_triggers,
    parse_srl,
    parse_triggers,
    score_arguments,
)
from tagger_training.evaluation.scores import Tally, count_overlaps
from tagger_training.examples import EDU_START
from transforms.annotation.summaries import RunParser
from transforms.annotation.tagger.edus import find_edu_starts
from transforms.annotation.tagger.settings import TaggerSettings
from transforms.annotation.tagger.tagger import Tagger
from transforms.annotation.tagger.triggers import LIGHT_LEMMAS, find_triggers, is_verb, margins

_THRESHOLDS = (0, -0.5, 0.5, -1, 1, -2, 2, -3, 3)


def tune(gold_folder: Path, parser: RunParser, tagger: Tagger, srl: str = "ewt") -> TaggerSettings:
    """The tagger's settings, with the best rules for triggers, EDUs and arguments."""
    settings = _trigger_rules(gold_folder, parser, tagger)
    settings = replace(settings, edu_threshold=_edu_threshold(gold_folder, parser, tagger))
    parsed = parse_srl(gold.gold_records(gold_folder, "srl", "dev", srl), parser)

    def argument_f1(candidate: TaggerSettings) -> float:
        tagger.settings = candidate
        return score_arguments(parsed, tagger)["srl_f1"]

    return max((replace(settings, outside_penalty=p) for p in (0, -0.1, 0.1)), key=argument_f1)


def _trigger_rules(gold_folder: Path, parser: RunParser, tagger: Tagger) -> TaggerSettings:
    """ECB+ is small, so PropBank's and QANom's notions of an event get a vote too."""
    cases = []
    for record in gold.gold_records(gold_folder, "triggers", "dev"):
        sentences = parse_triggers(record, parser)
        for sentence, tagging in zip(
            sentences, tagger.tag(sentences, find_arguments=False), strict=True
        ):
            cases.append((sentence, tagging.logits, gold_triggers(sentence, record["events"])))

    def score(settings: TaggerSettings, beta: float) -> float:
        tallies = (
            count_overlaps(find_triggers(s, logits, range(len(s)), settings, LIGHT_LEMMAS), events)
            for s, logits, events in cases
        )
        return sum(tallies, Tally()).f(beta)

    verbs = [
        replace(tagger.settings, verb_rule=(1, 0.5, 0, threshold)) for threshold in _THRESHOLDS
    ]
    settings = max(verbs, key=lambda candidate: score(candidate, beta=1))
    # ECB+ marks leads, which are thick with events. The rule with the best F1 there takes
    # *weather* and *photo* for events in an article's body, so nouns are chosen for precision.
    nouns = [replace(settings, noun_rule=(1, 0.5, 0.5, threshold)) for threshold in _THRESHOLDS]
    settings = max(nouns, key=lambda candidate: score(candidate, beta=1 / 3))

    judged: tuple[list[tuple[float, bool]], ...] = ([], [])  # Of nouns, and of verbs.
    for sentence, logits, events in cases:
        for token in find_triggers(sentence, logits, range(len(sentence)), settings, LIGHT_LEMMAS):
            verb = int(is_verb(sentence, token))
            margin = float(margins(logits[token], settings)[verb])
            judged[verb].append((margin, any(token in event for event in events)))
    return replace(settings, noun_odds=fit_odds(judged[0]), verb_odds=fit_odds(judged[1]))


def _edu_threshold(gold_folder: Path, parser: RunParser, tagger: Tagger) -> float:
    tallies = {threshold: Tally() for threshold in _THRESHOLDS}
    for record in gold.gold_records(gold_folder, "edu", "dev"):
        sentences = parser.parse_tokens(list(gold.edu_tokens(record)))
        tagged = list(zip(sentences, tagger.tag(sentences, find_arguments=False), strict=True))
        for threshold, tally in tallies.items():
            found = [
                sentence.starts[token]
                for sentence, tagging in tagged
                for token in find_edu_starts(sentence, tagging.logits[:, EDU_START], threshold)
            ]
            tally.add(found, [start for start, _ in record["edus"]])
    return max(tallies, key=lambda threshold: tallies[threshold].f1)
