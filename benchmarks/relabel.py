"""Times relabelling against annotating, on the same stories, with one worker each.

Times are the processor's. A command's start-up is its time on one tiny story, and is taken off.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import TINY, annotate_command, measure, sample_stories, write_stories


def _seconds(source: Path) -> tuple[float, float]:
    """To annotate a folder of stories, and then to relabel its shards."""
    shards = source.with_suffix(".shards")
    paths = ["--input", str(shards), "--output", f"{shards}.new", "--direct_num_workers=1"]
    annotating = measure(annotate_command(source, shards, 1)).cpu_seconds
    return annotating, measure([sys.executable, "-m", "pipelines.relabel", *paths]).cpu_seconds


def main() -> None:
    """Prints the ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, help=".tgz files of real stories")
    parser.add_argument("--stories", type=int, default=200)
    flags = parser.parse_args()
    stories = list(sample_stories(flags.archives, flags.stories).items())
    with tempfile.TemporaryDirectory() as work:
        start_ups = _seconds(write_stories([("tiny.story", TINY)], Path(work, "tiny")))
        totals = _seconds(write_stories(stories, Path(work, "many")))
    annotating, relabelling = (total - up for total, up in zip(totals, start_ups, strict=True))
    print(
        f"{len(stories)} stories: annotating {annotating:.1f} s (start-up {start_ups[0]:.1f} s), "
        f"relabelling {relabelling:.1f} s (start-up {start_ups[1]:.1f} s): "
        f"{annotating / relabelling:.0f} times as fast"
    )


if __name__ == "__main__":
    main()
