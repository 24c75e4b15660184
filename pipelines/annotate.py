"""Turns raw news into annotated Parquet shards: `python -m pipelines.annotate --help`."""

import argparse
import time
from collections.abc import Sequence

from pipelines.input_flags import reading_settings
from pipelines.options import SAMPLE, beam_options, beam_parser, build_parser, label_choices
from pipelines.runners.worker import run_as_program
from schemas.command import guarded
from schemas.errors import NewsmillError
from transforms.annotation.settings import AnnotationSettings, read_event_frames
from transforms.annotation.tagger.settings import BUNDLED
from transforms.job.raw_files import prepare_annotation
from transforms.job.settings import JobSettings, label_settings
from transforms.layers import describe_layers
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
    from pipelines.completing import complete  # These import Beam, which --help need not wait for.
    from pipelines.runners import running

    inputs = [normalise(path) for path in flags.input or [SAMPLE]]
    output = normalise(flags.output or ("output/shards" if flags.input else "output/sample"))
    settings, warnings = _settings(flags)
    describe_layers(settings.layers)  # Fails on one that cannot be imported.
    running.check(options, inputs, output, settings.annotation, settings.layers)
    job, staged = prepare_annotation(inputs, output, settings, warnings, flags.overwrite)
    complete(job, staged, flags, options, began)


def _settings(flags: argparse.Namespace) -> tuple[JobSettings, list[str]]:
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
    settings = JobSettings(
        reading=reading_settings(flags),
        limit=flags.limit,
        clean=not flags.no_clean,
        annotation=annotation,
        labelling=label_settings(label_choices(flags)),
        layers=tuple(dict.fromkeys(flags.layer)),
    )
    return settings, warnings


if __name__ == "__main__":
    run_as_program(main)
