"""Words and their offsets, by spaCy's rules for English. No model is needed."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from transforms.annotation.abbreviations import LETTERED, NUMBERED, OTHERS, TITLES
from transforms.annotation.boundaries import BEGINS, CONTINUES, sentence_starts
from transforms.support.lean_imports import hiding

if TYPE_CHECKING:
    from spacy.tokenizer import Tokenizer

# spaCy keeps every word that it has seen, so its tokenizer is made afresh past this many.
_MAX_STRINGS = 200_000
# spaCy takes quadratic time on a run without white space, so a longer piece is one token.
_MAX_PIECE = 100

_CHUNK = re.compile(r"\S+")
_ADDRESS = re.compile(r"://|www\.|\w@\w|\.(?:com|org|net|gov|edu)\b", re.IGNORECASE)
# Where spaCy would leave two words joined. What the group captures is a token.
_JOINT = re.compile(
    r"""(-{2,}|[\u2014\u2015]+|(?<!\d)\u2013|\u2013(?!\d)|["\u201c\u201d]
        |(?<=[^\W\d])-(?![\w-])|(?<![\w.])-(?=[^\W\d]))
    |(?<=[^\W_][.?!])(?=['\u2018\u2019]?[A-Z][a-z])                 # Monday.Police
    |(?<=[a-z]{2}[.?!])(?=['\u2018\u2019]?[A-Z](?!\.))              # said.I
    |(?<=[.?!,:]['\u2018\u2019])(?=[A-Z])|(?<=[)\]%][.?!])(?=[A-Z])
    |(?<=[a-z][;?!])(?=[a-z])|(?<=\d,)(?=[^\W\d]{2})
    |(?<=[\w.,])(?=[(\[]\w{2})|(?<=\w{2}[)\]])(?=\w)""",
    re.VERBOSE,
)
_PREFIXES = "re|co|pre|un|de|mis|dis|sub|inter|over|under|out|cross|counter|non|anti|e"
_PREFIXED = re.compile(
    rf"(?:{_PREFIXES})-(?!(?:of|the|and|to)-)[a-z]"
    rf"|(?:{_PREFIXES.title()})-(?!(?i:of|the|and|to)-)[A-Za-z]"
    rf"|(?!UN-)(?:{_PREFIXES.upper()})-(?!(?:OF|THE|AND|TO)-)[A-Z]{{2}}"
)
_INITIALS = re.compile(r"(?:[A-Za-z]\.){2,}$")
_NUMBER_FOLLOWS = re.compile(r" ?\d")


class Tokens(NamedTuple):
    """Words with their offsets in a text and their marks from `boundaries`."""

    words: list[str]
    starts: list[int]
    marks: list[int]

    @classmethod
    def one_sentence(cls, words: list[str], starts: list[int]) -> "Tokens":
        """Tokens that the parser must keep together."""
        return cls(words, starts, [BEGINS] + [CONTINUES] * (len(words) - 1))


class Tokeniser:
    """Every character but white space is in one token. Time is in proportion to length."""

    def __init__(self) -> None:
        self._spacy = _spacy_tokenizer()
        self._split = functools.lru_cache(maxsize=100_000)(self._split_chunk)

    def tokenise(self, text: str) -> tuple[list[str], list[int]]:
        """The words of `text`, without white space, and their offsets."""
        words: list[str] = []
        starts: list[int] = []
        for chunk in _CHUNK.finditer(text):
            start = chunk.start()
            for word in self._split(chunk[0]):
                if word[-1] == ".":
                    if word == "." and _is_numbered(words, starts, text, start):
                        words[-1] += word
                        start += 1
                        continue
                    if len(word) == 2 and word != "v." and words and words[-1].lower() in LETTERED:
                        words.append(word[0])
                        starts.append(start)
                        word, start = ".", start + 1
                words.append(word)
                starts.append(start)
                start += len(word)
        return words, starts

    def runs(self, text: str) -> list[Tokens]:
        """The tokens between sure boundaries: one sentence, or more if a mark is `DOUBTFUL`."""
        words, starts = self.tokenise(text)
        marks = sentence_starts(text, words, starts)
        cuts = [index for index, mark in enumerate(marks) if mark == BEGINS] + [len(words)]
        return [Tokens(words[a:b], starts[a:b], marks[a:b]) for a, b in itertools.pairwise(cuts)]

    def _split_chunk(self, chunk: str) -> tuple[str, ...]:
        if chunk.isalpha() and chunk not in self._spacy.rules:
            return (chunk,)
        if len(self._spacy.vocab.strings) > _MAX_STRINGS:
            self._spacy = _spacy_tokenizer()
        parts = [chunk] if _ADDRESS.search(chunk) else _JOINT.split(chunk)
        words: list[str] = []
        for index, part in enumerate(parts):
            if part:
                whole = index % 2 or len(part) > _MAX_PIECE
                words += [part] if whole else [token.text for token in self._spacy(part)]
        return tuple(words)


@functools.cache
def shared_tokeniser() -> Tokeniser:
    """One a process, since it remembers how it split each word."""
    return Tokeniser()


def _is_numbered(words: list[str], starts: list[int], text: str, stop: int) -> bool:
    """Whether the stop is that of "No. 10"."""
    return (
        bool(words and _NUMBER_FOLLOWS.match(text, stop + 1))
        and words[-1] + "." in NUMBERED
        and starts[-1] + len(words[-1]) == stop
    )


def _spacy_tokenizer() -> "Tokenizer":
    with hiding("torch"):
        from spacy import util
        from spacy.lang.en import EnglishDefaults as English
        from spacy.symbols import ORTH
        from spacy.tokenizer import Tokenizer
        from spacy.vocab import Vocab

    find_infixes = util.compile_infix_regex(English.infixes or ()).finditer

    def infixes(word: str) -> Iterator[re.Match[str]]:
        kept = word.index("-") if _PREFIXED.match(word) else None
        return (found for found in find_infixes(word) if found.start() != kept)

    added = {*TITLES, *OTHERS, *map(str.upper, TITLES | {"Dr.", "St."}), *map(str.lower, TITLES)}
    added |= {"dr.", "st."}
    # The rest of spaCy's exceptions are emoticons, which take "8)" and "):" out of news.
    rules = {
        word: pieces
        for word, pieces in English.tokenizer_exceptions.items()
        if not re.search(r"[():]", word) and word not in ("id", "Id", "wed", "Wed")
    }
    rules |= {
        word.upper(): [{ORTH: piece[ORTH].upper()} for piece in pieces]
        for word, pieces in rules.items()
        if word.islower() and re.search(r"\w['\u2019]\w", word)
    }
    return Tokenizer(
        Vocab(),  # A bare one, which works out nothing about a new word.
        rules | {word: [{ORTH: word}] for word in added},
        util.compile_prefix_regex(English.prefixes or ()).search,
        util.compile_suffix_regex(English.suffixes or ()).search,
        infixes,
        token_match=_INITIALS.match,
        url_match=English.url_match,
    )
