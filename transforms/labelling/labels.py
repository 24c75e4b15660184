"""Everything in a row that depends on the summary."""

from collections.abc import Callable
from dataclasses import replace

from schemas.records import Document
from transforms.labelling.oracles import edu_oracle, pair_oracle, sentence_oracle
from transforms.labelling.rouge import rouge_tokens
from transforms.labelling.settings import LabelSettings

_MATCHES: dict[str, Callable[[str], str]] = {
    "lemma": str.lower,
    "stem": lambda lemma: " ".join(rouge_tokens(lemma)) or lemma.lower(),
}


def label_document(document: Document, settings: LabelSettings | None = None) -> Document:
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
    settings = settings or LabelSettings()
    key = _MATCHES[settings.salient_by]
    mentioned = {key(lemma) for sentence in document.summary for lemma in sentence.lemmas}
    events = [replace(event, salient=key(event.lemma) in mentioned) for event in document.events]
    first_sentences = {event.lemma: event.sentence for event in reversed(events) if event.salient}
    summary = [rouge_tokens(sentence.text) for sentence in document.summary]
    edus = [rouge_tokens(document.span_text(span)) for span in document.edus]
    sentences = [rouge_tokens(document.span_text(span)) for span in document.sentences]
    if settings.oracle == "best_pair":
        groups = pair_oracle(edus, summary, settings.oracle_reuse)
    else:
        groups = edu_oracle(edus, summary, settings.oracle_min_gain, settings.oracle_reuse)
    return replace(
        document,
        events=events,
        oracle_groups=groups,
        oracle_sentences=sentence_oracle(sentences, summary),
        event_oracle_sentences=sorted(set(first_sentences.values())),
    )
