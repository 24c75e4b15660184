"""Format 1's one graph, which reads a sentence together with spaCy's parse of it."""

from collections.abc import Sequence
from typing import Any

from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.inputs import Window, WordPieces
from transforms.annotation.tagger.runtime import open_session
from transforms.annotation.tagger.tagger import Tagger
from transforms.support import storage

_JOINT_EDU_WEIGHT = 0.15  # Of the encoder's own, overconfident, logit beside the EDU head's.
_BATCH_PIECES = 192  # The int8 scales are set for each batch, so its size shapes the rows.


class Format1Tagger(Tagger):
    """Of the roles, only the four of `EVENT_ROLES` have their PropBank names."""

    graph = files.ENCODER

    def __init__(self, folder: str, device: str = "cpu") -> None:
        super().__init__(folder, device, WordPieces.load(folder))
        self._batch_size = _BATCH_PIECES
        edus = f"{folder}/{files.FORMAT_1_EDUS}"
        self._edus = open_session(edus, device) if storage.exists(edus) else None

    def _score_tokens(self, windows: Sequence[Window]) -> Sequence[Any]:
        inputs = self._vocabulary.encoder_inputs(windows)
        vectors, states, logits = self._tokens.run(None, inputs)
        if self._edus:
            parse = {name: inputs[name] for name in ("features", "lengths")}
            (edus,) = self._edus.run(None, {"vectors": vectors, "states": states, **parse})
            logits[..., 3] = edus + _JOINT_EDU_WEIGHT * logits[..., 3]
        return inputs, vectors, states, logits
