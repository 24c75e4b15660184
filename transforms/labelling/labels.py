"""Everything in a row that depends on the summary."""

from collections.abc import Callable
from dataclasses import replace

from schemas.records import Document
from transforms.labelling.oracles import edu_oracle, pair_oracle, sentence_oracle
from transforms.labelling.rouge import rouge_tokens

ORACLES = ("greedy", "best_pair")
_MATCHES: dict[str, Callable[[str], str]] = {
    "lemma": str.lower,
    "stem": lambda lemma: " ".join(rouge_tokens(lemma)) or lemma.lower(),
}
SALIENT_BY = tuple(_MATCHES)


def label_document(
    document: Document,
    oracle_min_gain: int = 1,
    *,
    oracle: str = "greedy",
    oracle_reuse: bool = False,
    salient_by: str = "lemma",
) -> Document:
    """The document with its salience labels and its three oracles, in place of any that it had.

    As in Liu et al. (2018), an event is salient if any token of the summary has its lemma.
    """
    if not document.summary:
        events = [replace(event, salient=None) for event in document.events]
        return replace(
            document,
            events=events,
            oracle_groups=[],
            oracle_sentences=[],
            event_oracle_sentences=[],
        )
    key = _MATCHES[salient_by]
    mentioned = {key(lemma) for sentence in document.summary for lemma in sentence.lemmas}
    events = [replace(event, salient=key(event.lemma) in mentioned) for event in document.events]
    first_sentences = {event.lemma: event.sentence for event in reversed(events) if event.salient}
    summary = [rouge_tokens(sentence.text) for sentence in document.summary]
    edus = [rouge_tokens(document.span_text(span)) for span in document.edus]
    sentences = [rouge_tokens(document.span_text(span)) for span in document.sentences]
    if oracle == "best_pair":
        groups = pair_oracle(edus, summary, oracle_reuse)
    else:
        groups = edu_oracle(edus, summary, oracle_min_gain, oracle_reuse)
    return replace(
        document,
        events=events,
        oracle_groups=groups,
        oracle_sentences=sentence_oracle(sentences, summary),
        event_oracle_sentences=sorted(set(first_sentences.values())),
    )


def check_labelling(oracle_min_gain: int, oracle: str, salient_by: str) -> None:
    """Raises `ValueError` for choices that `label_document` cannot follow."""
    if oracle_min_gain < 1:
        raise ValueError(f"oracle_min_gain must be at least 1, not {oracle_min_gain}.")
    for name, value, known in (("oracle", oracle, ORACLES), ("salient_by", salient_by, SALIENT_BY)):
        if value not in known:
            raise ValueError(f"{name} must be {' or '.join(known)}, not {value!r}.")
    if oracle != "greedy" and oracle_min_gain != 1:
        raise ValueError("oracle_min_gain applies only to the greedy oracle.")
