"""Builds a document's events, with the global features of Jindal et al. (2020), section 3.2."""

import bisect
from collections import Counter
from collections.abc import Sequence
from typing import Any

from schemas import records
from schemas.records import QUANTITIES, Event, Span
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.mentions import Links, Mention
from transforms.annotation.tagger.roles import EVENT_ROLES, Argument
from transforms.annotation.tagger.triggers import is_verb, particle_of

MAX_SENTENCE_LOCATION = 10  # As in Liu et al. (2018).
_PRONOUNS = frozenset(["PRP", "PRP$", "WP", "WDT", "DT", "EX"])


def build_events(
    sentences: Sequence[Sentence],
    spans: Sequence[Span],
    edus: Sequence[Span],
    mentions: Sequence[Mention],
    links: Links | None,
) -> list[Event]:
    """One event a mention, as yet without a salience label. `spans` are the sentences'."""
    counts = Counter(lemma.lower() for sentence in sentences for lemma in sentence.lemmas)
    edu_starts = [edu.start for edu in edus]
    events = []
    for index, mention in enumerate(mentions):
        sentence, offset = sentences[mention.sentence], spans[mention.sentence].start
        token, lemma = mention.token, sentence.lemmas[mention.token].lower()
        arguments = {
            argument.role: argument
            for argument in reversed(mention.arguments)
            if argument.role in EVENT_ROLES
        }
        subject, object_, time, location = (
            Span(offset + found.start, offset + found.end) if found else None
            for found in map(arguments.get, EVENT_ROLES)
        )
        edu = bisect.bisect(edu_starts, offset + token) - 1
        end = min(offset + _trigger_end(sentence, mention), edus[edu].end)
        heads = {role: _head(sentence, argument) for role, argument in arguments.items()}
        frequencies = [
            1 if sentence.tags[head] in _PRONOUNS else counts[sentence.lemmas[head].lower()]
            for role, head in heads.items()
            if role in ("ARG0", "ARG1")
        ]
        events.append(
            Event(
                trigger=Span(offset + token, end),
                lemma=lemma,
                kind="verbal" if is_verb(sentence, token) else "nominal",
                sentence=mention.sentence,
                edu=edu,
                subject=subject,
                object=object_,
                time=time,
                location=location,
                frame=mention.frame,
                children=links.children[index] if links else None,
                parent_score=len(links.children[index]) if links else None,
                sentence_location=min(mention.sentence, MAX_SENTENCE_LOCATION),
                trigger_frequency=counts[lemma],
                argument_frequency=max(frequencies, default=0),
                named_argument=any(_is_name(sentence, head) for head in heads.values()),
                salient=None,
                **_format_2_fields(sentence, offset, mention),
                child_confidences=(
                    [round(chance, 2) for chance in links.confidences[index]]
                    if links and links.confidences
                    else None
                ),
            )
        )
    return events


def _format_2_fields(sentence: Sentence, offset: int, mention: Mention) -> dict[str, Any]:
    """Nothing for a mention from a tagger of format 1, which knows four roles and no odds."""
    if mention.confidence is None or mention.frame_confidence is None:
        return {}
    spans = sorted(mention.arguments, key=lambda span: span.start)
    modals = (sentence.lemmas[span.start].lower() for span in spans if span.role == "ARGM-MOD")
    return {
        "arguments": [records.Argument(role, offset + a, offset + b) for role, a, b in spans],
        "negated": any(span.role == "ARGM-NEG" for span in spans),
        "modal": next(modals, None),
        "confidence": round(mention.confidence, 2),
        "frame_confidence": round(mention.frame_confidence, 2),
    }


def _trigger_end(sentence: Sentence, mention: Mention) -> int:
    """A trigger takes in a particle that follows it directly, as in *gunned down*."""
    following = mention.token + 1
    free = all(a.start != following for a in mention.arguments if a.role in EVENT_ROLES)
    return following + (free and particle_of(sentence, mention.token) == following)


def _head(sentence: Sentence, argument: Argument) -> int:
    """An argument's head word, looking through prepositions."""
    tokens = range(argument.start, argument.end)
    tops = [i for i in tokens if sentence.heads[i] == i or sentence.heads[i] not in tokens]
    head = next((i for i in reversed(tops) if sentence.deps[i] != "punct"), tops[-1])
    objects = (i for i in tokens if sentence.heads[i] == head and sentence.deps[i] == "pobj")
    return next(objects, head)


def _is_name(sentence: Sentence, token: int) -> bool:
    return any(e.start <= token < e.end and e.label not in QUANTITIES for e in sentence.entities)
