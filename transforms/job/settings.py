"""Every choice that shapes a job's rows."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from schemas.errors import NewsmillError
from transforms.annotation.settings import AnnotationSettings
from transforms.labelling.settings import LabelSettings
from transforms.layers import describe_layers
from transforms.readers.settings import ReadingSettings

# A model is identified by its checksum, and not by where it lies or runs.
_NOT_DESCRIBED = ("tagger", "srl_archive", "device")


@dataclass(frozen=True)
class JobSettings:
    """A new field, here or in any of the parts, joins the job's identity by itself."""

    reading: ReadingSettings = field(default_factory=ReadingSettings)
    limit: int | None = None
    clean: bool = True
    annotation: AnnotationSettings = field(default_factory=AnnotationSettings)
    labelling: LabelSettings = field(default_factory=LabelSettings)
    layers: tuple[str, ...] = ()  # Each is MODULE:NAME.

    def describe(self) -> dict[str, Any]:
        """The settings as the manifest records them: plain JSON, under their flags' names."""
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            **own.pop("reading").describe(),
            "no_clean": not own.pop("clean"),
            **describe_annotation(own.pop("annotation")),
            **asdict(own.pop("labelling")),
            "layers": describe_layers(own.pop("layers")),
            **own,
        }


def describe_annotation(settings: AnnotationSettings) -> dict[str, Any]:
    """The annotation's share of `JobSettings.describe`."""
    described = {
        name: sorted(value) if isinstance(value, frozenset) else value
        for name, value in asdict(settings).items()
        if name not in _NOT_DESCRIBED
    }
    return {"skip": [] if described.pop("parents") else ["parents"], **described}


def label_settings(choices: dict[str, Any]) -> LabelSettings:
    """The settings that some flags choose. A bad choice is an error that names its flag."""
    try:
        return LabelSettings(**choices)
    except ValueError as error:
        raise NewsmillError(f"--{error}") from error
