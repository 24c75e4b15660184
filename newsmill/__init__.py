"""From raw articles to their summaries and salient events: `newsmill.analyse`.

Importing this loads nothing else, so that the `newsmill` command starts at once.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from newsmill.packages import own_packages

if TYPE_CHECKING:
    from newsmill.analysis import Analysis, RankedEvent
    from schemas import NewsmillError
    from transforms.api import Article, Reject

__all__ = ["Analysis", "NewsmillError", "RankedEvent", "analyse"]


def analyse(
    texts: "str | Iterable[str | Article]",
    *,
    words: int | None = None,
    sentences: int | None = None,
    device: str = "cpu",
    on_reject: "Callable[[Reject], object] | None" = None,
) -> "Iterator[Analysis]":
    """An analysis of each text in turn, made when it is asked for. A bare string is one text.

    A summary has at most `words` words or `sentences` sentences, or else chooses its own length.
    A text that cannot be analysed raises `NewsmillError`, or is passed over after a call of
    `on_reject`. The models load with the first text, once a process.
    """
    with own_packages():
        from newsmill.analyser import Analyser
        from transforms.api import Reject, as_articles, refuse

        analyser = Analyser(words, sentences, device)

    def analyses() -> "Iterator[Analysis]":
        for article in as_articles(texts):  # The caller's code runs with its own modules.
            with own_packages():
                result = analyser.analyse(article)
            if isinstance(result, Reject):
                (on_reject or refuse)(result)
            else:
                yield result

    return analyses()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'newsmill' has no attribute {name!r}")
    with own_packages():
        from newsmill import analysis
        from schemas import NewsmillError

    return NewsmillError if name == "NewsmillError" else getattr(analysis, name)
