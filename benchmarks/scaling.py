"""Shows how time and memory grow from a small corpus to one ten times its size."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.harness import annotate_command, measure, sample_stories, write_stories
from schemas import Dataset, validate_dataset


def main() -> None:
    """Times are processor seconds, so other work on the machine matters little."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, help=".tgz files of real stories")
    parser.add_argument("--stories", type=int, default=500)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the shards here")
    flags = parser.parse_args()
    stories = list(sample_stories(flags.archives, 10 * flags.stories).items())
    results = []
    with tempfile.TemporaryDirectory() as work:
        for count in (flags.stories, 10 * flags.stories):
            source = write_stories(stories[:count], Path(work, f"stories-{count}"))
            output = Path(flags.keep or work, f"shards-{count}")
            usage = measure(annotate_command(source, output, flags.workers))
            dataset = Dataset(output)
            assert dataset.manifest is not None
            rate = dataset.manifest.words / usage.cpu_seconds
            results.append((rate, usage.peak_megabytes))
            faults = len(list(validate_dataset(dataset)))
            print(
                f"{count} stories: {usage.cpu_seconds:.0f} processor seconds with start-up, "
                f"{rate:.0f} words/s a core, largest process {usage.peak_megabytes:.0f} MB, "
                f"rejects {dataset.manifest.rejects}, {faults} faults",
                flush=True,
            )
    (small_rate, small_peak), (large_rate, large_peak) = results
    print(f"Time a word x{small_rate / large_rate:.2f}, memory x{large_peak / small_peak:.2f}")


if __name__ == "__main__":
    main()
