"""Turns raw news into annotated Parquet shards: `python -m pipelines.annotate --help`."""

import argparse
import time
from collections.abc import Sequence

from pipelines.input_flags import reading_settings
from pipelines.options import SAMPLE, beam_options, beam_parser, build_parser, label_choices
from pipelines.runners.worker import run_as_program
from pipelines.summary import check_reject_rate, summarise
from schemas.command import guarded
from schemas.errors import NewsmillError
from transforms.annotation.settings import AnnotationSettings, read_event_frames
from transforms.annotation.tagger.settings import BUNDLED
from transforms.job.job import Settings
from transforms.job.lock import output_lock
from transforms.job.preparing import Preparation
from transforms.readers.listing import normalise
from transforms.support import storage


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    flags, beam_flags = build_parser().parse_known_args(argv)
    if flags.help_beam:
        return guarded(lambda: beam_parser(flags.runner).print_help())
    return guarded(lambda: _annotate(flags, beam_flags))


def _annotate(flags: argparse.Namespace, beam_flags: Sequence[str]) -> None:
    began = time.monotonic()
    options = beam_options(flags.runner, beam_flags)
    from pipelines.runners import running  # Imports Beam, which --help need not wait for.

    inputs = [normalise(path) for path in flags.input or [SAMPLE]]
    output = normalise(flags.output or ("output/shards" if flags.input else "output/sample"))
    settings, warnings = _settings(flags)
    running.check(options, inputs, output, settings.annotation)
    preparation = Preparation(inputs, output, settings, warnings)
    with output_lock(preparation.job.output):
        manifest = preparation.claim_output(flags.overwrite)
        seconds = None
        if manifest is None:
            manifest = running.run(preparation.job, options, wait=not flags.no_wait)
            seconds = time.monotonic() - began
    if manifest:
        print(summarise(manifest, output, seconds))
        check_reject_rate(manifest, output, flags.max_reject_rate)


def _settings(flags: argparse.Namespace) -> tuple[Settings, list[str]]:
    tagger = flags.tagger and normalise(flags.tagger)
    frames = None
    warnings: list[str] = []
    if flags.event_frames:
        frames, warnings = read_event_frames(normalise(flags.event_frames), tagger or BUNDLED)
    if flags.srl_archive and storage.is_remote(flags.srl_archive):
        raise NewsmillError("--srl_archive must be a file on each worker, not a URL.")
    annotation = AnnotationSettings(
        tagger=tagger,
        device=flags.device,
        parents="parents" not in flags.skip,
        keep_light_verbs=flags.keep_light_verbs,
        event_frames=frames,
        srl_archive=flags.srl_archive and normalise(flags.srl_archive),
    )
    settings = Settings(
        annotation, reading_settings(flags), not flags.no_clean, flags.limit, **label_choices(flags)
    )
    return settings, warnings


if __name__ == "__main__":
    run_as_program(main)
