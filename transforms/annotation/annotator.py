"""Turns an article into a row: parse, tag and event features."""

import functools
import itertools
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import threadpoolctl

from schemas.records import Document, Entity, Span
from transforms.annotation.casing import parse_recased
from transforms.annotation.events import build_events
from transforms.annotation.networks import load_networks
from transforms.annotation.sentence import Sentence
from transforms.annotation.settings import AnnotationSettings
from transforms.annotation.summaries import parse_summary
from transforms.annotation.tagger.event_inputs import event_vectors
from transforms.annotation.tagger.mentions import Mention
from transforms.annotation.tagger.settings import TaggerSettings
from transforms.annotation.tagger.tagger import Tagging
from transforms.annotation.tagger.triggers import LIGHT_LEMMAS, is_verb, trigger_confidence
from transforms.annotation.tokens import Tokens, shared_tokeniser
from transforms.articles import Article, iso_date
from transforms.readers.splits import hash_split
from transforms.support.stopwatch import Stopwatch

_PART_TOKENS = 3000


class Annotator:
    """All the models, loaded. A document's row depends on that document alone."""

    def __init__(self, settings: AnnotationSettings) -> None:
        self.settings = settings
        self.parser, self.tagger, self.frames, self.linker = load_networks(
            settings.tagger_folder, settings.device, settings.parents
        )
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
        sentences, edu_starts, mentions = self.read(article.text, watch)
        with watch.time("parse"):
            summary = parse_summary(article.summary, (s.words for s in sentences), self.parser)
        with watch.time("subevents"):
            links = self.linker.link(sentences, mentions) if self.linker else None
        with watch.time("features"):
            edges = [0, *itertools.accumulate(map(len, sentences))]
            starts = [at + i for at, own in zip(edges, edu_starts, strict=False) for i in own]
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
                events=build_events(sentences, spans, edus, mentions, links),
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

    def read(
        self, text: str, watch: Stopwatch
    ) -> tuple[list[Sentence], list[list[int]], list[Mention]]:
        """The sentences, the tokens that begin an EDU in each, and the events."""
        excluded = () if self.settings.keep_light_verbs else LIGHT_LEMMAS
        sentences: list[Sentence] = []
        edu_starts, mentions = [], []
        with watch.time("tokens"):
            runs = shared_tokeniser().runs(text)
        for part in _in_parts(runs):
            with watch.time("parse"):
                parsed = parse_recased(self.parser.parse_tokens, part)
            with watch.time("tag"):
                taggings = self.tagger.tag(parsed, excluded)
            with watch.time("frames"):
                mentions += self.mentions(parsed, taggings, len(sentences))
            edu_starts += [tagging.edu_starts for tagging in taggings]
            sentences += [replace(sentence, vectors=None) for sentence in parsed]
        return sentences, edu_starts, mentions

    def mentions(
        self, sentences: Sequence[Sentence], taggings: Sequence[Tagging], first: int = 0
    ) -> list[Mention]:
        """The predicates, in text order and with their frames, that the settings keep."""
        pairs = list(zip(sentences, taggings, strict=True))
        frames = iter(self.frames.choose([(s, p) for s, t in pairs for p in t.predicates]))
        kept, mentions = self.settings.event_frames, []
        for number, (sentence, tagging) in enumerate(pairs, first):
            found = make_mentions(number, sentence, tagging, frames, self.tagger.settings)
            found = [mention for mention in found if kept is None or mention.frame in kept]
            mentions += self._with_archive_arguments(sentence, found)
        return mentions

    def _with_archive_arguments(self, sentence: Sentence, mentions: list[Mention]) -> list[Mention]:
        if self._archive is None:
            return mentions
        verbs = [mention.token for mention in mentions if is_verb(sentence, mention.token)]
        found = dict(zip(verbs, self._archive.arguments(sentence.words, verbs), strict=True))
        return [m._replace(arguments=found.get(m.token, m.arguments)) for m in mentions]


def make_mentions(
    number: int,
    sentence: Sentence,
    tagging: Tagging,
    frames: Iterator[tuple[str | None, float | None]],
    rules: TaggerSettings,
) -> list[Mention]:
    """A sentence's predicates as mentions, each with the next of `frames`."""
    tokens = [predicate.token for predicate in tagging.predicates]
    vectors = event_vectors(sentence, tokens) if rules.format > 1 and tokens else None
    mentions = []
    for index, (token, vector, arguments) in enumerate(tagging.predicates):
        (frame, sureness), logits = next(frames), tagging.logits[token, :3]
        mention = Mention(number, token, vector, logits, arguments, frame, None, sureness)
        if vectors is not None:
            confidence = trigger_confidence(logits, is_verb(sentence, token), rules)
            mention = mention._replace(vector=vectors[index], confidence=confidence)
        mentions.append(mention)
    return mentions


def _in_parts(runs: Sequence[Tokens]) -> Iterator[list[Tokens]]:
    """A long article's vectors would fill the memory, so it is read a part at a time."""
    ends = itertools.accumulate(len(run.words) for run in runs)
    parts = itertools.groupby(zip(runs, ends, strict=True), lambda pair: pair[1] // _PART_TOKENS)
    return ([run for run, _ in part] for _, part in parts)


@functools.lru_cache(maxsize=2)
def shared_annotator(settings: AnnotationSettings) -> Annotator:
    """One annotator a process: some runners set a step up again for every bundle."""
    return Annotator(settings)


def _between(edges: Sequence[int]) -> list[Span]:
    return [Span(start, end) for start, end in itertools.pairwise(edges)]
