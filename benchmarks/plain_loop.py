"""The job's functions without Beam: `python -m benchmarks.plain_loop STORIES OUTPUT`."""

import sys
from pathlib import Path

from pipelines.runners.worker import prepare_process
from transforms.annotation.settings import AnnotationSettings
from transforms.articles import Article
from transforms.batches import Batch, annotate_batch, clean_batch, label_batch
from transforms.job.output import Output
from transforms.job.shards import write_shard
from transforms.readers.files import InputFile
from transforms.readers.reading import read_file
from transforms.readers.settings import ReadingSettings

_SHARD_STORIES = 50


def main(folder: str, output: str) -> None:
    """Reads, annotates and writes every story in a folder."""
    paths = sorted(Path(folder).iterdir())
    for first in range(0, len(paths), _SHARD_STORIES):
        files = [InputFile(str(p), p.name) for p in paths[first : first + _SHARD_STORIES]]
        items = [item for file in files for item, _ in read_file(file, ReadingSettings())]
        batch = Batch([item for item in items if isinstance(item, Article)], name=str(first))
        rows = label_batch(annotate_batch(clean_batch(batch), AnnotationSettings()))
        write_shard(Output(output), rows)


if __name__ == "__main__":
    prepare_process()
    main(*sys.argv[1:])
