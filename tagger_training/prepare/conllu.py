"""Reads the CoNLL-U files of Universal Dependencies."""

import re
from pathlib import Path
from typing import NamedTuple

from tagger_training.prepare.files import reading


class Word(NamedTuple):
    """A syntactic word. `misc` holds the last column's attributes."""

    form: str
    xpos: str
    space_after: bool
    misc: dict[str, str]


class ConlluSentence(NamedTuple):
    """`comments` maps each `# key = value`; a bare `# key` has the empty value."""

    comments: dict[str, str]
    words: list[Word]


def read_conllu(path: Path) -> list[ConlluSentence]:
    """The sentences of a file, without empty nodes or the lines of multi-word tokens."""
    with reading(path):
        blocks = re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip())
        return [_sentence(block) for block in blocks]


def _sentence(block: str) -> ConlluSentence:
    comments, words = {}, []
    token_end, token_space = 0, True  # Of the latest multi-word token, such as "don't".
    for line in block.split("\n"):
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            comments[key.strip()] = value.strip()
            continue
        columns = line.split("\t")
        if len(columns) != 10:
            raise ValueError(f"expected 10 columns in {line[:60]!r}")
        number, form, _, _, xpos, *_, attributes = columns
        misc = dict(item.partition("=")[::2] for item in attributes.split("|"))
        space = misc.get("SpaceAfter") != "No"
        if "-" in number:
            token_end, token_space = int(number.split("-")[1]), space
        elif "." not in number:
            if int(number) <= token_end:
                space = int(number) == token_end and token_space
            words.append(Word(form, xpos, space, misc))
    if not words:
        raise ValueError("a sentence has no words")
    return ConlluSentence(comments, words)
