"""What each sentence offers a summary: its clauses, with and without their optional phrases.

An offer only leaves words out. It keeps negation, conditions and attribution, and never cuts
into a quotation.
"""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from models.edusum.selection.cuts import (
    ASIDES,
    DASHES,
    QUALIFIERS,
    is_aside,
    is_limited,
    optional_phrases,
    splits,
)
from models.edusum.selection.prose import REPORTING, SUBJECTS, Sentence
from models.edusum.sentences import word_set

_MIN_WORDS = 5
_MAX_SHARED = 0.4  # Two sentences say the same if they share this much of the shorter's content.

_SEPARATORS = DASHES | {",", ";", ":"}
_CONNECTIVES = word_set("and but however meanwhile moreover nevertheless so though yet")
_FACTIVE = word_set("confirm discover emerge find reveal show")  # Their reports are given as facts.
_PRONOUNS = word_set("he her him his it its she their them they")
_POINTERS = word_set("both neither such that these this those")


@dataclass(frozen=True)
class Offer:
    """Some of a sentence's tokens, which read as a sentence. Few offers are ever written out."""

    sentence: Sentence
    kept: frozenset[int]  # Numbered within the sentence.
    verb: int | None  # `None` if it is offered as it stands, for want of prose.

    @functools.cached_property
    def tokens(self) -> list[int]:
        """In order, without the commas and dashes that only a cut phrase needed."""
        return _punctuated(self.sentence, self.kept)

    @functools.cached_property
    def leans(self) -> bool:
        """Whether it rests on a pronoun, which an earlier sentence must explain."""
        return self.verb is not None and _leans(self.sentence, self.verb, self.tokens)

    @functools.cached_property
    def opens(self) -> bool:
        """Whether it can begin a summary, which *The app was built* cannot."""
        if self.leans:
            return False
        sentence, first = self.sentence, self.tokens[0]
        if not sentence.start or sentence.words[first] != "the":
            return True
        noun = sentence.heads[first]
        named = any(sentence.tags[t].startswith("NNP") for t in sentence.phrases[noun])
        described = any(t > noun and t in self.kept for t in sentence.children[noun])
        return named or described or sentence.deps[noun] not in SUBJECTS

    @functools.cached_property
    def content(self) -> frozenset[str]:
        """Its lemmas, less the function words."""
        return self.sentence.content(self.kept)

    def words(self) -> int:
        """The most words that its text has, as white space parts them."""
        pairs = itertools.pairwise(self.tokens)
        return 1 + sum(self.sentence.spaced[b] or b > a + 1 for a, b in pairs)

    def text(self) -> str:
        """With the article's own spacing, a capital and a stop."""
        sentence, text = self.sentence, ""
        for before, token in itertools.pairwise([-1, *self.tokens]):
            spaced = sentence.spaced[token] or (token > before + 1 and sentence.is_word(token))
            text += " " * spaced + sentence.tokens[token]
        text = re.sub(r"[\s,;:\u2013\u2014-]+([\"'\u201d\u2019]*)\.?$", r"\1.", text.strip())
        text = re.sub(r"(?<=\w\.)\.$", "", text)  # An abbreviation has its own.
        text = re.sub(r"^(\W*)([a-z])(?![A-Z])", lambda found: found[1] + found[2].upper(), text)
        return text if re.search(r"[.!?][\"'\u201d\u2019)]*$", text) else f"{text}."


def offers(sentences: Sequence[Sentence], max_cuts: int) -> list[Offer]:
    """The offers of the sentences that are prose, or if none is, all the sentences as they are.
    Each of a clause's `max_cuts` longest optional phrases doubles its offers.
    """
    found = [offer for s in sentences if s.is_prose() for offer in _offers(s, max_cuts)]
    if any(offer.opens for offer in found):
        return found
    whole = (
        Offer(s, frozenset(range(len(s.tokens))).difference(s.unpaired), None) for s in sentences
    )
    return [offer for offer in whole if offer.tokens]


