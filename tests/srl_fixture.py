"""A tiny `srl_bert` archive whose weights come from seeds, so that none are committed.

benchmarks/allennlp/record.py puts the same weights into the real AllenNLP model and records its
keys, shapes and output. That script imports this file on Python 3.10 and NumPy 1.
"""

import io
import json
import string
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

RECORDING = Path(__file__).parent / "data" / "srl_archive" / "recording.json"

_COMMON_ROLES = ["V", "ARG0", "ARG1", "ARGM-TMP", "ARGM-LOC"]
_MODIFIERS = "ADJ ADV CAU COM DIR DIS DSP EXT GOL LVB MNR MOD NEG PNC PRD PRP PRR REC"
_ROLES = [
    *_COMMON_ROLES,
    *(f"ARG{number}" for number in range(2, 6)),
    *(f"ARGM-{name}" for name in _MODIFIERS.split()),
    *(f"{kind}-{role}" for kind in "RC" for role in _COMMON_ROLES[1:]),
]
# At least 62 labels: with fewer, AllenNLP's `topk` breaks ties in no defined order.
LABELS = ["O", *(f"{edge}-{role}" for role in _ROLES for edge in "BI")]

_CHARACTERS = string.ascii_lowercase + string.digits + ".,'-$"
_WORDS = "the a and of to in on was has said cafe river bridge open close ##ed ##ing ##er ##es"
PIECES = [
    *("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"),
    *_CHARACTERS,
    *(f"##{character}" for character in _CHARACTERS + "ü"),
    *(word for word in _WORDS.split() if len(word) > 1),
]
ENCODER = {
    "model_type": "bert",
    "vocab_size": len(PIECES),
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 128,
}


def seeded_weight(key: str, shape: Sequence[int]) -> torch.Tensor:
    """Noise, scaled so that tags vary with the word, its position and the predicate."""
    if key.endswith("position_ids"):
        return torch.arange(shape[1])[None]
    # RandomState, unlike Generator, promises the same stream in every NumPy version.
    noise = np.random.RandomState(zlib.crc32(key.encode())).standard_normal(shape)
    if key.endswith("LayerNorm.weight"):
        noise = 1 + noise / 10
    elif key == "tag_projection_layer.bias":
        noise = 2.0 * (np.arange(shape[0]) <= 2 * len(_COMMON_ROLES))
    elif key == "tag_projection_layer.weight":
        noise *= 1.5 / shape[1] ** 0.5
    elif key.endswith(("bias", "token_type_embeddings.weight")):
        noise /= 2 * shape[-1] ** 0.5  # What all words share would otherwise drown the rest.
    else:
        noise /= shape[-1] ** 0.5
    return torch.from_numpy(noise.astype(np.float32))


def recording() -> dict[str, Any]:
    """The real model's `shapes`, and the real predictor's `sentences`."""
    return json.loads(RECORDING.read_text(encoding="utf-8"))


def weights() -> dict[str, torch.Tensor]:
    """The state dict that the recording was made with."""
    return {key: seeded_weight(key, shape) for key, shape in recording()["shapes"].items()}


def saved(value: object) -> bytes:
    """What `torch.save` would write."""
    buffer = io.BytesIO()
    torch.save(value, buffer)
    return buffer.getvalue()


def write_tokenizer(folder: Path) -> Path:
    """Write the pieces and the encoder's config under `folder`, and return their own folder."""
    tokenizer = folder.resolve() / "tiny-uncased"
    tokenizer.mkdir(parents=True, exist_ok=True)
    (tokenizer / "vocab.txt").write_text("\n".join(PIECES) + "\n", encoding="utf-8")
    (tokenizer / "config.json").write_text(json.dumps(ENCODER))
    return tokenizer


def write_archive(folder: Path, changes: dict[str, bytes | None] | None = None) -> Path:
    """Write `folder/model.tar.gz` and, beside it, the tokenizer that it names by absolute path.

    `changes` adds or replaces members by name; None leaves one out.
    """
    config = {
        "dataset_reader": {"type": "srl", "bert_model_name": str(write_tokenizer(folder))},
        "model": {"type": "srl_bert", "bert_model": ENCODER},
    }
    members = {
        "config.json": json.dumps(config).encode(),
        "vocabulary/labels.txt": "".join(f"{label}\n" for label in LABELS).encode(),
        "weights.th": saved(weights()),
        **(changes or {}),
    }
    path = folder / "model.tar.gz"
    with tarfile.open(path, "w:gz") as tar:
        for name, data in members.items():
            if data is not None:
                member = tarfile.TarInfo(name)
                member.size = len(data)
                tar.addfile(member, io.BytesIO(data))
    return path
