"""The records in a shard. Spans count tokens, and their ends are exclusive."""

from dataclasses import dataclass
from typing import Literal

SPLITS = ("train", "validation", "test")
# The entity labels that are not names.
QUANTITIES = frozenset(["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"])


@dataclass(frozen=True, slots=True)
class Span:
    """Tokens `start` up to, but not including, `end`."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Entity:
    """A span with an OntoNotes label such as `PERSON` or `DATE`."""

    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class Event:
    """An event mention with the features of Jindal et al. (2020), sections 3.1 and 3.2."""

    trigger: Span
    lemma: str
    kind: Literal["verbal", "nominal"]
    sentence: int
    edu: int
    subject: Span | None
    object: Span | None
    time: Span | None
    location: Span | None
    frame: str | None
    children: list[int] | None
    parent_score: int | None
    sentence_location: int
    trigger_frequency: int
    argument_frequency: int
    named_argument: bool
    salient: bool | None


@dataclass(frozen=True, slots=True)
class SummarySentence:
    """One highlight, or one clause of an abstract."""

    text: str
    tokens: list[str]
    lemmas: list[str]


@dataclass(frozen=True, slots=True)
class OracleGroup:
    """The EDUs chosen for one summary sentence, in document order, with each one's gain."""

    edus: list[int]
    gains: list[int]
    recall: float


@dataclass(frozen=True, slots=True)
class Document:
    """One row of a shard."""

    doc_id: str
    corpus: str
    split: str
    title: str | None
    text: str
    tokens: list[str]
    lemmas: list[str]
    token_starts: list[int]
    sentences: list[Span]
    edus: list[Span]
    entities: list[Entity]
    events: list[Event]
    summary: list[SummarySentence]
    oracle_groups: list[OracleGroup]
    oracle_sentences: list[int]
    event_oracle_sentences: list[int]

    def span_text(self, span: Span | Entity) -> str:
        """The stretch of `text` that a span covers, with its own spacing."""
        last = span.end - 1
        end = self.token_starts[last] + len(self.tokens[last])
        return self.text[self.token_starts[span.start] : end]
