"""Keeps the story of a news site's page, a sentence at a time. What is in doubt stays."""

import itertools
import re

from transforms.cleaning import teasers
from transforms.cleaning.credits import is_sign_off, without_author_note
from transforms.cleaning.furniture import is_furniture
from transforms.cleaning.headers import without_header
from transforms.cleaning.lines import rewrap, unwrap

_CLOSING_LINES = 4

# Where a sentence surely begins. Missing one only keeps furniture: no rule matches across it.
_SENTENCE = re.compile(
    r"""[.?!](?<!\b[A-Z]\.)(?<!\b[DJSM][rst]\.)(?<!\b(?:vs|Lt)\.)
        (?<!\b(?:Mrs|Inc|Sen|Rep|Gov|Gen|Rev|Sgt|Col)\.)
        (?:\ ?["'\u2019\u201d)](?=\ ))*+\ (?!\d{5}\.|ET\b)
        (?=[A-Z\d\u00a9\u2022"'\u2018\u201c]|i[Rr]eport)
      |[.?!]["'\u2019\u201d]?(?=READ|VIDEO|iReport\S*:)
      |\.\ (?=CNN's|All\ [Rr]ights|E-mail|Read\ more)|\.(?<=reserved\.)(?=[A-Z])""",
    re.VERBOSE,
)
# These are furniture wherever they stand, since tables run them into their neighbours.
_ANYWHERE = {
    "Copy this link": re.compile(r"Share this with(?:\s+(?:[A-Z]\w+|\+))*?\s+Copy this link"),
    "for video": re.compile(
        r"(?:VIDEO )?Scroll (?:down )?for videos?(?: ?\.+|(?= [A-Z])|(?=\n)|$)"
    ),
    "CLICK HERE": re.compile(
        r"(?: --?| \u2013|,| ?\.\.\.) ?CLICK HERE (?:for|to) [^.\n]{0,80}(?=\.|\n|$)"
    ),
    "Match Zone": re.compile(
        r"(?: --?| \u2013|,| ?\.\.\.) ?(?i:for more|click here)\b[\w ,]{0,60} Match Zone\b"
    ),
    "eporting by": re.compile(r" \((?:Additional r|R)eporting by [A-Z][^()\n]{3,200}\)"),
    "to a friend": re.compile(r" E-mail to a friend(?=\n|$)"),
    "FOR VIDEO": re.compile(r"SCROLL DOWN FOR VIDEOS?(?: ?\.+)?"),
}
# Not the stop of a list's number, or of "No. 1".
_PLAIN_STOP = re.compile(r"(?<!\b\d)(?<!\b\d\d)(?<!\bNo)\.[\"'\u2019\u201d)]* $")
_PARTNER = re.compile(r"\([A-Z][\w .+]{1,30}\)")
_CAPTION = re.compile(r"[Pp]ictured|\((?:left|right|above)\)|,['\u2019] (?:he|she) said")
_ASKS_THE_READER = re.compile(r"(?=.*\b[Yy]our?\b|Want to ).{0,150}\?")
_OPEN_QUOTE = re.compile(
    r"""(?:^|[ (])(?:['\u2018]\w(?:(?![.?!,]['\u2019])[^\u2018]){0,400}+"""
    r"""|["\u201c][\w'(\[][^"\u201d]*+)$"""
)
# No speaker's words, though a quote was left open.
_UNSPOKEN = re.compile(r"VIDEO|READ|CLICK|CNN's [A-Z]|iReport|(?:Watch|Read) [^.?!]{9,150}\w$")


def clean_body(paragraphs: list[str], corpus: str) -> list[str]:
    """The paragraphs that are the story."""
    text = "\n\n".join(paragraphs)
    from_cnn = corpus == "cnn" or _is_from_cnn(text)
    text = without_header(text)
    for sign, pattern in _ANYWHERE.items():
        text = pattern.sub("", text) if sign in text else text
    parts = unwrap([" ".join(part.split()) for part in text.split("\n\n") if part.strip()])
    parts = [[teasers.without_arrowed(line) for line in part] for part in parts]
    if from_cnn and len(parts) == 1 and len(parts[0]) > 1:
        parts = [[piece for line in parts[0] for piece in _pieces(line)]]
    lines = [line for part in parts for line in part]
    links = teasers.Teasers(lines, from_cnn)
    closing = max(1, len(lines) - _CLOSING_LINES)
    kept = (_story_in(line, number, links, number >= closing) for number, line in enumerate(lines))
    joined = (rewrap(list(itertools.islice(kept, len(part)))) for part in parts)
    return without_author_note([part for part in joined if any(map(str.isalnum, part))])


def _is_from_cnn(text: str) -> bool:
    """By its dateline, or else by CNN's name in a story with its quotes and no captions."""
    if "(CNN" in text[:1000] or _PARTNER.match(text):
        return True
    return "CNN" in text and '," ' in text and not _CAPTION.search(text)


def _pieces(line: str) -> list[str]:
    """A table runs paragraphs into the heading or link below them. Sentences stand in for them.

    A question stays joined to both its neighbours, since it would pass for a line of its own.
    """
    starts = [found.end() for found in _SENTENCE.finditer(line)]
    stops = [bool(_PLAIN_STOP.search(line, max(0, start - 8), start)) for start in starts]
    edges = [0]
    for start, around in zip(starts, itertools.pairwise([*stops, True]), strict=True):
        if all(around) and not _is_quoted(line, start, since=edges[-1]):
            edges.append(start)
    return [line[start:end].strip() for start, end in itertools.pairwise([*edges, len(line)])]


def _story_in(line: str, number: int, links: teasers.Teasers, closing: bool) -> str:
    edges = [0, *(found.end() for found in _SENTENCE.finditer(line)), len(line)]
    kept: list[str] = []
    for start, end in itertools.pairwise(edges):
        sentence = line[start:end]
        near_end = len(line) - start <= teasers.MAX_CHARS
        teases = near_end and links.is_teaser(line[start:], number)
        unwanted = teases or is_furniture(sentence.strip())
        unwanted = unwanted or (closing and is_sign_off(sentence.strip()))
        if not unwanted or _is_quoted(line, start):
            kept.append(sentence)
        elif teases:
            break
        else:
            while kept and _ASKS_THE_READER.fullmatch(kept[-1].strip()[:160]):  # "Were you there?"
                kept.pop()
    return "".join(kept).strip()


def _is_quoted(line: str, start: int, since: int = 0) -> bool:
    before = line[max(since, start - 1000) : start]
    return bool(_OPEN_QUOTE.search(before)) and not _UNSPOKEN.match(line, start)
