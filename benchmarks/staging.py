"""Stages and plans one `.tgz` of generated stories, as large as all of CNN/DailyMail."""

import argparse
import hashlib
import io
import random
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.harness import measure
from pipelines.options import SAMPLE
from transforms.job.raw_files import prepare_annotation
from transforms.job.settings import JobSettings


def generate(path: Path, count: int) -> None:
    """Stories of about 4,000 characters, drawn from the bundled sample's paragraphs."""
    texts = [
        story.read_bytes().partition(b"@highlight")[0]
        for story in sorted(Path(SAMPLE).glob("*.story"))
    ]
    paragraphs = [part for text in texts for part in text.split(b"\n\n") if len(part) > 60]
    rng = random.Random(0)
    with tarfile.open(path, "w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:
        for number in range(count):
            story = b"\n\n".join([*rng.sample(paragraphs, 29), b"@highlight", b"A summary"])
            name = hashlib.sha1(str(number).encode()).hexdigest()
            member = tarfile.TarInfo(f"./cnn/stories/{name}.story")
            member.size = len(story)
            archive.addfile(member, io.BytesIO(story))


def stage(archive: Path) -> None:
    """Everything that the job does before it annotates."""
    job, lists = prepare_annotation([str(archive)], str(archive.with_name("shards")), JobSettings())
    for name, value in lists.items():
        job.output.write_json(job.staged(name), value)
    job.source.stage(job, 0)
    staged = sum(unit.documents for unit in job.source.plan(job).units)
    archive.with_name("count").write_text(str(staged))


def main() -> None:
    """Stages in a process of its own, so that generating is not measured."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, default=300_000)
    parser.add_argument("--stage", type=Path, help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.stage:
        stage(flags.stage)
        return
    with tempfile.TemporaryDirectory() as work:
        archive = Path(work, "stories.tgz")
        generate(archive, flags.stories)
        usage = measure([sys.executable, "-m", "benchmarks.staging", "--stage", str(archive)])
        staged, megabytes = Path(work, "count").read_text(), archive.stat().st_size / 1e6
        print(
            f"{staged} stories from {megabytes:.0f} MB: "
            f"{usage.seconds:.0f} s ({usage.cpu_seconds:.0f} of processor time), "
            f"{usage.peak_megabytes:.0f} MB of memory"
        )


if __name__ == "__main__":
    main()
