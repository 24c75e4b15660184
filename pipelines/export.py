"""Writes shards in another tool's format: `newsmill export --help`."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from schemas import SPLITS, Dataset, Document, NewsmillError, Shard
from schemas.arrow import to_documents
from schemas.command import command_name, guarded
from schemas.exports.conllu import write_conllu
from schemas.exports.events import write_csv, write_parquet
from schemas.terminal import printable
from transforms.support import lean_imports

_MOST_DOCBIN_WORDS = 3_000_000  # spaCy holds a file in memory, to write it and to read it.


def _write_docbin(documents: Iterable[Document], path: Path) -> None:
    from transforms.docbin import write_docbin  # The other formats need not wait for spaCy.

    write_docbin(documents, path)


_FORMATS: dict[str, tuple[str, Callable[[Iterable[Document], Path], None]]] = {
    "docbin": (".spacy", _write_docbin),
    "conllu": (".conllu", write_conllu),
    "parquet": (".parquet", write_parquet),
    "csv": (".csv", write_csv),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    parser = argparse.ArgumentParser(
        command_name("pipelines.export"),
        description="Writes shards as a spaCy DocBin (.spacy), as CoNLL-U (.conllu), or as a flat "
        "table of events (.parquet or .csv).",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--shards", default="output/sample", metavar="DIR", help="default: %(default)s")
    add(
        "--output",
        required=True,
        metavar="PATH",
        help="a file; without a suffix, a new folder with a file for each shard",
    )
    add("--format", choices=_FORMATS, help="default: by the suffix of --output")
    add("--split", choices=SPLITS, help="default: all")
    add("--overwrite", action="store_true", help="replace the file if it exists")
    flags = parser.parse_args(argv)
    return guarded(lambda: _export(flags))


def _export(flags: argparse.Namespace) -> None:
    output = Path(flags.output).expanduser().resolve()
    by_suffix = {suffix: name for name, (suffix, _) in _FORMATS.items()}
    name = flags.format or by_suffix.get(output.suffix.lower())
    if name is None:
        raise NewsmillError(f"Give --format, or end --output in one of {', '.join(by_suffix)}.")
    suffix, write = _FORMATS[name]
    dataset = Dataset(flags.shards if "://" in flags.shards else Path(flags.shards).expanduser())
    assert dataset.manifest
    shards = [shard for shard in dataset.manifest.shards if flags.split in (None, shard.split)]
    rows = sum(shard.rows for shard in shards)
    if not rows:
        raise NewsmillError(f"{flags.shards} has no {flags.split or 'annotated'} documents.")
    _check_output(flags, output, dataset)
    words = dataset.manifest.words * rows // sum(dataset.manifest.rows.values())
    if name == "docbin" and output.suffix and words > _MOST_DOCBIN_WORDS:
        raise NewsmillError(
            f"One DocBin takes {_MOST_DOCBIN_WORDS:,} words, and these are about {words:,}. "
            "For a file per shard, give --format docbin and a folder as --output."
        )

    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=output.parent) as scratch:
        draft = Path(scratch, output.name)  # So that the output appears whole, or not at all.
        if output.suffix:
            write(dataset.documents(flags.split), draft)
        else:
            for shard in shards:
                (draft / shard.split).mkdir(parents=True, exist_ok=True)
                path = draft / shard.split / (Path(shard.path).stem + suffix)
                write(_documents(dataset, shard), path)
        draft.replace(output)
    print(f"Exported {rows:,} document{'s' * (rows != 1)} to {printable(flags.output)}")


def _check_output(flags: argparse.Namespace, output: Path, dataset: Dataset) -> None:
    if "://" in flags.output:
        raise NewsmillError("--output must be on this machine, not a URL.")
    if output.is_relative_to(Path(dataset.path).resolve()):
        raise NewsmillError(f"{flags.output} lies among the shards. Name another --output.")
    if not output.suffix:
        if output.exists() and (output.is_file() or any(output.iterdir())):
            raise NewsmillError(f"{flags.output} has no suffix, so must be a new or empty folder.")
    elif output.is_dir():
        raise NewsmillError(f"{flags.output} is a folder. Name another --output.")
    elif output.exists() and not flags.overwrite:
        raise NewsmillError(f"{flags.output} exists. Add --overwrite to replace it.")


def _documents(dataset: Dataset, shard: Shard) -> Iterable[Document]:
    for rows in dataset.shard_batches(shard.path):
        yield from to_documents(rows)


if __name__ == "__main__":
    lean_imports.enable()
    sys.exit(main())
