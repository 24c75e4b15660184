"""The one pass of a transformer over each sentence, on whose vectors every head works."""

from collections.abc import Sequence

import numpy as np

from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.inputs import WordPieces, cut_windows, like_sized
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.runtime import BATCH_SIZES, open_session


class Encoder:
    """The int8 graph. A result depends only on the sentences passed in the same call."""

    def __init__(self, folder: str, device: str = "cpu") -> None:
        self.vocabulary = WordPieces.load(folder)
        self._session = open_session(f"{folder}/{files.ENCODER}", device)
        self._batch_size = BATCH_SIZES[device]
        self.size: int = self._session.get_outputs()[0].shape[1]  # Three layers, side by side.

    def read(self, sentences: Sequence[Sequence[str]], spare: int = 0) -> list[Floats]:
        """For each sentence's words, [words, size + spare]. The caller fills the last columns."""
        pieces = list(map(self.vocabulary.pieces, sentences))
        windows = [(number, *cut) for number, own in enumerate(pieces) for cut in cut_windows(own)]
        contents = [pieces[number][start:end] for number, start, end, _ in windows]
        found = [np.empty((len(words), self.size + spare), np.float32) for words in sentences]
        for batch in like_sized([sum(map(len, own)) + 2 for own in contents], self._batch_size):
            inputs = self.vocabulary.packed_inputs([contents[index] for index in batch])
            (vectors,) = self._session.run(None, inputs)
            for index in batch:
                number, start, end, owned = windows[index]
                kept = vectors[owned.start - start : owned.stop - start]
                found[number][owned.start : owned.stop, : self.size] = kept
                vectors = vectors[end - start :]
        return found
