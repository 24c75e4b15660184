"""The EDU stage: a teacher learns the gold EDUs and labels other sentences for the EDU head."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from schemas.errors import NewsmillError
from tagger_training import gold
from tagger_training.base.edu_head import encode_lessons, train_edu_head
from tagger_training.base.edu_pool import has_natural_quotes, most_doubtful, read_pool
from tagger_training.base.edu_teacher import Teacher, train_teacher
from tagger_training.examples import EDU_START, edu_examples
from tagger_training.settings import TrainingSettings
from transforms.annotation.parsing import Parser
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.format1.tagger import Format1Tagger
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.settings import FORMAT_1_EDUS

logger = logging.getLogger(__name__)


def distil_edus(
    gold_folder: Path, folder: Path, parser: Parser, settings: TrainingSettings
) -> None:
    """Adds an EDU head to the tagger in `folder`. The teacher's labels are kept for a rerun."""
    pretrained, epochs, seed = settings.teacher, settings.teacher_epochs, settings.seed
    (folder / FORMAT_1_EDUS).unlink(missing_ok=True)  # Of a run that was stopped.
    tagger = Format1Tagger(str(folder))
    examples = list(edu_examples(gold.gold_records(gold_folder, "edu", "train"), parser))
    known, labels = [e.sentence for e in examples], [e.flags[:, EDU_START] for e in examples]
    pool = most_doubtful(read_pool(gold_folder, parser, seed), tagger)
    pool = list(filter(has_natural_quotes, pool))
    if not pool:
        raise NewsmillError(
            f"{gold_folder} has too few sentences for a teacher to label. Pass --teacher none."
        )
    inputs = [pretrained, epochs, seed, known, [own.tolist() for own in labels], pool]
    path = folder.with_name(f"teacher-{hashlib.sha256(ascii(inputs).encode()).hexdigest()[:12]}")
    if not path.exists():
        torch.manual_seed(seed)
        teacher = Teacher(pretrained).to(settings.device)
        train_teacher(teacher, known, labels, epochs, seed)
        logger.info("Teacher: labelling %d sentences", len(pool))
        _save(teacher.label(pool), path)
    logger.info("Training the EDU head")
    train_edu_head(encode_lessons(pool, _load(path, pool), tagger), folder, seed)


def _save(logits: Sequence[Floats], path: Path) -> None:
    safetensors.numpy.save_file({"logits": np.concatenate(logits)}, path.with_suffix(".tmp"))
    path.with_suffix(".tmp").replace(path)


def _load(path: Path, sentences: Sequence[Sentence]) -> list[Floats]:
    ends = np.cumsum(list(map(len, sentences)))
    return np.split(safetensors.numpy.load_file(path)["logits"], ends[:-1])
