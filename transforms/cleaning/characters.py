"""Repairs to characters and spacing, the same for every corpus."""

import re

import ftfy

from transforms.cleaning.lines import split_paragraphs
from transforms.cleaning.markup import without_markup

# Curly quotes stay: they tell an opening quote from a closing one.
_FTFY = ftfy.TextFixerConfig(uncurl_quotes=False, unescape_html=True, explain=False)
# ftfy is slow, so it is spared ASCII and common punctuation, with no "&" that begins an entity.
_SUSPECT = re.compile(
    r"[^\n -%'-~\u00a0\u00a3\u00bb\u2013\u2014\u2018\u2019\u201c\u201d\u2022\u2026](?<!&(?= ))"
)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_PTB = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_PTB_BRACKET = re.compile(r"-([LR][RSC]B)-", re.IGNORECASE)
_TOKENISED = re.compile(r" (?:, |'s |n't |'' )|-[LR]RB-")
_UNTOKENISED = re.compile(r"[a-z](?:, |'s )")
_DETOKENISE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"`` ?| ?''", '"'),
        (r"` (?=\w)([^`]{0,200}?) '(?![a-z])", r"'\1'"),
        (r"` ", "'"),
        (r" (?=(?:n't|'s|'re|'ve|'ll|'d|'m)\b|[,;:?!%)\]}]|\.(?![\w.]| \.))", ""),
        (r"(?<=[(\[{$]) ", ""),
        (r"(?<=s) '(?= )", "'"),
        (r"\\([/*])", r"\1"),
    )
]


def paragraphs(text: str) -> list[str]:
    """The paragraphs, each on one line, with double encoding, markup and PTB brackets undone."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u2029", "\n\n")
    parts = (
        _INVISIBLE.sub("", ftfy.fix_text(part, _FTFY)) if _SUSPECT.search(part) else part
        for part in split_paragraphs(without_markup(text))
    )
    lines = (" ".join(part.split()) for part in parts)
    return [_PTB_BRACKET.sub(lambda m: _PTB[m[1].upper()], line) for line in lines if line]


def looks_tokenised(text: str) -> bool:
    """Whether punctuation and clitics mostly stand apart from their words."""
    start = text[:2000]
    return len(_TOKENISED.findall(start)) > 2 * len(_UNTOKENISED.findall(start))


def looks_lower_cased(text: str) -> bool:
    """Whether a text of some length has lost its capitals."""
    return len(text) > 40 and _PTB_BRACKET.sub("", text[:2000]).islower()


def detokenise(paragraph: str) -> str:
    """Joins Penn Treebank tokens up again, as far as rules can."""
    for pattern, replacement in _DETOKENISE:
        paragraph = pattern.sub(replacement, paragraph)
    return paragraph


def close_up_stops(paragraph: str) -> str:
    """Tables of CNN/DailyMail end captions and highlights with " .". Ellipses are left alone."""
    if " ." not in paragraph:
        return paragraph
    return re.sub(
        r"(\S)((?: \.)+)(?= |$)",
        lambda m: m[0] if len(m[2]) > 2 else m[1] + ("" if m[1] in ".?!" else "."),
        paragraph,
    )
