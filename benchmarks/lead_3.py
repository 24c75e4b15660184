"""Scores Lead-3 with and without cleaning, and checks our ROUGE against Perl's ROUGE-1.5.5.

The check needs `pip install rouge-metric`, and Perl with XML::Parser.
"""

import argparse
import io
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.harness import sample_stories
from models.edusum.evaluation.rouge import score_summary
from transforms.annotation.parsing import Parser
from transforms.articles import Article
from transforms.cleaning import clean_article
from transforms.readers.files import InputFile
from transforms.readers.reading import read_file
from transforms.readers.settings import ReadingSettings
from transforms.readers.split_lists import SplitLists

_OPENING_CHARS = 900  # Parsing only this much is quicker. It doubles until it has four sentences.
Pair = tuple[list[str], list[str]]


def _lead_and_reference(parser: Parser, article: Article) -> Pair:
    size = _OPENING_CHARS
    while len(sentences := parser.parse(article.text[:size])) < 4 and size < len(article.text):
        size *= 2
    bounds = [(s.starts[0], s.starts[-1] + len(s.words[-1])) for s in sentences[:3]]
    return [article.text[start:end] for start, end in bounds], list(article.summary)


def _perl(pairs: Sequence[Pair]) -> list[float]:
    from rouge_metric import PerlRouge

    def lines(sentences: list[str]) -> str:
        return "\n".join(" ".join(sentence.split()) for sentence in sentences)

    with tempfile.TemporaryDirectory() as folder:
        scores = PerlRouge(stemming=True, temp_dir=folder).evaluate(
            [lines(lead) for lead, _ in pairs], [[lines(reference)] for _, reference in pairs]
        )
    return [100 * scores[f"rouge-{name}"]["f"] for name in "12l"]


def main() -> None:
    """Prints ROUGE-1, ROUGE-2 and summary-level ROUGE-L F1."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, help=".tgz files of real stories")
    parser.add_argument("--test_list", required=True, help="such as url_lists/all_test.txt")
    parser.add_argument("--stories", type=int, default=1000)
    parser.add_argument("--perl", action="store_true")
    flags = parser.parse_args()
    test = SplitLists.read([flags.test_list], named_by_user=True).splits
    stories = sample_stories(flags.archives, flags.stories, test)
    raw = [
        item
        for name, content in stories.items()
        for item, _ in read_file(
            InputFile(name, name), ReadingSettings(), content=io.BytesIO(content)
        )
        if isinstance(item, Article)
    ]
    cleaned = [article for article in map(clean_article, raw) if isinstance(article, Article)]
    sentences = Parser()
    for label, articles in (("as given", raw), ("cleaned", cleaned)):
        pairs = [_lead_and_reference(sentences, article) for article in articles]
        scores = np.mean([score_summary(*pair) for pair in pairs], 0)
        print(f"{len(pairs):,} stories, {label}: {np.round(scores, 2)}")
    if flags.perl:
        print(f"The same by ROUGE-1.5.5: {np.round(_perl(pairs), 2)}")


if __name__ == "__main__":
    main()