def reads_well(summary: Sequence[Offer]) -> bool:
    """Whether offers, in the article's order, explain their pronouns and say nothing twice."""
    if summary and not summary[0].opens:
        return False
    for before, offer in itertools.pairwise(summary):
        follows = before.sentence.start + len(before.sentence.tokens) == offer.sentence.start
        topic = offer.sentence.topic
        same = topic in before.content or (before.leans and before.sentence.topic == topic)
        if offer.leans and not (follows or same):
            return False
    return not any(_repeats(a.content, b.content) for a, b in itertools.combinations(summary, 2))


def _repeats(one: frozenset[str], other: frozenset[str]) -> bool:
    return len(one & other) >= max(
        _MAX_SHARED * min(len(one), len(other)), min(3, len(one | other))
    )


def _offers(sentence: Sentence, max_cuts: int) -> Iterator[Offer]:
    needless, cuts = sentence.pointers | _connectives(sentence), list(optional_phrases(sentence))
    words = set(filter(sentence.is_word, range(len(sentence.tokens))))
    for verb, clause in _clauses(sentence):
        versions = [clause - needless]
        inside = [cut for cut in cuts if verb not in cut and (clause - needless).issuperset(cut)]
        for cut in sorted(inside, key=len, reverse=True)[:max_cuts]:
            versions += [kept.difference(cut) for kept in versions]
        for kept in sorted(dict.fromkeys(versions), key=len, reverse=True):
            if len(kept & words) >= _MIN_WORDS:
                yield Offer(sentence, kept, verb)


def _clauses(sentence: Sentence) -> Iterator[tuple[int, frozenset[int]]]:
    """The whole sentence, and the clauses that it asserts, each with its verb."""
    main = sentence.verb
    yield main or 0, frozenset(range(len(sentence.tokens)))
    if main is None or not QUALIFIERS.isdisjoint(sentence.words):
        return
    for verb in sentence.dependents(main, ("advcl", "ccomp", "conj")):
        phrase = sentence.phrases[verb]
        # Words of report outside the clause may govern it, whatever the parse says.
        outside = sentence.lemmas[: phrase.start] + sentence.lemmas[phrase.stop :]
        if splits(sentence, phrase) or not REPORTING.isdisjoint(outside):
            continue
        if sentence.is_clause(verb) and _is_asserted(sentence, main, verb):
            opener = sentence.deps[phrase.start] == "mark" or sentence.word(phrase.start) == "when"
            yield verb, frozenset(phrase[opener:])
        elif _shares_subject(sentence, main, verb):
            subject = sentence.phrases[sentence.dependents(main, SUBJECTS)[0]]
            pause = [subject.stop] * (sentence.word(subject.stop) == ",")
            yield verb, frozenset([*subject, *pause, *phrase])
    yield from _relatives(sentence, main)


def _is_asserted(sentence: Sentence, main: int, verb: int) -> bool:
    """Whether a clause under the main verb is given as a fact."""
    phrase, label = sentence.phrases[verb], sentence.deps[verb]
    first, before = sentence.word(phrase.start), sentence.word(phrase.start - 1)
    if label == "conj":
        return before in ("and", "but", ";") and not sentence.dependents(main, ("ccomp",))
    if is_limited(sentence, main):
        return False
    if label == "advcl":
        tensed = {sentence.tags[t] for t in (verb, *sentence.dependents(verb, ("aux", "auxpass")))}
        named = not any(_is_pronoun(sentence, t) for t in sentence.dependents(verb, SUBJECTS))
        return first in ("after", "although", "as", "when", "while") and "VBD" in tensed and named
    if not phrase.start and sentence.word(phrase.stop) == ";":
        return True
    return sentence.lemmas[main] in _FACTIVE and not first.startswith(("wh", "how"))


def _shares_subject(sentence: Sentence, main: int, verb: int) -> bool:
    """Whether a second predicate has a tense of its own, and needs only the first's subject."""
    phrase, helpers = sentence.phrases[verb], ("aux", "auxpass")
    first = next(iter(sentence.dependents(verb, helpers)), verb)
    return (
        sentence.deps[verb] == "conj"
        and sentence.word(phrase.start - 1) in ("and", "but")
        and not sentence.dependents(verb, SUBJECTS)
        and sentence.tags[first] in ("VBD", "VBZ", "MD")
        and (first != verb or not sentence.dependents(main, helpers))
        and not sentence.dependents(main, ("ccomp", "expl"))
        and not is_limited(sentence, main)
        and not any(_is_pronoun(sentence, token) for token in phrase)
    )


