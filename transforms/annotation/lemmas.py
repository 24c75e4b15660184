"""A word's lemma from its Penn Treebank tag, by spaCy's rules and English tables."""

import functools
import gzip
import json
import re
from importlib import resources
from typing import Any, NamedTuple

_INFLECTED = {"NNS": "noun", "JJR": "adj", "JJS": "adj", "RBR": "adv", "RBS": "adv"}
_INFLECTED |= dict.fromkeys(("VBD", "VBG", "VBN", "VBZ"), "verb")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")

# Words that no rule reaches, under the start of their tag.
_IRREGULAR = {
    (tag, word): base
    for tag, pairs in {
        "PR": "i:I me:I him:he us:we them:they 's:us 'em:they em:they",
        "MD": "'d:would 'll:will ll:will ca:can sha:shall wo:will",
        "RB": "n't:not nt:not",
        "TO": "na:to ta:to",
        "VB": "am:be are:be is:be 'm:be 're:be 's:be m:be s:be ai:be 've:have ve:have "
        "'d:have gon:go goin':go doin':do does:do",
    }.items()
    for word, base in (pair.split(":") for pair in pairs.split())
}
# Of two words that differ by a final "e", the rules take the longer. For these it is the rarer.
_WITHOUT_E = re.compile(r"(?:s|sw|d)inging|\w+(?:ss|sh|ch)es")
_DROPPED_E = re.compile(
    r"(?:[cuv]|[^z]z|[^s]s|[^gn]g|[^aeiouwlr]l|[^aeo]at|[^aeiou](?:[aiou][bdk]|[aiu][mr]|in|ut))$"
)
_DOUBLED = re.compile(r"[^aeiou][aeiou]([bdgkmnprtv])\1$")
_PREFIXES = ("re", "counter", "co", "pre", "under", "un", "de", "mis", "dis", "over", "out")
_PREFIX = re.compile("|".join(_PREFIXES))
# The hyphen tells these from other words.
_HYPHENATED = re.compile(r"re-(?:sign|cover|form|create|creation|sent|lease|press|sort|count)")


class _Table(NamedTuple):
    known: frozenset[str]
    exceptions: dict[str, list[str]]
    rules: list[list[str]]


@functools.lru_cache(maxsize=200_000)
def lemma(word: str, tag: str) -> str:
    """In lower case, but for names and "I". *Re-opened* and *reopened* have one lemma."""
    if tag.startswith("NNP"):
        return word
    word = word.lower().translate(_QUOTES)
    if irregular := _IRREGULAR.get((tag[:2], word)):
        return irregular
    if (word, tag) == ("her", "PRP"):
        return "she"
    prefix, _, rest = word.rpartition("-")
    if not (prefix and rest.isalpha()):
        return _uninflect(word, tag)
    joined = f"{prefix}-{_uninflect(rest, tag)}"
    closes_up = prefix == "e" or (len(rest) > 2 and prefix in _PREFIXES)
    return joined.replace("-", "") if closes_up and not _HYPHENATED.fullmatch(joined) else joined


def is_english(word: str) -> bool:
    """Whether the tables know a lower-case word, or a base of it."""
    return any(_uninflect(word, tag) in _tables()[part].known for tag, part in _INFLECTED.items())


def _uninflect(word: str, tag: str) -> str:
    if tag not in _INFLECTED:
        return word
    part = _INFLECTED[tag]
    known, exceptions, rules = _tables()[part]
    forms = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
    listed = [form for form in forms if form in known]
    unusual = [form for form in exceptions.get(word, ()) if form not in listed]
    regular = listed and (part == "noun" or listed[0].endswith("ll"))  # Not "taxis" or "instal".
    if unusual and not regular:
        return unusual[-1]
    if listed:
        return listed[-1] if _WITHOUT_E.fullmatch(word) else listed[0]
    if word in known and part != "noun":
        return word
    if part == "verb" and (prefix := _PREFIX.match(word)) and word[prefix.end() :] in exceptions:
        return prefix[0] + _uninflect(word[prefix.end() :], tag)
    return _by_spelling(word, part) or next(filter(None, forms), word)


def _by_spelling(word: str, part: str) -> str | None:
    """The base of a word that the tables lack."""
    if part not in ("noun", "verb"):
        return None
    if re.search(r"(?:ss|sh|ch|x|zz)es$", word[-5:]):
        return word[:-2]
    if part == "noun":
        return word if word.endswith("ss") else None
    if len(word) > 4 and word.endswith(("ied", "ies")):
        return word[:-3] + "y"
    stem = word.removesuffix("ing") if word.endswith("ing") else word.removesuffix("ed")
    if stem == word or len(stem) < 2:
        return None
    if _DOUBLED.search(stem[-4:]):
        return stem[:-1]
    return stem + "e" if _DROPPED_E.search(stem[-4:]) else stem


@functools.cache
def _tables() -> dict[str, _Table]:
    known, exceptions, rules = map(_read, ("index", "exc", "rules"))
    return {
        part: _Table(frozenset(known[part]), exceptions[part], rules[part])
        for part in set(_INFLECTED.values())
    }


def _read(table: str) -> Any:
    file = resources.files("spacy_lookups_data") / "data" / f"en_lemma_{table}.json.gz"
    return json.loads(gzip.decompress(file.read_bytes()))
