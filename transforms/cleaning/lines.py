"""Which line breaks end a paragraph, and which only wrap a sentence."""

import itertools
import re

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_ENDS = re.compile(r"[.?!][\"'\u2019\u201d)]*$")
_LOWER_WORD = re.compile(r"[a-z][a-z'\u2019-]*+(?:[ ,;]|[.?!](?!\w)|$)")
_FIRST_WORD = re.compile(r"(?:The|An?|This|He|She|It|They|We|But|In)\b")
# No sentence, caption or heading ends with one of these.
_DANGLING = re.compile(
    r"(?:,|(?:^|[ '\"\u2018\u201c(])(?:[Tt]he|an?|and|or|of|to|from|by|at|with|its|their|our|my"
    r"|whose|than|told|including|Mrs?|Ms|Dr))$"
)
# Tables of CNN/DailyMail put " ." at the end of each line that had no stop. Not an ellipsis.
_ADDED_STOP = re.compile(r"(?<! \.) \.(?! \.)(?: |$)")


def split_paragraphs(text: str) -> list[str]:
    """Blank lines part paragraphs. In a text with none, so do line breaks that wrap nothing."""
    text = text.strip()
    blocks = _BLANK_LINE.split(text)
    lines = [line.strip() for line in text.split("\n")] if len(blocks) == 1 else []
    breaks = list(itertools.pairwise(lines))
    wrapping = sum(bool(_LOWER_WORD.match(after)) for _, after in breaks)
    ending = sum(bool(_ENDS.search(a[-6:]) or _FIRST_WORD.match(b)) for a, b in breaks)
    return lines if breaks and 10 * wrapping <= len(breaks) <= 2 * ending else blocks


def unwrap(paragraphs: list[str]) -> list[list[str]]:
    """Each paragraph as the lines that a table flattened into it, with cut sentences joined up.

    A paragraph that ended with an added stop has an empty last line.
    """
    return [_join_up(_ADDED_STOP.split(paragraph)) for paragraph in _join_up(paragraphs)]


def rewrap(lines: list[str]) -> str:
    """One paragraph, in which each line but the last ends with a stop."""
    stopped = [line if _ENDS.search(line[-6:]) else line + "." for line in lines[:-1] if line]
    return " ".join([*stopped, *lines[-1:]]).strip()


def _join_up(lines: list[str]) -> list[str]:
    groups = [[line] for line in lines[:1]]
    for before, line in itertools.pairwise(lines):
        end = before[-12:]
        if line and not _ENDS.search(end) and (_LOWER_WORD.match(line) or _DANGLING.search(end)):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [" ".join(group) for group in groups]