def _relatives(sentence: Sentence, main: int) -> Iterator[tuple[int, frozenset[int]]]:
    """*Ann, who fell, left* also says that *Ann fell*."""
    for subject in sentence.dependents(main, SUBJECTS):
        name = sentence.phrases[subject]
        for verb in sentence.dependents(subject, ("relcl",)):
            phrase = sentence.phrases[verb]
            relative = sentence.word(phrase.start) in ("who", "which")
            opens = relative and sentence.dependents(verb, SUBJECTS) == [phrase.start]
            if opens and is_aside(sentence, verb) and not splits(sentence, phrase):
                pause = "," in sentence.words[name.start : phrase.start - 1]
                yield verb, frozenset([*range(name.start, phrase.start - 1 + pause), *phrase[1:]])


def _connectives(sentence: Sentence) -> set[int]:
    """Connectives, which point to a sentence that the summary may lack."""
    found = set()
    for token, word in enumerate(sentence.words):
        if word in _CONNECTIVES and token not in sentence.quoted:
            paused = sentence.word(token + 1) == ","
            opens = sentence.pointers.issuperset(range(token)) and (
                paused or sentence.deps[token] == "cc" or word == "however"
            )
            if opens or (paused and sentence.word(token - 1) == "," and word == "however"):
                found.add(token)
    return found


def _separator_owners(sentence: Sentence) -> dict[int, set[int]]:
    """For each comma, the heads of the phrases that need it."""
    owners: dict[int, set[int]] = {}
    for token, phrase in enumerate(sentence.phrases):
        label, head = sentence.deps[token], sentence.heads[token]
        if label not in ASIDES and label not in ("advmod", "cc", "ccomp", "conj", "parataxis"):
            continue
        opened = sentence.word(phrase.start - 1) in _SEPARATORS
        if opened and (label != "cc" or sentence.tags[head].startswith("VB")):
            owners.setdefault(phrase.start - 1, set()).add(token)
        if (opened or token < head) and label not in ("cc", "conj"):
            owners.setdefault(phrase.stop, set()).add(token)
    return owners


def _punctuated(sentence: Sentence, kept: frozenset[int]) -> list[int]:
    owners, tokens = _separator_owners(sentence), list[int]()
    for token in sorted(kept):
        if sentence.words[token] in _SEPARATORS:
            whole = token - 1 in kept and token + 1 in kept
            bracketed = sentence.word(token - 1) == ")" or sentence.word(token + 1) == "("
            if not (whole or bracketed or kept & owners.get(token, set())) or not tokens:
                continue
            if sentence.words[tokens[-1]] in _SEPARATORS and not whole:
                continue
        tokens.append(token)
    return tokens


def _leans(sentence: Sentence, top: int, tokens: Sequence[int]) -> bool:
    """Whether a pronoun comes before any noun that it could stand for, or is the subject."""
    subjects = sentence.dependents(top, SUBJECTS)
    for token in tokens:
        if token in sentence.quoted or _is_empty(sentence, token):
            continue
        word, tag = sentence.words[token], sentence.tags[token]
        if word in _PRONOUNS or (word in _POINTERS and tag == "DT"):
            return True
        if tag.startswith("NN") and all(
            s <= token or not _is_pronoun(sentence, s) for s in subjects
        ):
            return False
    return False


def _is_pronoun(sentence: Sentence, token: int) -> bool:
    return sentence.words[token] in _PRONOUNS and not _is_empty(sentence, token)


def _is_empty(sentence: Sentence, token: int) -> bool:
    """Whether it stands for nothing earlier, as in *this week* and *it is feared that*."""
    word, verb = sentence.words[token], sentence.heads[token]
    if word != "it" or not sentence.dependents(verb, ("ccomp",)):
        return word == "this" and token in sentence.dates
    reports = sentence.lemmas[verb] in REPORTING | _FACTIVE
    passive = sentence.deps[token] == "nsubjpass"
    return reports and (passive or sentence.lemmas[verb] in ("appear", "emerge", "seem"))
