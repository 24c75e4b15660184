"""The choices that shape annotations, apart from the models so that it is cheap to import."""

import difflib
import hashlib
import importlib.util
from dataclasses import dataclass
from pathlib import Path

from schemas.errors import NewsmillError
from transforms.annotation import spacy_model
from transforms.annotation.allennlp.archive_files import check_archive
from transforms.annotation.tagger.lexicon import load_lexicon
from transforms.annotation.tagger.settings import BUNDLED, TaggerSettings, tagger_digest
from transforms.readers.decoding import decode
from transforms.support import storage


@dataclass(frozen=True)
class AnnotationSettings:
    """The counterparts of the flags `--tagger`, `--device`, `--skip parents` and so on."""

    tagger: str | None = None  # None is the bundled tagger, wherever a worker has it installed.
    device: str = "cpu"
    parents: bool = True
    keep_light_verbs: bool = False
    event_frames: frozenset[str] | None = None
    srl_archive: str | None = None

    @property
    def tagger_folder(self) -> str:
        """Where this machine finds the tagger."""
        return self.tagger or BUNDLED

    @property
    def needs_spacy_model(self) -> bool:
        """Only a tagger folder of format 1 does."""
        return TaggerSettings.load(self.tagger_folder).format == 1

    def model_versions(self) -> dict[str, str]:
        """What identifies each model. Fails if one cannot be used."""
        versions = {"tagger": tagger_digest(self.tagger_folder, self.parents)}
        if self.needs_spacy_model:
            versions["spacy"] = spacy_model.FOLDER
        if self.srl_archive:
            if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
                raise NewsmillError("--srl_archive needs PyTorch: install the `train` extra.")
            check_archive(Path(self.srl_archive))
            digest = hashlib.sha256()
            for file in storage.walk(self.srl_archive) or [storage.local_info(self.srl_archive)]:
                digest.update(storage.read_bytes(file.path))
            versions["srl_archive"] = digest.hexdigest()[:16]
        return versions


def read_event_frames(path: str, tagger_folder: str) -> tuple[frozenset[str], list[str]]:
    """The frames that a file names, one a line, and a warning for each that no word evokes.

    Unknown names are not an error, since lists made for FrameNet 1.5 have a few.
    """
    lines = (
        line.partition("#")[0].strip() for line in decode(storage.read_bytes(path)).split("\n")
    )
    senses = load_lexicon(tagger_folder).values()
    known = {sense.frame.lower(): sense.frame for unit in senses for sense in unit}
    names = dict.fromkeys(filter(None, lines))
    frames = frozenset(known[name.lower()] for name in names if name.lower() in known)
    unknown = [name for name in names if name.lower() not in known]
    hints = [
        f"{name} ({known[close[0]]}?)" if close else name
        for name in unknown[:10]
        for close in [difflib.get_close_matches(name.lower(), known, 1, 0.8)]
    ]
    if not frames:
        raise NewsmillError(
            f"{path} names no FrameNet 1.7 frame. Found: {', '.join(hints) or 'nothing'}."
        )
    warning = f"{path}: no word evokes {len(unknown)} of its frames: {', '.join(hints)}."
    return frames, [warning] if unknown else []
