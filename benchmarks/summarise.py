"""Times `newsmill summarise` on one story, start-up included, and on each further one.

Times are the processor's, on one core. The first story is the sample's of median length.
Run the command once beforehand, so that the encoder is downloaded.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import sample_stories, share_a_core, write_stories


def main() -> None:
    """Prints both times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, help=".tgz files of real stories")
    parser.add_argument("--stories", type=int, default=31)
    flags = parser.parse_args()
    if flags.stories < 2:
        parser.error("--stories must be at least 2")
    stories = sorted(sample_stories(flags.archives, flags.stories).items(), key=lambda s: len(s[1]))
    command = [sys.executable, "-m", "newsmill", "summarise"]
    with tempfile.TemporaryDirectory() as work:
        one = write_stories([stories[len(stories) // 2]], Path(work, "one"))
        many = write_stories(stories, Path(work, "many"))
        first, total = share_a_core([*command, str(one)], [*command, str(many)])
    words = sum(len(story.split()) for _, story in stories) / len(stories)
    print(
        f"{len(stories)} stories of {words:.0f} words on average: the first {first:.1f} s, "
        f"each further one {(total - first) / (len(stories) - 1):.2f} s"
    )


if __name__ == "__main__":
    main()
