"""Where EDUs begin, given the tagger's score for each token."""

import itertools

import numpy as np

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.roles import Floats


def find_edu_starts(sentence: Sentence, logits: Floats, threshold: float) -> list[int]:
    """The tokens that score above the threshold, less two kinds of start that are never right.

    Punctuation is not an EDU, and nor is the speaker in *..., said Jo Marlin*, an order of words
    that is common in news and rare in the training data.
    """
    edges = [0, *(np.flatnonzero(logits[1:] > threshold) + 1).tolist(), len(sentence)]
    starts = [0]
    for start, end in itertools.pairwise(edges[1:]):
        previous = starts[-1]
        wordless = not (_has_words(sentence, previous, start) and _has_words(sentence, start, end))
        after_lone_verb = (
            previous > 0 and start - previous == 1 and _has_verb(sentence, previous, start)
        )
        if not wordless and not (after_lone_verb and not _has_verb(sentence, start, end)):
            starts.append(start)
    return starts


def _has_words(sentence: Sentence, start: int, end: int) -> bool:
    return any(character.isalnum() for word in sentence.words[start:end] for character in word)


def _has_verb(sentence: Sentence, start: int, end: int) -> bool:
    return any(tag.startswith(("VB", "MD")) for tag in sentence.tags[start:end])
