"""The files in a tagger's folder, and `tagger.json`."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from schemas.errors import NewsmillError
from transforms.support import storage

FORMAT = 2  # In format 1 the parse is spaCy's, and the heads for frames and subevents are others.
BUNDLED = str(Path(__file__).parent / "weights")

SETTINGS = "tagger.json"
TOKENIZER = "tokenizer.json.gz"
ENCODER = "encoder.onnx"
ARGUMENTS = "arguments.onnx"
SYNTAX = "syntax.onnx"
TOKENS = "tokens.onnx"
TRANSITIONS = "transitions.safetensors"
FRAMES = "frames.onnx"
LEXICON = "lexicon.json.gz"
SUBEVENTS = "subevents.onnx"  # Not needed with `--skip parents`.

FORMAT_1_EDUS = "edus.onnx"  # Optional. Without it, the encoder's own output marks EDUs.
FORMAT_1_FRAMES = "frames.safetensors"
FORMAT_1_SUBEVENTS = "subevents.safetensors"


@dataclass(frozen=True)
class TaggerSettings:
    """Decision rules, chosen on dev data, and the names of the graphs' outputs.

    A verb or noun is a trigger if its event, predicate and eventive-noun logits, weighted by the
    rule's first three numbers, add up to more than its last.
    """

    verb_rule: tuple[float, ...] = (1, 0, 0, 0)
    noun_rule: tuple[float, ...] = (1, 0, 0, 0)
    edu_threshold: float = 0
    outside_penalty: float = 0  # Taken from the O label: trades precision for recall.
    # The slope and offset that turn a margin over the rule into the log odds of an event.
    verb_odds: tuple[float, ...] = (1, 0)
    noun_odds: tuple[float, ...] = (1, 0)
    frame_temperature: float = 1
    link_odds: tuple[float, ...] = (1, 0)  # Likewise for a subevent's logit.
    link_threshold: float = 0.5  # Of its probability.
    tags: tuple[str, ...] = ()
    deps: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()  # As BIO labels.
    roles: tuple[str, ...] = ()
    format: int = FORMAT

    def save(self, folder: Path) -> None:
        """Writes `tagger.json`, a line a field."""
        lines = (f" {json.dumps(name)}: {json.dumps(v)}" for name, v in asdict(self).items())
        (folder / SETTINGS).write_text("{\n" + ",\n".join(lines) + "\n}\n")

    @classmethod
    def load(cls, folder: str) -> "TaggerSettings":
        """Reads a folder's settings, refusing a format that this code would misread."""
        path = f"{folder}/{SETTINGS}"
        try:
            fields = json.loads(storage.read_bytes(path))
            if fields["format"] not in (1, FORMAT):
                raise NewsmillError(f"{path} has format {fields['format']}: upgrade newsmill.")
            return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise NewsmillError(f"{path} is not a tagger's settings: {error!r}") from error


def tagger_digest(folder: str, parents: bool) -> str:
    """A checksum of the files that a job will load. Fails if one is missing."""
    names = [SETTINGS, TOKENIZER, ENCODER, ARGUMENTS, TRANSITIONS]
    if TaggerSettings.load(folder).format == 1:
        names += [FORMAT_1_FRAMES, LEXICON]
        names += [FORMAT_1_EDUS] * storage.exists(f"{folder}/{FORMAT_1_EDUS}")
        subevents = FORMAT_1_SUBEVENTS
    else:
        names += [SYNTAX, TOKENS, FRAMES, LEXICON]
        subevents = SUBEVENTS
    if parents:
        if not storage.exists(f"{folder}/{subevents}"):
            raise NewsmillError(f"{folder} has no {subevents}. Add it, or pass --skip parents.")
        names.append(subevents)
    digest = hashlib.sha256()
    for name in names:
        digest.update(storage.read_bytes(f"{folder}/{name}"))
    return digest.hexdigest()[:16]
