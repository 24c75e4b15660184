"""What a document costs at ten times the usual size and at the limits, under caps.

    python -m benchmarks.limits [--stages clean greedy best_pair annotate] [--shapes news ...]

Each stage and shape runs in a process of its own, which is killed past 1 GB of memory or
`--seconds` of processor time. Growth is time per character at the limit over that at the smaller
size: 1 is linear. The status is 1 if a process is killed or fails.
"""

import argparse
import contextlib
import functools
import json
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import psutil

from schemas.records import Document, Span, SummarySentence
from transforms.annotation.tokens import shared_tokeniser
from transforms.articles import MAX_ARTICLE_CHARS, MAX_SUMMARY_CHARS, Article, Reject, vet
from transforms.cleaning import clean_article
from transforms.labelling.labels import label_document
from transforms.labelling.settings import ORACLES, LabelSettings

MAX_BYTES = 10**9
SIZES = (40_000, MAX_ARTICLE_CHARS)  # A usual story has 4,000 characters.
SAMPLE = Path(__file__).parents[1] / "pipelines" / "sample"
EDU_TOKENS = 8


def shuffled_news(size: int) -> str:
    """The bundled stories' paragraphs, drawn again and again."""
    stories = (path.read_text().partition("@highlight")[0] for path in SAMPLE.rglob("*.story"))
    paragraphs = sorted(part for story in stories for part in story.split("\n\n") if part)
    return "\n\n".join(random.Random(size).choices(paragraphs, k=size // 40))[:size]


def repeated(unit: str, size: int) -> str:
    """A word, and then one piece of text over and over."""
    return ("Go " + unit * size)[:size]


SHAPES: dict[str, Callable[[int], str]] = {"news": shuffled_news} | {
    name: functools.partial(repeated, unit)
    for name, unit in {
        "no_stops": "run ",
        "punctuation": ". , ; ",
        "no_spaces": "ran-",
        "short_sentences": "He ran. ",
        "short_lines": "Big fire hits old mill town\n\nIt fell.\n\n",
        "markup": "<p <!-- <script> ",
    }.items()
}


def prepare(stage: str, article: Article) -> Callable[[], object]:
    """The work to time, with what it needs loaded."""
    if stage == "clean":
        return lambda: clean_article(article)
    if stage == "annotate":
        from transforms.api import annotate_text

        annotate_text("Police arrested a guard.", "Guard arrested")
        return lambda: annotate_text(article.text, article.summary, clean=False)
    document = segmented(article)
    label_document(replace(document, summary=[SummarySentence("Running", [], [])]))
    return lambda: label_document(document, LabelSettings(oracle=stage))


def segmented(article: Article) -> Document:
    """A row with no events, cut by rule, so that the oracles can be timed with no tagger."""
    tokeniser = shared_tokeniser()
    tokens: list[str] = []
    starts: list[int] = []
    sentences, edus = [], []
    for run in tokeniser.runs(article.text):
        first, end = len(tokens), len(tokens) + len(run.words)
        sentences.append(Span(first, end))
        edus += [Span(at, min(at + EDU_TOKENS, end)) for at in range(first, end, EDU_TOKENS)]
        tokens += run.words
        starts += run.starts
    lines = (run.words for run in tokeniser.runs(str(article.summary)))
    return Document(
        doc_id=article.doc_id,
        corpus=article.corpus,
        split="train",
        title=None,
        text=article.text,
        tokens=tokens,
        lemmas=tokens,
        token_starts=starts,
        sentences=sentences,
        edus=edus,
        entities=[],
        events=[],
        summary=[SummarySentence(" ".join(words), words, words) for words in lines],
        oracle_groups=[],
        oracle_sentences=[],
        event_oracle_sentences=[],
    )


def time_sizes(stage: str, shape: str) -> list[float]:
    """Processor seconds at each size, with a summary in proportion, and then past the limit."""
    works = []
    for size in SIZES:
        summary = SHAPES[shape](size * MAX_SUMMARY_CHARS // MAX_ARTICLE_CHARS)
        works.append(prepare(stage, Article("a", SHAPES[shape](size), summary)))
    past = Article("a", "a" + SHAPES[shape](MAX_ARTICLE_CHARS))
    assert isinstance(vet(past), Reject)
    seconds = []
    for work in (*works, lambda: vet(past)):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    return seconds


def run_capped(stage: str, shape: str, seconds: int) -> tuple[list[float], int] | str:
    """A child's times and peak bytes, or why it has none."""
    command = [sys.executable, "-m", "benchmarks.limits", "--child", stage, shape]
    child = psutil.Popen(command, stdout=subprocess.PIPE)
    fault = "failed"
    while child.poll() is None:
        with contextlib.suppress(psutil.Error):
            slow = sum(child.cpu_times()[:2]) > seconds
            if slow or child.memory_info().rss > MAX_BYTES:
                fault = f"past {seconds} s" if slow else "past 1 GB"
                child.kill()
        time.sleep(0.05)
    output = child.communicate()[0]
    if child.returncode:
        return fault
    times, peak = json.loads(output)
    return (times, peak) if peak < MAX_BYTES else "past 1 GB"


def main() -> int:
    """Prints a Markdown table."""
    stages = ["clean", *ORACLES, "annotate"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stages", nargs="+", choices=stages, default=stages)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.child:
        times = time_sizes(*flags.child)
        unit = 1 if sys.platform == "darwin" else 1024
        print(json.dumps([times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit]))
        return 0
    print("| Stage | Shape | Tenfold, s | At the limit, s | Growth | Peak MB | Reject, s |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    status = 0
    for stage in flags.stages:
        for shape in flags.shapes:
            result = run_capped(stage, shape, flags.seconds)
            if isinstance(result, str):
                status, cells = 1, f"{result} | | | |"
            else:
                (small, large, reject), peak = result
                growth = large / SIZES[1] / (small / SIZES[0])
                cells = (
                    f"{small:.2f} | {large:.2f} | {growth:.1f} | {peak / 1e6:.0f} | {reject:.3f}"
                )
            print(f"| {stage} | {shape} | {cells} |", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
