"""The stages that turn a base tagger into one of format 2, in their order.

Each trains on the int8 graphs that the earlier ones wrote, as the pipeline will run them.
"""

import functools
import itertools
import random
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnx

from tagger_training import gold
from tagger_training.calibration import fit_links
from tagger_training.evaluation.news import judge_links, link_story
from tagger_training.examples import read_examples
from tagger_training.export import float_twin, quantise
from tagger_training.fast import (
    frame_head,
    frame_lessons,
    refit,
    subevent_head,
    syntax_head,
    syntax_teacher,
)
from tagger_training.fast.encoder_graph import encoder_graph
from tagger_training.fast.pruning import prune
from tagger_training.fast.recover import recover_bert, recover_weights
from tagger_training.framenet import read_lexicon
from tagger_training.run import Run
from tagger_training.settings import TrainingSettings
from tagger_training.tuning import tune
from transforms.annotation.annotator import Annotator
from transforms.annotation.parsing import Parser
from transforms.annotation.sentence import Sentence
from transforms.annotation.settings import AnnotationSettings
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.encoder import Encoder
from transforms.annotation.tagger.format1.tagger import Format1Tagger
from transforms.annotation.tagger.inputs import MAX_WINDOW_PIECES, WordPieces
from transforms.annotation.tagger.settings import TaggerSettings
from transforms.annotation.tagger.syntax import SyntaxParser
from transforms.annotation.tagger.tagger import Tagger

_PRUNING_SENTENCES, _TAUGHT_SENTENCES = 2000, 12_000
_LIKELY_LINK = 0.1  # Links are calibrated on the pairs above this raw probability.


class FastTraining:
    """Fills `RUN/weights`."""

    def __init__(
        self, gold_folder: Path, run: Run, base: Path, settings: TrainingSettings, teacher: Parser
    ) -> None:
        self.gold, self.run, self.base, self.teacher = gold_folder, run, base, teacher
        self.settings, self.seed, self.folder = settings, settings.seed, run.folder / "weights"

    def train(self, parents: bool) -> None:
        """Runs the stages that are not yet done."""
        self.folder.mkdir(exist_ok=True)
        stages = [self.encoder, self.syntax, self.heads, self.rules, self.frames]
        for stage in stages + [self.subevents] * parents:
            self.run.stage(stage.__name__, stage)

    @functools.cached_property
    def news(self) -> list[syntax_teacher.Passage]:
        return syntax_teacher.teach_news(self.gold, self.teacher)

    @functools.cached_property
    def passages(self) -> list[syntax_teacher.Passage]:
        return self.news + syntax_teacher.teach_corpora(self.gold, self.teacher)

    def encoder(self) -> None:
        """Prunes the base tagger's encoder."""
        shutil.copyfile(self.base / files.TOKENIZER, self.folder / files.TOKENIZER)
        vocabulary = WordPieces.load(str(self.folder))
        sentences = self._sample(self.passages, _PRUNING_SENTENCES)
        bert = recover_bert(recover_weights(self.base / files.ENCODER), self.settings.encoder)
        prune(
            bert,
            [vocabulary.row(vocabulary.pieces(s.words))[:MAX_WINDOW_PIECES] for s in sentences],
        )
        path = self.folder / files.ENCODER
        onnx.save(encoder_graph(bert), float_twin(path))
        quantise(path)

    def syntax(self) -> None:
        """Distils the teacher's tags, entities and parse."""
        runs = syntax_teacher.as_runs(self.passages, self.seed)
        rules = replace(TaggerSettings.load(str(self.base)), format=files.FORMAT)
        names = syntax_head.name_outputs(runs, rules)
        lessons = syntax_head.encode_runs(runs, names, Encoder(str(self.folder)), self.seed)
        syntax_head.train_syntax_head(lessons, names, self.folder, self.seed)
        names.save(self.folder)

    def heads(self) -> None:
        """Refits the trigger, argument and EDU heads."""
        lessons = self.head_lessons()
        roles = refit.name_roles(lessons)
        refit.refit_heads(lessons, roles, self.base, self.folder, self.seed)
        self._update(roles=roles)

    def head_lessons(self) -> list[refit.HeadLesson]:
        """The gold sentences, and news as the base tagger labels it."""
        parser = SyntaxParser(str(self.folder))
        lessons = [refit.gold_lesson(example) for _, example in read_examples(self.gold, parser)]
        taught = self._sample(self.news, _TAUGHT_SENTENCES)
        return lessons + refit.taught_lessons(taught, Format1Tagger(str(self.base)), parser)

    def rules(self) -> None:
        """Chooses their thresholds."""
        parser = SyntaxParser(str(self.folder))
        tagger = Tagger(str(self.folder), "cpu", parser.encoder.vocabulary)
        tune(self.gold, parser, tagger, self.settings.srl).save(self.folder)

    def frames(self) -> None:
        """Trains and calibrates the frame head."""
        parser, lexicon = SyntaxParser(str(self.folder)), read_lexicon(self.gold)
        news, dev = (
            frame_lessons.news_targets(
                gold.optional_records(self.gold, "event_frames", split), lexicon, parser
            )
            for split in ("train", "dev")
        )
        records = gold.gold_records(self.gold, "frames", "train")
        framenet = frame_lessons.framenet_targets(records, lexicon, parser, self.seed)
        temperature = frame_head.train_frame_head(
            news, framenet, dev, lexicon, self.folder, self.seed
        )
        self._update(frame_temperature=temperature)

    def subevents(self) -> None:
        """Trains and calibrates the subevent head."""
        annotator = Annotator(AnnotationSettings(str(self.folder), parents=False))
        records = gold.subevent_stories(self.gold, "train")
        stories = list(filter(None, (subevent_head.read_story(r, annotator) for r in records)))
        subevent_head.train_subevent_head(stories, self.folder, self.seed)
        self.calibrate_links()

    def calibrate_links(self) -> None:
        """Chooses the links' odds and threshold."""
        self._update(link_odds=(1, 0), link_threshold=_LIKELY_LINK)
        annotator = Annotator(AnnotationSettings(str(self.folder)))
        dev = [link_story(record, annotator) for record in gold.subevent_stories(self.gold, "dev")]
        odds, threshold = fit_links(judge_links(dev), sum(len(story.gold) for story in dev))
        self._update(link_odds=odds, link_threshold=threshold)

    def _sample(self, passages: list[syntax_teacher.Passage], count: int) -> list[Sentence]:
        sentences = list(itertools.chain.from_iterable(passages))
        return random.Random(self.seed).sample(sentences, min(count, len(sentences)))

    def _update(self, **changes: Any) -> None:
        replace(TaggerSettings.load(str(self.folder)), **changes).save(self.folder)
