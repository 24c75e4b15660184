"""Removes what is not the article, and repairs how it was stored."""

from dataclasses import replace

from transforms.articles import Article, Reject, vet
from transforms.cleaning import nyt, web
from transforms.cleaning.characters import close_up_stops, detokenise, looks_tokenised, paragraphs


def clean_article(article: Article) -> Article | Reject:
    """The article with paragraphs joined by blank lines, or a reject if no words are left.

    A summary keeps its wording, so that ROUGE scores stay comparable with published ones.
    """
    tokenised = looks_tokenised(article.text)

    def repair(text: str) -> list[str]:
        return [
            detokenise(close_up_stops(part)) if tokenised else part for part in paragraphs(text)
        ]

    prose = isinstance(article.summary, str)
    parts = [article.summary] if isinstance(article.summary, str) else article.summary
    summary = [" ".join(repair(part)) for part in parts]
    if article.corpus == "nyt":
        body, summary = nyt.clean_body(repair(article.text)), nyt.clean_abstract(summary)
    else:
        body = web.clean_body(repair(article.text))
    summary = [close_up_stops(part) for part in summary if part]
    return vet(
        replace(
            article,
            text="\n\n".join(map(close_up_stops, body)),
            summary=summary[0] if prose and summary else summary,
            title=" ".join(paragraphs(article.title or "")) or None,
        )
    )
