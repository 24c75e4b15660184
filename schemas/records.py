"""The records in a shard. Spans count tokens, and their ends are exclusive.

A new column is one field here, last in its record, with its meaning and the default None. The
Arrow schema and the dataset card follow from it, and older shards open with it null.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from schemas.notebook import document_html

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
class Argument:
    """A span with a PropBank role such as `ARG0`, `ARGM-NEG` or `R-ARG0`."""

    role: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Event:
    """An event mention with the features of Jindal et al. (2020), sections 3.1 and 3.2."""

    trigger: Annotated[Span, "The words that name the event."]
    lemma: Annotated[str, "The lemma of the trigger's head."]
    kind: Annotated[Literal["verbal", "nominal"], "`verbal` or `nominal`."]
    sentence: Annotated[int, "An index into `sentences`."]
    edu: Annotated[int, "An index into `edus`."]
    subject: Annotated[Span | None, "The span of PropBank's ARG0."]
    object: Annotated[Span | None, "The span of ARG1."]
    time: Annotated[Span | None, "The span of ARGM-TMP."]
    location: Annotated[Span | None, "The span of ARGM-LOC."]
    frame: Annotated[str | None, "Its FrameNet 1.7 frame."]
    children: Annotated[list[int] | None, "The indices of its subevents, unless left out."]
    parent_score: Annotated[int | None, "The number of `children`."]
    sentence_location: Annotated[int, "`sentence`, capped at 10."]
    trigger_frequency: Annotated[int, "How many tokens have its lemma."]
    argument_frequency: Annotated[int, "How many have that of its subject's or object's head."]
    named_argument: Annotated[bool, "Whether an argument is a name."]
    salient: Annotated[bool | None, "Whether the summary has its lemma. Null without a summary."]
    arguments: Annotated[list[Argument] | None, "Every PropBank argument, with its `role`."] = None
    negated: Annotated[bool | None, "Whether it has an ARGM-NEG."] = None
    modal: Annotated[str | None, "The lemma of its ARGM-MOD."] = None
    confidence: Annotated[float | None, "The probability that it is an event."] = None
    frame_confidence: Annotated[float | None, "The probability of `frame`."] = None
    child_confidences: Annotated[list[float] | None, "The probability of each child."] = None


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

    doc_id: Annotated[str, "Unique in the dataset."]
    corpus: Annotated[str, "`cnn`, `dailymail`, `cnndm`, `nyt` or `other`."]
    split: Annotated[str, "`train`, `validation` or `test`."]
    title: Annotated[str | None, "The headline, if the input has one."]
    text: Annotated[str, "The article."]
    tokens: Annotated[list[str], "Its tokens, without white space."]
    lemmas: Annotated[list[str], "Each token's lemma."]
    token_starts: Annotated[list[int], "Each token's offset in `text`, in code points."]
    sentences: Annotated[list[Span], "Spans that partition the tokens."]
    edus: Annotated[list[Span], "Elementary discourse units (EDUs), which partition sentences."]
    entities: Annotated[list[Entity], "Spans with an OntoNotes `label`."]
    events: Annotated[list[Event], "In text order, with the fields below."]
    summary: Annotated[
        list[SummarySentence],
        "Each summary sentence's `text`, `tokens` and `lemmas`. If empty, so are the oracles.",
    ]
    oracle_groups: Annotated[
        list[OracleGroup],
        "For each summary sentence: the `edus` that best cover it, their `gains` in tokens, and "
        "their ROUGE-L `recall`.",
    ]
    oracle_sentences: Annotated[list[int], "The sentences chosen by ROUGE."]
    event_oracle_sentences: Annotated[list[int], "Those where a salient lemma first occurs."]
    source: Annotated[str | None, "Where it was read, relative to the input."] = None
    date: Annotated[str | None, "Its ISO date, if the input has one."] = None
    metadata: Annotated[str | None, "A JSON object of the input's columns that were kept."] = None
    tags: Annotated[list[str] | None, "Each token's Penn Treebank tag."] = None
    deps: Annotated[list[str] | None, "Each token's dependency label."] = None
    heads: Annotated[list[int] | None, "The index of each token's head; a root's own."] = None
    # The user's own columns, by name. A field with no meaning is not itself a column.
    layers: dict[str, Any] = field(default_factory=dict, kw_only=True)

    def span_text(self, span: Span | Entity | Argument) -> str:
        """The stretch of `text` that a span covers, with its own spacing."""
        last = span.end - 1
        end = self.token_starts[last] + len(self.tokens[last])
        return self.text[self.token_starts[span.start] : end]

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        return document_html(self)
