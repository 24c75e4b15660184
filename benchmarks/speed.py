"""Times the job against AllenNLP's SRL and against a plain loop. Use an idle machine.

A command's start-up is its time on one tiny story, and is taken off its other times.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import (
    TINY,
    annotate_command,
    manifest_of,
    measure,
    sample_stories,
    share_a_core,
    write_stories,
)
from schemas import Dataset, Manifest

Stories = list[tuple[str, bytes]]


def _shares(manifest: Manifest) -> str:
    seconds = {stage: time for stage, time in manifest.seconds.items() if stage != "start_up"}
    total = sum(seconds.values())
    ranked = sorted(seconds.items(), key=lambda item: -item[1])
    return ", ".join(f"{stage} {time / total:.1%}" for stage, time in ranked)


def _plain(source: Path) -> list[str]:
    return [sys.executable, "-m", "benchmarks.plain_loop", str(source), f"{source}-plain"]


def against_allennlp(stories: Stories, python: str, tiny: Path, work: Path) -> None:
    """Both get the same cleaned text, and AllenNLP also gets our sentence boundaries.

    A machine's speed drifts, so our job runs again and again, beside AllenNLP, until that ends.
    """
    source, output = write_stories(stories, work / "few"), work / "few-shards"
    ours, empty = annotate_command(source, output, 1), annotate_command(tiny, work / "none", 1)
    measure(ours)
    sentences = [list(map(d.span_text, d.sentences)) for d in Dataset(output).documents()]
    (work / "sentences.json").write_text(json.dumps(sentences))
    script = Path(__file__).parent / "allennlp" / "time_predictor.py"
    command = [python, str(script), str(work / "sentences.json")]
    totals, start_ups = [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as rival:
        while rival.poll() is None:
            totals.append(measure(ours).seconds)
            start_ups.append(measure(empty).seconds)
        result = json.loads(rival.communicate()[0].splitlines()[-1])
    start_up = statistics.fmean(start_ups)
    rate = manifest_of(output).words / (statistics.fmean(totals) - start_up)
    theirs = result["words"] / result["seconds"]
    print(
        f"{len(stories)} stories: newsmill {rate:.0f} words/s over {len(totals)} runs (start-up "
        f"{start_up:.1f} s), AllenNLP {theirs:.1f} (start-up {result['startup_seconds']:.1f} s): "
        f"{rate / theirs:.1f} times as fast"
    )


def against_plain_loops(stories: Stories, tiny: Path, work: Path) -> None:
    """One worker against one process, then two against two."""
    source, output = write_stories(stories, work / "many"), work / "many-shards"
    start_ups = share_a_core(_plain(tiny), annotate_command(tiny, output, 1))
    totals = share_a_core(_plain(source), annotate_command(source, output, 1))
    plain, beam = (total - up for total, up in zip(totals, start_ups, strict=True))
    words = manifest_of(output).words
    print(
        f"{len(stories)} stories: plain loop {words / plain:.0f} words/s, one worker "
        f"{words / beam:.0f}: Beam costs {beam / plain - 1:+.1%}"
    )
    print(f"Stages: {_shares(manifest_of(output))}")

    by_size = sorted(stories, key=lambda story: len(story[1]))
    halves = [write_stories(by_size[half::2], work / f"half-{half}") for half in (0, 1)]
    pair = write_stories([("1.story", TINY), ("2.story", TINY)], work / "pair")
    (pair / "split_lists").mkdir()  # Two splits make two units, so that both workers load models.
    (pair / "split_lists" / "test.txt").write_text("2")
    plain = measure(*map(_plain, halves)).seconds - measure(_plain(tiny), _plain(tiny)).seconds
    two_start_up = measure(annotate_command(pair, output, 2)).seconds
    beam = measure(annotate_command(source, output, 2)).seconds - two_start_up
    print(
        f"Two processes {words / plain:.0f} words/s, two workers {words / beam:.0f} "
        f"(start-up {two_start_up:.1f} s): {plain / beam:.1%}"
    )


def long_articles(stories: Stories, work: Path) -> None:
    """Each article is ten stories in a row, under the first one's highlights."""
    joined = []
    for first in range(0, len(stories) - 9, 10):
        parts = [content.partition(b"@highlight") for _, content in stories[first : first + 10]]
        text = b"\n\n".join(part[0] for part in parts)
        joined.append((stories[first][0], text + b"".join(parts[0][1:])))
    measure(annotate_command(write_stories(joined, work / "long"), work / "long-shards", 1))
    print(f"Stages at ten times the length: {_shares(manifest_of(work / 'long-shards'))}")


def main() -> None:
    """Prints each comparison as it ends."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, help=".tgz files of real stories")
    parser.add_argument("--stories", type=int, default=200)
    parser.add_argument("--allennlp_python", help="the Python that allennlp/setup.sh installed")
    parser.add_argument("--allennlp_stories", type=int, default=40)
    flags = parser.parse_args()
    stories = list(sample_stories(flags.archives, flags.stories).items())
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        tiny = write_stories([("tiny.story", TINY)], work / "tiny")
        measure(annotate_command(tiny, work / "tiny-shards", 1))  # Fills the disk's cache.
        sample = [sys.executable, "-m", "pipelines.annotate", "--output", str(work / "sample")]
        print(f"The bundled sample: {measure(sample).seconds:.1f} s")
        against_plain_loops(stories, tiny, work)
        long_articles(stories[:40], work)
        if flags.allennlp_python:
            few = stories[: flags.allennlp_stories]
            against_allennlp(few, flags.allennlp_python, tiny, work)


if __name__ == "__main__":
    main()
