"""Headline case and capitals make every word look like a name, so parsers see them recased."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from transforms.annotation.abbreviations import TITLES
from transforms.annotation.lemmas import is_english
from transforms.annotation.sentence import Sentence
from transforms.annotation.tokens import Tokens

Parse = Callable[[Sequence[Tokens]], list[Sentence]]

# Title Case leaves these in lower case, and the lemma tables have few of them.
_SMALL = frozenset(
    "a an the and but or nor for of to in on at by as from with into onto over after amid per via "  # noqa: SIM905
    "up off out than is be it if".split()
)
_FUNCTION = _SMALL | frozenset(
    "he she we you they him her us them his its our my your their this that these those who whom "  # noqa: SIM905
    "whose which what when where because although unless until against during among without upon "
    "would could should shall itself himself herself themselves something anything everyone".split()
)


def in_capitals(words: Sequence[str]) -> bool:
    """Whether a sentence of three words or more has no lower case."""
    return "".join(words).isupper() and sum(map(str.isalpha, words)) > 2


def in_headline_case(words: Sequence[str]) -> bool:
    """Whether all but the small words begin with a capital."""
    return all(word in _SMALL for word in words if word.isalpha() and word.islower())


def parse_recased(
    parse: Parse,
    runs: Sequence[Tokens],
    article: Iterable[Sequence[str]] | None = None,
    needs_it: Callable[[Sequence[str]], bool] = in_capitals,
) -> list[Sentence]:
    """`parse(runs)`, with the runs that need it read in ordinary case. Words stay as written.

    A word takes the case that it mostly has in the article, which by default is `runs` itself.
    """
    chosen = [needs_it(run.words) for run in runs]
    if not any(chosen):
        return parse(runs)
    usual = _usual_forms((run.words for run in runs) if article is None else article)
    recased = [
        run._replace(words=_recase(run.words, usual)) if needed else run
        for run, needed in zip(runs, chosen, strict=True)
    ]
    written = itertools.chain.from_iterable(run.words for run in runs)
    return [
        dataclasses.replace(sentence, words=list(itertools.islice(written, len(sentence))))
        for sentence in parse(recased)
    ]


def _usual_forms(sentences: Iterable[Sequence[str]]) -> dict[str, str]:
    counts = Counter(
        word
        for words in sentences
        if not in_headline_case(words)
        for before, word in itertools.pairwise(words)
        if before[-1].isalnum() or before == "," or before in TITLES
    )
    return {word.lower(): word for word, _ in reversed(counts.most_common())}


def _recase(words: Sequence[str], usual: dict[str, str]) -> list[str]:
    shouted = "".join(words).isupper()
    recased = [
        usual.get(word.lower()) or _guess(word, before, shouted)
        for before, word in itertools.pairwise(["", *words])
    ]
    first = next((i for i, word in enumerate(recased) if word[0].isalnum()), 0)
    if recased[first].islower():
        recased[first] = recased[first].capitalize()
    return recased


def _guess(word: str, before: str, shouted: bool) -> str:
    lower = word.lower()
    if word == "I" or word.count(".") > 1 or not (shouted or word[1:] == lower[1:]):
        return word
    if before.title() in TITLES or before.lower() in ("mr", "mrs", "ms", "dr", "president"):
        return word.capitalize()
    common = lower in _FUNCTION or is_english(lower.rpartition("-")[2]) or not lower[-1].isalpha()
    clitic = "'" in word[:2] or lower in ("n\u2019t", "\u2019s")
    return lower if (common and word.title() not in TITLES) or clitic else word.capitalize()
