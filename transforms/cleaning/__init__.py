"""Removes what is not the article, and repairs how it was stored."""

from dataclasses import replace

from transforms.articles import Article, Reject, vet
from transforms.cleaning import nyt, web
from transforms.cleaning.characters import close_up_stops, detokenise, looks_tokenised, paragraphs


def clean_article(article: Article) -> Article | Reject:
    """The article with paragraphs joined by blank lines, or a reject if no words are left."""
    tokenised = looks_tokenised(article.text)
    parts = _repair(article.text, tokenised)
    body = (
        nyt.clean_body(parts) if article.corpus == "nyt" else web.clean_body(parts, article.corpus)
    )
    return vet(
        replace(
            article,
            text="\n\n".join(map(close_up_stops, body)),
            summary=clean_summary(article.summary, article.corpus, tokenised),
            title=" ".join(paragraphs(article.title or "")) or None,
        )
    )


def clean_summary(summary: list[str] | str, corpus: str, tokenised: bool) -> list[str] | str:
    """A summary keeps its wording, so that ROUGE scores stay comparable with published ones."""
    given = [summary] if isinstance(summary, str) else summary
    parts = [" ".join(_repair(part, tokenised)) for part in given]
    parts = nyt.clean_abstract(parts) if corpus == "nyt" else parts
    parts = [close_up_stops(part) for part in parts if part]
    parts[:1] = [part.removeprefix("\u2013 ") for part in parts[:1]]  # As Multi-News begins each.
    return parts[0] if isinstance(summary, str) and parts else parts


def _repair(text: str, tokenised: bool) -> list[str]:
    return [detokenise(close_up_stops(part)) if tokenised else part for part in paragraphs(text)]
