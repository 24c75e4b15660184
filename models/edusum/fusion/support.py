"""Whether a group of EDUs supports the sentence that fusion made of it."""

import re

from models.edusum.evaluation.rouge import stem
from models.edusum.sentences import word_set

_WORD = re.compile(r"\d+(?:[.,:]\d+)*|\w+")
_MIN_WORDS = 4
_FREE = word_set("a also an and are be been had has have is s that the was were which who")
# Leaving one of these out would claim more than the source does. `t` ends "didn't".
_BINDING = re.compile(
    r"no|not|t|cannot|never|none|nobody|nothing|neither|nor|without|if|unless|until|whether|may|"
    r"might|could|would|should|according|accus\w+|alleg\w+|apparently|believed?s?|claim\w*|"
    r"den(?:y|ie[sd])|fear\w*|reportedly|said|says?|suspect\w*|thought|told"
)


def supports(source: str, fused: str) -> bool:
    """True if the sentence keeps the source's negation, conditions and attribution, and its words
    that carry meaning are all the source's, in the source's order.
    """
    theirs, ours = (_WORD.findall(text.lower()) for text in (source, fused))
    remaining = iter(map(_same, theirs))
    return (
        len(ours) >= _MIN_WORDS
        and all(_same(word) in remaining for word in ours if word not in _FREE)
        and _binding(ours) == _binding(theirs)
    )


def _same(word: str) -> str:
    return {"said": "say", "says": "say", "t": "not"}.get(word) or stem(word)


def _binding(words: list[str]) -> list[str]:
    return [_same(word) for word in words if _BINDING.fullmatch(word)]
