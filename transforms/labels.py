"""Everything in a row that depends on the summary."""

from dataclasses import replace

from schemas.records import Document
from transforms.oracles import edu_oracle, sentence_oracle
from transforms.rouge import rouge_tokens


def label_document(document: Document, oracle_min_gain: int = 1) -> Document:
    """The document with its salience labels and its three oracles.

    As in Liu et al. (2018), an event is salient if any token of the summary has its lemma.
    """
    if not document.summary:
        return document
    lemmas = {lemma.lower() for sentence in document.summary for lemma in sentence.lemmas}
    events = [replace(event, salient=event.lemma in lemmas) for event in document.events]
    first_sentences = {event.lemma: event.sentence for event in reversed(events) if event.salient}
    summary = [rouge_tokens(sentence.text) for sentence in document.summary]
    edus = [rouge_tokens(document.span_text(span)) for span in document.edus]
    sentences = [rouge_tokens(document.span_text(span)) for span in document.sentences]
    return replace(
        document,
        events=events,
        oracle_groups=edu_oracle(edus, summary, oracle_min_gain),
        oracle_sentences=sentence_oracle(sentences, summary),
        event_oracle_sentences=sorted(set(first_sentences.values())),
    )
