"""Scores tags against people's labels, and heads and entities against the teacher's."""

import operator
from pathlib import Path

from tagger_training import gold
from tagger_training.evaluation.scores import Scores, Tally
from transforms.annotation.summaries import RunParser
from transforms.annotation.tokens import Tokens, shared_tokeniser


def score_tags(folder: Path, split: str, parser: RunParser, srl: str = "ewt") -> Scores:
    """Accuracy on the SRL corpus's own tokens and Penn tags, if it has any."""
    records = [r for r in gold.gold_records(folder, "srl", split, srl) if r.get("xpos")]
    right = 0
    for run in gold.by_document(records):
        sentences = parser.parse_tokens(list(map(gold.srl_tokens, run)))
        for record, sentence in zip(run, sentences, strict=True):
            right += sum(map(operator.eq, sentence.tags, record["xpos"]))
    return {"tag_accuracy": 100 * right / sum(len(r["xpos"]) for r in records)} if records else {}


def score_agreement(folder: Path, split: str, parser: RunParser, teacher: RunParser) -> Scores:
    """Agreement on the news stories, in the teacher's sentences. Punctuation has no head."""
    tallies = {name: Tally() for name in ("tags", "heads", "labelled_heads", "entities")}
    stories = gold.subevent_stories(folder, split)
    for record in stories:
        theirs = teacher.parse_tokens(shared_tokeniser().runs(record["text"]))
        ours = parser.parse_tokens([Tokens.one_sentence(s.words, s.starts) for s in theirs])
        for found, wanted in zip(ours, theirs, strict=True):
            words = [token for token, dep in enumerate(wanted.deps) if dep != "punct"]
            pair = (found, wanted)
            tallies["tags"].add(*(list(enumerate(s.tags)) for s in pair))
            tallies["heads"].add(*([(i, s.heads[i]) for i in words] for s in pair))
            tallies["labelled_heads"].add(
                *([(i, s.heads[i], s.deps[i]) for i in words] for s in pair)
            )
            tallies["entities"].add(found.entities, wanted.entities)
    return {f"teacher_{name}": tally.f1 for name, tally in tallies.items() if stories}
