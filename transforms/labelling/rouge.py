"""ROUGE's view of a text: the tokens of Google's `rouge-score`, with stemming."""

import functools
import re
from collections.abc import Callable

from transforms.support.lean_imports import hiding

_WORD = re.compile(r"[a-z0-9]+")
_MAX_STEMMED = 100  # Characters. The stemmer's time can grow with the square of a word's length.


@functools.cache
def load_stemmer() -> Callable[[str], str]:
    """NLTK's Porter stemmer, imported on first use because that takes a second."""
    with hiding("scipy", "sklearn"):
        from nltk.stem.porter import PorterStemmer

    stem: Callable[[str], str] = PorterStemmer().stem
    return stem


@functools.lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    return load_stemmer()(word) if 3 < len(word) <= _MAX_STEMMED else word


def rouge_tokens(text: str) -> list[str]:
    """Lower-case runs of ASCII letters and digits, stemmed if longer than three characters."""
    return list(map(_stem, _WORD.findall(text.lower())))
