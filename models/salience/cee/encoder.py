"""A transformers encoder that reads a document of any length, in windows (section 3.1)."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from models.common.pretrained import load_encoder
from models.salience.settings import CeeSettings
from schemas import Document, NewsmillError

_WINDOWS_AT_ONCE = 16


class DocumentEncoder(nn.Module):
    """Gives vectors for word pieces and for frame names."""

    def __init__(self, settings: CeeSettings) -> None:
        super().__init__()
        self._tokenizer, self.model = load_encoder(settings.encoder, settings.layers)
        config = self.model.config
        limit = min(self._tokenizer.model_max_length, config.max_position_embeddings)
        if settings.window > limit:
            raise NewsmillError(f"--window is at most {limit} for {settings.encoder}.")
        self.size: int = config.hidden_size
        self._room, self._frozen = settings.window - 2, not settings.fine_tune
        self._frames: dict[str, Tensor] = {}
        self.requires_grad_(settings.fine_tune)

    def train(self, mode: bool = True) -> "DocumentEncoder":
        """A frozen encoder has no dropout, so that its vectors can be kept."""
        return super().train(mode and not self._frozen)

    def split(self, document: Document) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The text's word pieces, and for each token the position of its first piece."""
        encoded = self._tokenizer(
            document.text,
            add_special_tokens=False,
            return_offsets_mapping=True,
            split_special_tokens=True,  # An article may contain the text "[SEP]".
        )
        pieces = encoded["input_ids"] or [self._tokenizer.unk_token_id]
        ends = [end for _, end in encoded["offset_mapping"]]
        firsts = np.searchsorted(ends, document.token_starts, "right").clip(max=len(pieces) - 1)
        return np.array(pieces), firsts

    def split_words(self, words: Sequence[str]) -> list[list[int]]:
        """The pieces of each word or phrase."""
        encoded = self._tokenizer(list(words), add_special_tokens=False, split_special_tokens=True)
        return [pieces[: self._room] for pieces in encoded["input_ids"]]

    def forward(self, pieces: NDArray[np.int64]) -> Tensor:
        """[pieces, size]. The windows do not overlap, and are of equal length."""
        windows = np.array_split(pieces, math.ceil(len(pieces) / self._room))
        return torch.cat(
            [
                vectors
                for start in range(0, len(windows), _WINDOWS_AT_ONCE)
                for vectors in self._read(windows[start : start + _WINDOWS_AT_ONCE])
            ]
        )

    def frames(self, names: Sequence[str | None]) -> Tensor:
        """[names, size]: the mean vector of each name's pieces, or zeros for `None`."""
        known = self._frames if self._frozen else {}
        new = sorted({name for name in names if name and name not in known})
        # Read alone, a name that is kept gets the same bits whichever batch brought it.
        for group in [[name] for name in new] if self._frozen else filter(None, [new]):
            pieces = self.split_words([name.replace("_", " ") for name in group])
            vectors = self._read(list(map(np.array, pieces)))
            known.update(zip(group, (v.mean(0) for v in vectors), strict=True))
        none = torch.zeros(self.size, device=self.model.device)
        return torch.stack([known[name] if name else none for name in names])

    def _read(self, windows: Sequence[NDArray[np.int64]]) -> list[Tensor]:
        first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        rows = [torch.as_tensor(np.r_[first, w, last], device=self.model.device) for w in windows]
        ids = pad_sequence(rows, batch_first=True, padding_value=self._tokenizer.pad_token_id)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        return [row[1 : len(window) + 1] for row, window in zip(states, windows, strict=True)]
