"""A frozen summarisation encoder's vector for each token, computed once for both trainers."""

import hashlib
import itertools
import math
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.common.examples import Example, Examples
from models.common.fast_layers import speed_up
from models.common.files import read_checked, write_checked
from models.common.pretrained import load_text_encoder, weights_digest
from models.common.progress import Progress
from schemas import Document

REMEMBERED = 64  # The last articles read stay in memory, so a second model reads them for free.
_OPENING_SHARE = 10  # A later window begins with the article's opening, in a tenth of its room.
_SLACK_SHARE = 8  # A window gives up at most an eighth of its room to end with a sentence.
_SENTENCE_END = re.compile(r"[.!?][\"'\u201d\u2019]?(?=\s)|\S(?=\n)")


class SummaryEncoder:
    """Reads an article of any length, in windows.

    With a `cache`, each article's vectors are stored there in 8 bits, under a digest of the weights
    and of what they read. So they outlive appending, relabelling and annotating again.
    """

    def __init__(
        self, name: str, device: str = "cpu", cache: Path | None = None, read_only: bool = False
    ) -> None:
        self.name, self.device = name, device
        self._tokenizer, self._model, prefix = load_text_encoder(name)
        config = self._model.config
        self.size: int = config.hidden_size
        self.digest = weights_digest(self._model)
        self._folder = cache and cache / f"vectors-{self.digest}"
        self._read_only = read_only
        self._recent: dict[str, NDArray[np.int8]] = {}
        # What surrounds each window: the task's prefix, and the tokenizer's own marks.
        marked = self._tokenizer(f"{prefix}a", return_offsets_mapping=True)
        own = [i for i, (_, end) in enumerate(marked["offset_mapping"]) if end > len(prefix)]
        self._before = marked["input_ids"][: own[0]]
        self._after = marked["input_ids"][own[-1] + 1 :]
        limit = min(
            getattr(config, "max_position_embeddings", 512), self._tokenizer.model_max_length
        )
        self._room = limit - len(self._before) - len(self._after)
        if device == "cpu":
            speed_up(self._model, limit)
        self._model.to(device)

    @property
    def embeddings(self) -> Tensor:
        """[vocabulary, size]: the vectors of word pieces out of context."""
        weight: Tensor = self._model.get_input_embeddings().weight
        return weight

    def split_words(self, words: Collection[str]) -> list[list[int]]:
        """The rows of `embeddings` that spell each word or phrase."""
        spaced = [f" {word}" for word in words]
        found = self._tokenizer(spaced, add_special_tokens=False, split_special_tokens=True)
        return list(found["input_ids"])

    def example(self, document: Document) -> Example:
        """The few small fields that `vectors` needs. A recipe's key must hold `digest`."""
        # BART would spell out white space, and learned from text with single spaces.
        text = re.sub(r"\s+", " ", document.text)
        places = np.array(
            [*(m.start() for m in re.finditer(r"\S|\s+", document.text)), len(document.text)]
        )
        found = self._tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True
        )
        pieces = found["input_ids"] or [self._tokenizer.unk_token_id]
        starts, ends = places[np.array(found["offset_mapping"] or [(0, 0)])].T
        token_starts = np.array(document.token_starts, int)
        token_ends = token_starts + [len(token) for token in document.tokens]
        firsts = np.searchsorted(ends, token_starts, "right").clip(max=len(pieces) - 1)
        lasts = np.maximum(np.searchsorted(starts, token_ends), firsts + 1)
        stops = [match.end() for match in _SENTENCE_END.finditer(document.text)]
        cuts = _cuts(len(pieces), np.searchsorted(starts, stops), self._room)
        return {
            "encoder_pieces": np.array(pieces, np.int32),
            "encoder_cuts": np.array(cuts, np.int32),
            "encoder_tokens": np.column_stack([firsts, lasts]).astype(np.int32),
        }

    def vectors(self, example: Example) -> Tensor:
        """[tokens, size] on the encoder's device. A token's is the mean of its pieces', each of
        which has a root mean square of 1.
        """
        pieces = torch.tensor(self._pieces(example), device=self.device).float()
        pieces = torch.nn.functional.normalize(pieces) * math.sqrt(self.size)
        firsts, lasts = example["encoder_tokens"].astype(np.int64).T
        counts = lasts - firsts
        offsets = counts.cumsum() - counts
        rows = np.arange(counts.sum()) + np.repeat(firsts - offsets, counts)
        indices, bags = (torch.as_tensor(a, device=self.device) for a in (rows, offsets))
        return torch.nn.functional.embedding_bag(indices, pieces, bags)

    def fill(self, examples: Examples, label: str) -> None:
        """Stores the vectors that the cache lacks, showing progress. `vectors` would, silently."""
        with Progress(f"encoding {label}", len(examples)) as progress:
            for example in examples:
                path = self._path(_key(self._windows(example)))
                if path and not path.exists():
                    self._pieces(example)
                progress.advance()

    def _windows(self, example: Example) -> list[tuple[list[int], slice]]:
        """What the encoder reads, and which part of each window is new."""
        pieces, windows = example["encoder_pieces"].tolist(), []
        for start, end in itertools.pairwise(example["encoder_cuts"].tolist()):
            before = self._before + pieces[: min(start, self._room // _OPENING_SHARE)]
            new = slice(len(before), len(before) + end - start)
            windows.append((before + pieces[start:end] + self._after, new))
        return windows

    def _pieces(self, example: Example) -> NDArray[np.int8]:
        windows = self._windows(example)
        key = _key(windows)
        path, found = self._path(key), self._recent.pop(key, None)
        if found is None and path and (content := read_checked(path)):
            found = np.frombuffer(content, np.int8).reshape(-1, self.size)
        if found is None:
            found = np.concatenate([self._encode(window)[new] for window, new in windows])
            if path and not self._read_only:
                write_checked(path, found.tobytes())
        self._recent[key] = found
        if len(self._recent) > REMEMBERED:
            del self._recent[next(iter(self._recent))]
        return found

    @torch.no_grad()
    def _encode(self, window: list[int]) -> NDArray[np.int8]:
        """A window is read alone, so it needs no padding and no batch changes its vectors."""
        states = self._model(input_ids=torch.tensor([window], device=self.device))[0][0]
        scaled = 127 * torch.nn.functional.normalize(states, p=math.inf)
        rounded: NDArray[np.int8] = scaled.round().to(torch.int8).cpu().numpy()
        return rounded

    def _path(self, key: str) -> Path | None:
        return self._folder and self._folder / key[:2] / key[2:]


def _cuts(count: int, stops: NDArray[np.intp], room: int) -> list[int]:
    """The windows' bounds. The first is full, since summaries draw most on the top. The others
    are alike in length. Each ends at one of the `stops` if that is near.
    """
    cuts, size, later = [0], room, room - room // _OPENING_SHARE
    while count - cuts[-1] > (later if cuts[-1] else room):
        end = cuts[-1] + size
        near = stops[(stops <= end) & (stops > end - room // _SLACK_SHARE)]
        cuts.append(int(near[-1]) if len(near) else end)
        left = count - cuts[-1]
        size = min(later, left // math.ceil(left / later) + room // _SLACK_SHARE // 2)
    return [*cuts, count]


def _key(windows: list[tuple[list[int], slice]]) -> str:
    numbers = [n for window, new in windows for n in (len(window), new.start, new.stop, *window)]
    return hashlib.sha256(np.array(numbers, "<i4").tobytes()).hexdigest()[:32]
