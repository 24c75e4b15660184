"""The phrases that a sentence is whole and true without."""

from collections.abc import Iterator

from models.edusum.selection.prose import REPORTING, SUBJECTS, Sentence
from models.edusum.sentences import word_set

DASHES = frozenset(["--", "-", "\u2013", "\u2014"])
ASIDES = word_set("acl advcl amod appos npadvmod prep relcl")
QUALIFIERS = word_set(
    "according alleged allegedly assuming barring depending except if pending provided reportedly "
    "unless until whether"
)

_CIRCUMSTANCES = word_set(
    "after ahead although amid as because before despite during following when where while whilst"
)
_PLACES = word_set("across at in near outside")
_PLACING = word_set(
    "arrive base bear build centre concentrate find hold involve keep land leave live locate lock "
    "place put remain set sit situate spend stay work"
)
_TIMES = word_set("at earlier in last on this today tonight yesterday")
_LIMITERS = word_set("n't n\u2019t never no nobody none not nothing only")
_RANKS = word_set("fifth first fourth only second third")
_INCOMPLETE = word_set("be begin come end follow go happen occur start take unfold")
_ATTRIBUTION_WORDS = 5


def optional_phrases(sentence: Sentence) -> Iterator[range]:
    """Brackets, asides, circumstances and further predicates."""
    brackets = [token for token, word in enumerate(sentence.words) if word in "()"]
    found = [range(a, b + 1) for a, b in zip(brackets[::2], brackets[1::2], strict=False)]
    for token, phrase in enumerate(sentence.phrases if sentence.verb is not None else ()):
        reports = sentence.lemmas[token] in REPORTING and sentence.dependents(token, SUBJECTS)
        if reports or token in sentence.roots:
            continue
        if is_aside(sentence, token) or _is_circumstance(sentence, token):
            found.append(phrase)
        elif _is_further_predicate(sentence, token):
            found.append(range(phrase.start - 1, phrase.stop))
    for cut in found:
        qualifies = not QUALIFIERS.isdisjoint(sentence.words[cut.start : cut.stop])
        if not (qualifies or splits(sentence, cut)):
            yield cut


def is_aside(sentence: Sentence, token: int) -> bool:
    """A phrase between commas or dashes, such as an age or a clause with *who*."""
    phrase, head, label = sentence.phrases[token], sentence.heads[token], sentence.deps[token]
    before, after = sentence.word(phrase.start - 1), sentence.word(phrase.stop)
    if label not in ASIDES or head in phrase:
        return False
    if not phrase.start:
        return after == "," and label in ("advcl", "npadvmod", "prep") and head in sentence.roots
    if token < head and head not in sentence.roots:
        return False
    if label == "appos" and sentence.dependents(token, ("conj", "cc")):
        return False  # More often the rest of a list.
    if label == "appos" and sentence.entities[head] == "GPE" != sentence.entities[token]:
        return False
    last = _is_last(sentence, phrase)
    if before in DASHES and sentence.spaced[phrase.start - 1]:
        own = sentence.words[phrase.start : phrase.stop]
        return after == before or (last and before not in own)
    return before == "," and (last or (after == "," and sentence.word(phrase.stop + 1) != "to"))


def _is_circumstance(sentence: Sentence, token: int) -> bool:
    """When, where or why something happened, if the verb can do without."""
    phrase, verb = sentence.phrases[token], sentence.heads[token]
    label, first = sentence.deps[token], sentence.word(phrase.start)
    if label not in ("advcl", "npadvmod", "prep") or is_limited(sentence, verb):
        return False
    if not sentence.tags[verb].startswith("VB") or _is_ranked(sentence, token):
        return False
    dated = sentence.dates.issuperset(phrase[label == "prep" :]) and first in _TIMES
    if token < verb:
        return dated and not phrase.start
    complete = sentence.dependents(verb, ("dobj", "auxpass", "xcomp", "ccomp", "oprd")) or any(
        verb < other < token for other in sentence.dependents(verb, ("acomp", "prep", "prt"))
    )
    if not complete or sentence.lemmas[verb] in _INCOMPLETE:
        return False
    if sentence.dates.issuperset(phrase[label == "prep" :]):
        return dated and sentence.word(phrase.stop) != "to"  # Not "from 72% in 1960 to".
    ends = _is_last(sentence, phrase) or sentence.word(phrase.stop) in (",", "and", "but")
    if first in _CIRCUMSTANCES:
        return ends and (first != "as" or sentence.is_clause(token))  # Not "worked as a nurse".
    if first in _PLACES and sentence.lemmas[verb] not in _PLACING:
        places = (sentence.entities[t] in ("FAC", "GPE", "LOC", "ORG") for t in phrase)
        if any(places) and (ends or sentence.deps[phrase.stop] in ("mark", "prep", "npadvmod")):
            return True
    return ends and first in ("by", "in", "to", "using") and phrase.start in sentence.edu_starts


def _is_further_predicate(sentence: Sentence, token: int) -> bool:
    """A closing *and did something else*."""
    phrase, head = sentence.phrases[token], sentence.heads[token]
    return (
        sentence.deps[token] == "conj"
        and all(sentence.tags[verb].startswith("VB") for verb in (token, head))
        and sentence.word(phrase.start - 1) in ("and", "but")
        and phrase.start > head + 2
        and not sentence.dependents(token, ("cc",))
        and sentence.deps[head] != "conj"
        and _is_last(sentence, phrase)
        and "both" not in sentence.words
        and not is_limited(sentence, head)
    )


def _is_last(sentence: Sentence, phrase: range) -> bool:
    """Whether only a stop follows it, or the name of who said so."""
    rest = [token for token in range(phrase.stop, len(sentence.tokens)) if sentence.is_word(token)]
    root, after = sentence.verb or 0, sentence.word(phrase.stop)
    attributed = after == "," and sentence.lemmas[root] in REPORTING
    return (
        not rest
        or (after in DASHES and sentence.spaced[phrase.stop])
        or (attributed and root in rest and len(rest) <= _ATTRIBUTION_WORDS)
    )


def _is_ranked(sentence: Sentence, token: int) -> bool:
    """Whether it follows a superlative: *the worst flood in Ohio* is not *the worst flood*."""
    before = range(max(token - 6, 0), token)
    return any(sentence.tags[t] in ("JJS", "RBS") or sentence.words[t] in _RANKS for t in before)


def is_limited(sentence: Sentence, token: int) -> bool:
    """Whether it may lie under a negation or a modal, so that less would claim more."""
    modals = (sentence.words[t] for t in sentence.children[token] if sentence.tags[t] == "MD")
    doubtful = any(modal != "will" for modal in modals)
    return doubtful or not _LIMITERS.isdisjoint(sentence.words[: token + 2])


def splits(sentence: Sentence, phrase: range) -> bool:
    """Whether taking the phrase apart from the rest would break a quotation or a bracket."""
    words = sentence.words[phrase.start : phrase.stop]
    ends = (phrase.start - 1, phrase.start, phrase.stop - 1, phrase.stop)
    return words.count("(") != words.count(")") or not sentence.quoted.isdisjoint(ends)
