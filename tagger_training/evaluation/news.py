"""Scores frames and parent links on labelled news, from raw text."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tagger_training import gold
from tagger_training.evaluation.raw_text import trigger_start
from tagger_training.evaluation.scores import Scores, Tally, confidence_scores, parent_spearman
from tagger_training.gold import NO_EVENT, Record
from transforms.annotation.annotator import Annotator
from transforms.annotation.tagger.lexicon import NO_FRAME
from transforms.articles import Article

Link = tuple[int, int]  # The offsets of a parent and its child.


class LinkedStory(NamedTuple):
    """Links to words that were not labelled are left out. Confidences may be None."""

    events: list[int]
    found: dict[Link, float | None]
    gold: set[Link]


def score_frames(records: Sequence[Record], annotator: Annotator) -> Scores:
    """Either answer is right. Events that the tagger does not find are counted apart."""
    events = [record for record in records if record["frames"][0] != NO_EVENT]
    results = []
    for record in events:
        document = annotator.annotate(Article("news", record["text"]))
        results += [
            (event.frame_confidence, (event.frame or NO_FRAME) in record["frames"])
            for event in document.events
            if record["start"]
            in range(
                at := trigger_start(document, event), at + len(document.tokens[event.trigger.start])
            )
        ]
    scores = {
        "news_frame_accuracy": 100 * sum(right for _, right in results) / max(1, len(results)),
        "news_frame_events_found": 100 * len(results) / len(events),
    }
    if judged := [(chance, right) for chance, right in results if chance is not None]:
        surest = sorted(judged, key=lambda pair: -pair[0])[: max(1, round(0.8 * len(judged)))]
        scores["news_frame_surest_80"] = 100 * sum(right for _, right in surest) / len(surest)
    return scores | confidence_scores("news_frame", judged, (0.5, 0.7, 0.9))


def link_story(record: Record, annotator: Annotator) -> LinkedStory:
    """A story's found and gold links."""
    document = annotator.annotate(Article("news", record["text"]))
    ours = [trigger_start(document, event) for event in document.events]
    starts = {event["id"]: event["start"] for event in record["events"]}
    labelled, found = set(starts.values()), {}
    for parent, event in zip(ours, document.events, strict=True):
        for number, child in enumerate(event.children or []):
            if {parent, ours[child]} <= labelled:
                chances = event.child_confidences
                found[parent, ours[child]] = chances[number] if chances else None
    links = {(starts[parent], starts[child]) for parent, child in gold.parent_links(record)}
    return LinkedStory(sorted(labelled), found, links)


def judge_links(stories: Sequence[LinkedStory]) -> list[tuple[float, bool]]:
    """Each found link's confidence, and whether it is right."""
    return [(p, link in s.gold) for s in stories for link, p in s.found.items() if p is not None]


def score_parents(records: Sequence[Record], annotator: Annotator) -> Scores:
    """F1 over all ordered pairs of labelled events. One that we do not find loses its links."""
    stories, tally = [link_story(record, annotator) for record in records], Tally()
    for story in stories:
        tally.add(story.found, story.gold)
    return {
        "news_link_f1": tally.f1,
        "news_link_precision": 100 * tally.right / max(1, tally.found),
        "news_link_recall": 100 * tally.right / max(1, tally.gold),
        "news_parent_spearman": parent_spearman(stories),
        **confidence_scores("news_link", judge_links(stories), (0.4, 0.5, 0.7)),
    }


def evaluate_news(folder: Path, split: str, annotator: Annotator) -> Scores:
    """The scores of those tasks that have a file for the split."""
    frames = gold.optional_records(folder, "event_frames", split)
    stories = gold.subevent_stories(folder, split) if annotator.linker else []
    scores = score_frames(frames, annotator) if frames else {}
    return scores | (score_parents(stories, annotator) if stories else {})
