"""Times the working tree against an earlier commit, side by side on the same stories.

Both run the whole job with one worker and every annotation, taking turns on one core, and are
charged their processor time. A job's start-up is its median time on one tiny story.
"""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import (
    TINY,
    annotate_command,
    manifest_of,
    sample_stories,
    share_a_core,
    write_stories,
)

_RELEASE = "152ccce"  # 0.2.0
_START_UPS = 3


def _check_out(commit: str, folder: Path) -> Path:
    root = Path(__file__).parents[1]
    tar = subprocess.run(["git", "archive", commit], cwd=root, check=True, stdout=subprocess.PIPE)
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, check=True, input=tar.stdout)
    return folder


def _race(trees: Sequence[Path], source: Path, outputs: Sequence[Path]) -> list[float]:
    return share_a_core(*(annotate_command(source, out, 1) for out in outputs), folders=trees)


def main() -> None:
    """Prints each side's figures, and their ratios."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, help=".tgz files of real stories")
    parser.add_argument("--stories", type=int, default=160)
    parser.add_argument("--commit", default=_RELEASE, help="default: release 0.2.0")
    flags = parser.parse_args()
    stories = list(sample_stories(flags.archives, flags.stories).items())
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        trees = [_check_out(flags.commit, work / "earlier"), Path(__file__).parents[1]]
        outputs = [work / "earlier-shards", work / "shards"]
        tiny = write_stories([("tiny.story", TINY)], work / "tiny")
        _race(trees, tiny, outputs)  # Compiles the code, and fills the disk's cache.
        runs = [_race(trees, tiny, outputs) for _ in range(_START_UPS)]
        start_ups = list(map(statistics.median, zip(*runs, strict=True)))
        totals = _race(trees, write_stories(stories, work / "stories"), outputs)
        rates = []
        for side, output, total, start_up in zip(
            (flags.commit, "Working tree"), outputs, totals, start_ups, strict=True
        ):
            words = manifest_of(output).words
            rates.append(words / (total - start_up))
            print(f"{side}: {words:,} words, {rates[-1]:.0f} words/s, start-up {start_up:.2f} s")
    print(
        f"{len(stories)} stories: {rates[1] / rates[0]:.2f} times as fast, "
        f"with {start_ups[1] / start_ups[0]:.2f} of the start-up"
    )


if __name__ == "__main__":
    main()
