"""Which frames a word can evoke, and how often each did: in FrameNet, and in labelled news."""

import gzip
import json
import re
from typing import NamedTuple

from transforms.annotation.tagger import settings as files
from transforms.support import storage

NO_FRAME = "NONE"  # The answer for an event that no frame fits.


class Sense(NamedTuple):
    """A frame of a unit, with its counts in FrameNet's texts, in its examples and in news."""

    frame: str
    in_text: int
    in_examples: int
    in_news: float = 0
    listed: bool = True  # By FrameNet.


Lexicon = dict[str, list[Sense]]


def unit_name(lemma: str, pos: str) -> str:
    """A lexicon key such as `give up.v`: lower case, without FrameNet's bracketed notes."""
    form = re.sub(r"\(.*?\)|\[.*?\]", " ", lemma).replace("_", " ")
    return f"{' '.join(form.lower().split())}.{pos}"


def load_lexicon(folder: str) -> Lexicon:
    """A tagger's lexical units."""
    content = gzip.decompress(storage.read_bytes(f"{folder}/{files.LEXICON}"))
    return {unit: [Sense(*sense) for sense in own] for unit, own in json.loads(content).items()}


def frame_names(lexicon: Lexicon) -> list[str]:
    """The frames that some unit evokes, in the order of a network's frame table."""
    return sorted({sense.frame for senses in lexicon.values() for sense in senses})
