"""FrameNet's lexical units: which frames a word can evoke, and how often each did."""

import re
from typing import NamedTuple

import numpy as np

from transforms.annotation.tagger.roles import Floats


class Sense(NamedTuple):
    """A frame of a lexical unit, with its counts in running text and in the lexicon's examples."""

    frame: str
    in_text: int
    in_examples: int


Lexicon = dict[str, list[Sense]]


def unit_name(lemma: str, pos: str) -> str:
    """A lexicon key such as `give up.v`: lower case, without FrameNet's bracketed notes."""
    form = re.sub(r"\(.*?\)|\[.*?\]", " ", lemma).replace("_", " ")
    return f"{' '.join(form.lower().split())}.{pos}"


def log_prior(senses: list[Sense]) -> Floats:
    """Log frequencies in running text, smoothed towards senses that have many examples."""
    examples = np.sqrt([sense.in_examples + 3 for sense in senses])
    counts = np.array([sense.in_text for sense in senses]) + examples / examples.sum()
    return np.log(counts / counts.sum()).astype(np.float32)
