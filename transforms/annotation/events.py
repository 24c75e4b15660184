"""Builds a document's events, with the global features of Jindal et al. (2020), section 3.2."""

import bisect
from collections import Counter
from collections.abc import Sequence

from schemas.records import QUANTITIES, Event, Span
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.mentions import Mention
from transforms.annotation.tagger.roles import EVENT_ROLES, Argument
from transforms.annotation.tagger.triggers import is_verb, particle_of

MAX_SENTENCE_LOCATION = 10  # As in Liu et al. (2018).
_PRONOUNS = frozenset(["PRP", "PRP$", "WP", "WDT", "DT", "EX"])


def build_events(
    sentences: Sequence[Sentence],
    spans: Sequence[Span],
    edus: Sequence[Span],
    mentions: Sequence[Mention],
    children: Sequence[list[int]] | None,
) -> list[Event]:
    """One event a mention, as yet without a salience label. `spans` are the sentences'."""
    counts = Counter(lemma.lower() for sentence in sentences for lemma in sentence.lemmas)
    edu_starts = [edu.start for edu in edus]
    events = []
    for index, mention in enumerate(mentions):
        sentence, offset = sentences[mention.sentence], spans[mention.sentence].start
        token, lemma = mention.token, sentence.lemmas[mention.token].lower()
        arguments = {argument.role: argument for argument in reversed(mention.arguments)}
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
                children=None if children is None else children[index],
                parent_score=None if children is None else len(children[index]),
                sentence_location=min(mention.sentence, MAX_SENTENCE_LOCATION),
                trigger_frequency=counts[lemma],
                argument_frequency=max(frequencies, default=0),
                named_argument=any(_is_name(sentence, head) for head in heads.values()),
                salient=None,
            )
        )
    return events


def _trigger_end(sentence: Sentence, mention: Mention) -> int:
    """A trigger takes in a particle that follows it directly, as in *gunned down*."""
    following = mention.token + 1
    free = all(argument.start != following for argument in mention.arguments)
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
