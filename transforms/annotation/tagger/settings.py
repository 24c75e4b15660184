"""The files in a tagger's folder, and `tagger.json`."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from schemas.errors import NewsmillError
from transforms.support import storage

FORMAT = 1
BUNDLED = str(Path(__file__).parent / "weights")

SETTINGS = "tagger.json"
TOKENIZER = "tokenizer.json.gz"
ENCODER = "encoder.onnx"
ARGUMENTS = "arguments.onnx"
EDUS = "edus.onnx"  # Optional. Without it, the encoder's own output marks EDUs.
TRANSITIONS = "transitions.safetensors"
FRAMES = "frames.safetensors"
LEXICON = "lexicon.json.gz"
SUBEVENTS = "subevents.safetensors"  # Under a non-commercial licence, and so optional.


@dataclass(frozen=True)
class TaggerSettings:
    """Decision rules, chosen on dev data.

    A verb or noun is a trigger if its event, predicate and eventive-noun logits, weighted by the
    rule's first three numbers, add up to more than its last.
    """

    verb_rule: tuple[float, ...] = (1, 0, 0, 0)
    noun_rule: tuple[float, ...] = (1, 0, 0, 0)
    edu_threshold: float = 0
    outside_penalty: float = 0  # Taken from the O label: trades precision for recall.
    format: int = FORMAT

    def to_json(self) -> str:
        """The content of `tagger.json`."""
        return json.dumps(asdict(self), indent=1) + "\n"

    @classmethod
    def load(cls, folder: str) -> "TaggerSettings":
        """Reads a folder's settings, refusing a format that this code would misread."""
        path = f"{folder}/{SETTINGS}"
        try:
            fields = json.loads(storage.read_bytes(path))
            if fields["format"] != FORMAT:
                raise NewsmillError(f"{path} has format {fields['format']}, not {FORMAT}.")
            return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise NewsmillError(f"{path} is not a tagger's settings: {error!r}") from error


def tagger_digest(folder: str, parents: bool) -> str:
    """A checksum of the files that a job will load. Fails if one is missing."""
    TaggerSettings.load(folder)
    names = [SETTINGS, TOKENIZER, ENCODER, ARGUMENTS, TRANSITIONS, FRAMES, LEXICON]
    names += [EDUS] * storage.exists(f"{folder}/{EDUS}")
    if parents:
        if not storage.exists(f"{folder}/{SUBEVENTS}"):
            raise NewsmillError(f"{folder} has no {SUBEVENTS}. Add it, or pass --skip parents.")
        names.append(SUBEVENTS)
    digest = hashlib.sha256()
    for name in names:
        digest.update(storage.read_bytes(f"{folder}/{name}"))
    return digest.hexdigest()[:16]
