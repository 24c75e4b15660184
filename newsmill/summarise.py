"""Prints articles' summaries and top events: `newsmill summarise --help`."""

import argparse
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Sequence

from newsmill.analyser import Analyser
from newsmill.analysis import TOP_EVENTS, Analysis
from pipelines.input_flags import add_reading_flags, reading_settings
from pipelines.runners.worker import prepare_process
from schemas.command import command_name, guarded
from schemas.errors import NewsmillError
from schemas.flags import number
from schemas.terminal import printable
from transforms.articles import Reject
from transforms.readers.notes import Note, Notes
from transforms.readers.reading import read_articles

_MOST_COLUMNS = 100


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        command_name("newsmill.summarise"),
        description="Prints each article's summary and top events, by the bundled models.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="whatever annotate reads; default: standard input")
    add("--json", action="store_true", help="print a line of JSON for each article")
    add("--words", type=number(int, 1), metavar="N", help="the most words in a summary")
    add("--sentences", type=number(int, 1), metavar="N", help="the most sentences in a summary")
    add(
        "--events",
        type=number(int, 0),
        default=TOP_EVENTS,
        metavar="N",
        help="default: %(default)s",
    )
    add("--no_clean", action="store_true", help="leave the text as it is")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="default: %(default)s")
    add_reading_flags(parser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    parser = _parser()
    flags = parser.parse_intermixed_args(argv)
    if not flags.files and sys.stdin.isatty():
        parser.error("name a FILE, or pipe an article in")
    return guarded(lambda: _summarise(flags))


def _summarise(flags: argparse.Namespace) -> None:
    analyser = Analyser(flags.words, flags.sentences, flags.device, not flags.no_clean)
    notes, done, failed = Notes(), 0, 0
    try:
        for article in read_articles(flags.files or ["-"], reading_settings(flags), notes):
            result = analyser.analyse(article)
            if isinstance(result, Reject):
                _warn(f"{result.source or result.doc_id}: {result.detail}")
                failed += 1
                continue
            if flags.json:
                print(json.dumps(result.to_dict(flags.events)), flush=True)
            else:
                print("\n" * bool(done) + _page(result, flags.events), flush=True)
            done += 1
    except BrokenPipeError:  # As under `| head`. Python would flush again on exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    except KeyboardInterrupt:  # Other commands say how to resume, and this one cannot.
        raise SystemExit(130) from None
    for warning in notes.warnings(but=[Note.NO_SUMMARY]):
        _warn(warning)
    if failed:
        raise NewsmillError(f"{failed:,} of {done + failed:,} could not be summarised.")
    if not done:
        raise NewsmillError("The input holds no article.")


def _warn(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)


def _page(analysis: Analysis, most_events: int) -> str:
    document, events = analysis.document, analysis.events[:most_events]
    width = max((len(event.lemma) for event in events), default=0)
    lines = [_line("# ", ": ".join(filter(None, [document.doc_id, document.title])))]
    lines += [_line("- ", sentence) for sentence in analysis.sentences]
    lines += [""] * bool(events)
    lines += [_line(f"  {e.score:.2f}  {printable(e.lemma):{width}}  ", e.text) for e in events]
    return "\n".join(lines)


def _line(label: str, text: str) -> str:
    """In a terminal it is wrapped. In a file or a pipe it stays one line."""
    text = printable(" ".join(text.split()))
    if not sys.stdout.isatty():
        return label + text
    columns = min(shutil.get_terminal_size().columns, _MOST_COLUMNS)
    return textwrap.fill(text, columns, initial_indent=label, subsequent_indent=" " * len(label))


if __name__ == "__main__":
    prepare_process()
    sys.exit(main())
