"""A cheap test of whether a text is in English, which is all that the models know."""

import re

_WORD = re.compile(r"[^\W\d_]+")
# Function words that are rare in the other set's languages, which rules out "a" and "in".
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        "the of and to that is was for with on it he she said from by at as have has had were are "
        "this they his her their but not be been who after would you we which when about its",
    )
)
_FOREIGN = frozenset(
    re.findall(
        r"\w+",
        "der die das und ist nicht ein eine einen dem den mit von im auf wurde le la les des du un "
        "une et est dans pour el los las una que en por con il di che della het een uma os não",
    )
)


def looks_foreign(text: str) -> bool:
    """Whether the text's start has too few English function words. Ordinary English has 30%.

    A short text may lack them by chance, so it must also have another language's, or its script.
    """
    words = _WORD.findall(text[:2000].lower())
    english = sum(word in _ENGLISH for word in words)
    if 10 * english >= len(words):
        return False
    letters = "".join(words)
    is_latin = 2 * len(letters.encode("ascii", "ignore")) > len(letters)
    return len(words) >= 50 or sum(word in _FOREIGN for word in words) > english + 1 or not is_latin
