"""Which words are event triggers."""

import functools
import math
from collections.abc import Collection

import numpy as np

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.settings import TaggerSettings

# Liu et al. (2018) leave out these light and reporting verbs.
_LIGHT = "appear be become do get give go have keep make put seem set take"
_REPORTING = "argue claim say suggest tell"
LIGHT_LEMMAS = frozenset(_LIGHT.split() + _REPORTING.split())


def is_verb(sentence: Sentence, token: int) -> bool:
    """Whether a token is a verb, and not an auxiliary."""
    return sentence.tags[token].startswith("VB") and sentence.deps[token] not in ("aux", "auxpass")


def is_candidate(sentence: Sentence, token: int, excluded_lemmas: Collection[str]) -> bool:
    """Whether a token is a verb or noun that may be a trigger."""
    return (
        (is_verb(sentence, token) or sentence.tags[token].startswith("NN"))
        and sentence.lemmas[token].lower() not in excluded_lemmas
        and any(map(str.isalpha, sentence.words[token]))
        and not _opens_compound(sentence, token)
    )


def _opens_compound(sentence: Sentence, token: int) -> bool:
    """As *game* does in *game-winner*, and *strike* in *strike-hit*."""
    end = sentence.starts[token] + len(sentence.words[token])
    if sentence.words[token + 1 : token + 2] != ["-"] or sentence.starts[token + 1] != end:
        return False
    return token + 2 < len(sentence) and sentence.tags[token + 2].startswith(("NN", "VB", "JJ"))


def find_triggers(
    sentence: Sentence,
    logits: Floats,
    tokens: range,
    settings: TaggerSettings,
    excluded_lemmas: Collection[str],
) -> list[int]:
    """The triggers among `tokens`, by the rules in `settings`."""
    passes = margins(logits, settings) > 0
    if not excluded_lemmas:  # The corpora's labellers mostly passed over light verbs.
        passes[:, 1] |= [lemma in LIGHT_LEMMAS for lemma in sentence.lemmas]
    return [
        token
        for token in np.flatnonzero(passes.any(axis=1)).tolist()
        if token in tokens
        and passes[token, int(is_verb(sentence, token))]
        and is_candidate(sentence, token, excluded_lemmas)
    ]


def margins(logits: Floats, settings: TaggerSettings) -> Floats:
    """[tokens, 2]: how far each token is above the rule for nouns, and the rule for verbs."""
    weights, thresholds = _rules(tuple(settings.noun_rule), tuple(settings.verb_rule))
    found: Floats = logits[..., :3] @ weights - thresholds
    return found


@functools.lru_cache(maxsize=4)
def _rules(*rules: tuple[float, ...]) -> tuple[Floats, Floats]:
    table = np.array(rules, dtype=np.float32)
    return table[:, :3].T, table[:, 3]


def trigger_confidence(logits: Floats, verb: bool, settings: TaggerSettings) -> float:
    """The probability that a trigger with these logits is an event."""
    slope, offset = settings.verb_odds if verb else settings.noun_odds
    return (1 + math.tanh((slope * margins(logits, settings)[int(verb)] + offset) / 2)) / 2


def particle_of(sentence: Sentence, token: int) -> int | None:
    """The particle of a phrasal verb, such as *down* in *shot the plane down*."""
    nearby = range(token + 1, min(token + 8, len(sentence)))
    return next(
        (i for i in nearby if sentence.heads[i] == token and sentence.deps[i] == "prt"), None
    )
