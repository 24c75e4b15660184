"""Turns an article into a row: parse, tag and event features."""

import functools
import itertools
import threading
from collections.abc import Sequence
from pathlib import Path

import threadpoolctl

from schemas.records import Document, Entity, Span
from transforms.annotation.events import build_events
from transforms.annotation.parsing import Parser
from transforms.annotation.sentence import Sentence
from transforms.annotation.settings import AnnotationSettings
from transforms.annotation.summaries import parse_summary
from transforms.annotation.tagger.frames import FrameChooser
from transforms.annotation.tagger.mentions import Mention
from transforms.annotation.tagger.roles import EVENT_ROLES
from transforms.annotation.tagger.subevents import SubeventLinker
from transforms.annotation.tagger.tagger import Tagger, Tagging
from transforms.annotation.tagger.triggers import LIGHT_LEMMAS, is_verb
from transforms.articles import Article, iso_date
from transforms.readers.splits import hash_split
from transforms.support.stopwatch import Stopwatch


class Annotator:
    """All the models, loaded. A document's row depends on that document alone."""

    def __init__(self, settings: AnnotationSettings) -> None:
        self.settings = settings
        self.parser = Parser()
        self.tagger = Tagger(settings.tagger_folder, settings.device)
        self.frames = FrameChooser(settings.tagger_folder)
        self.linker = SubeventLinker.load(settings.tagger_folder) if settings.parents else None
        self._archive = None
        if settings.srl_archive:
            from transforms.annotation.allennlp.archive import SrlArchive  # Needs PyTorch.

            self._archive = SrlArchive(Path(settings.srl_archive), settings.device)
        self._threads = threadpoolctl.ThreadpoolController()
        self._lock = threading.Lock()  # Some runners call a step from several threads.

    def annotate(self, article: Article, watch: Stopwatch | None = None) -> Document:
        """The article's row, before labelling adds what depends on the summary."""
        # More threads would fight other workers for cores, and could round sums differently.
        with self._lock, self._threads.limit(limits=1):
            return self._annotate(article, watch or Stopwatch())

    def _annotate(self, article: Article, watch: Stopwatch) -> Document:
        with watch.time("parse"):
            sentences = self.parser.parse(article.text)
            summary = parse_summary(article.summary, (s.words for s in sentences), self.parser)
        with watch.time("tag"):
            excluded = () if self.settings.keep_light_verbs else LIGHT_LEMMAS
            taggings = self.tagger.tag(sentences, excluded)
            mentions = self.mentions(sentences, taggings)
        with watch.time("subevents"):
            children = self.linker.children(sentences, mentions) if self.linker else None
        with watch.time("features"):
            edges = [0, *itertools.accumulate(map(len, sentences))]
            starts = [at + i for at, t in zip(edges, taggings, strict=False) for i in t.edu_starts]
            spans, edus = _between(edges), _between([*starts, edges[-1]])
            return Document(
                doc_id=article.doc_id,
                corpus=article.corpus,
                split=article.split or hash_split(article.doc_id),
                title=article.title,
                text=article.text,
                tokens=[word for sentence in sentences for word in sentence.words],
                lemmas=[lemma for sentence in sentences for lemma in sentence.lemmas],
                token_starts=[start for sentence in sentences for start in sentence.starts],
                sentences=spans,
                edus=edus,
                entities=[
                    Entity(at + entity.start, at + entity.end, entity.label)
                    for at, sentence in zip(edges, sentences, strict=False)
                    for entity in sentence.entities
                ],
                events=build_events(sentences, spans, edus, mentions, children),
                summary=summary,
                oracle_groups=[],
                oracle_sentences=[],
                event_oracle_sentences=[],
                source=article.source or None,
                date=iso_date(article.date),
                metadata=article.metadata,
                tags=[tag for sentence in sentences for tag in sentence.tags],
                deps=[dep for sentence in sentences for dep in sentence.deps],
                heads=[at + h for at, s in zip(edges, sentences, strict=False) for h in s.heads],
            )

    def mentions(self, sentences: Sequence[Sentence], taggings: Sequence[Tagging]) -> list[Mention]:
        """The predicates, in text order and with their frames, that the settings keep."""
        kept = self.settings.event_frames
        mentions = []
        for number, (sentence, tagging) in enumerate(zip(sentences, taggings, strict=True)):
            found = []
            for token, vector, arguments in tagging.predicates:
                frame = self.frames.frame_of(sentence, token, vector)
                if kept is None or frame in kept:
                    logits = tagging.logits[token, :3]
                    found.append(Mention(number, token, vector, logits, arguments, frame))
            mentions += self._with_archive_arguments(sentence, found)
        return mentions

    def _with_archive_arguments(self, sentence: Sentence, mentions: list[Mention]) -> list[Mention]:
        if self._archive is None:
            return mentions
        verbs = [mention.token for mention in mentions if is_verb(sentence, mention.token)]
        found = dict(zip(verbs, self._archive.arguments(sentence.words, verbs), strict=True))
        return [
            m._replace(arguments=[a for a in found[m.token] if a.role in EVENT_ROLES])
            if m.token in found
            else m
            for m in mentions
        ]


@functools.lru_cache(maxsize=2)
def shared_annotator(settings: AnnotationSettings) -> Annotator:
    """One annotator a process: some runners set a step up again for every bundle."""
    return Annotator(settings)


def _between(edges: Sequence[int]) -> list[Span]:
    return [Span(start, end) for start, end in itertools.pairwise(edges)]
