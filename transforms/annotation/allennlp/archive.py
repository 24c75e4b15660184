"""AllenNLP's BERT role labeller (Shi and Lin, 2019), run from its archive on plain transformers."""

import io
import json
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers.models import WordPiece
from transformers import BertConfig, BertModel
from transformers.utils import cached_file

from transforms.annotation.allennlp.archive_files import ArchiveError, read_archive
from transforms.annotation.tagger.roles import Argument, bio_constraints, decode_arguments, viterbi

_FRAMES_PER_BATCH = 16
# AllenNLP starts every path at this score, in float32, which rounds the running sums to 1/128
# and so decides close calls. Starting from zero gives other tags.
_START_SCORE = np.float32(100_000)
# Only these reach transformers: some of its other settings name code to download and run.
_ENCODER_SETTINGS = (
    "hidden_act",
    "hidden_size",
    "intermediate_size",
    "layer_norm_eps",
    "max_position_embeddings",
    "num_attention_heads",
    "num_hidden_layers",
    "type_vocab_size",
    "vocab_size",
)
_UNUSED_WEIGHTS = ("bert_model.pooler.", "bert_model.embeddings.position_ids")


class _Network(torch.nn.Module):
    """The attributes are named after the archive's keys."""

    def __init__(self, config: BertConfig, labels: int) -> None:
        super().__init__()
        self.bert_model = BertModel(config, add_pooling_layer=False)
        self.tag_projection_layer = torch.nn.Linear(config.hidden_size, labels)

    def forward(self, pieces: torch.Tensor, is_predicate: torch.Tensor) -> torch.Tensor:
        """Label probabilities, [frames, pieces, labels], from two [frames, pieces] inputs."""
        states = self.bert_model(input_ids=pieces, token_type_ids=is_predicate).last_hidden_state
        return self.tag_projection_layer(states).softmax(dim=-1)


class SrlArchive:
    """An `srl_bert` archive, as a .tar.gz or a folder. A bad one raises `NewsmillError`."""

    def __init__(self, path: Path, device: str = "cpu") -> None:
        contents = read_archive(path)
        weights = _load_weights(path, contents.weights)
        network = _build_network(path, contents.encoder, len(contents.labels))
        _check_weights(path, weights, network.state_dict())
        network.load_state_dict(weights)
        config = network.bert_model.config
        vocabulary = _load_vocabulary(path, contents.tokenizer, config.vocab_size)

        self._network = network.to(device).eval()
        self._device = device
        self._labels = contents.labels
        first, self._transitions = bio_constraints(self._labels)
        self._first = first + _START_SCORE
        self._wordpiece = WordPiece(vocabulary, unk_token="[UNK]", max_input_chars_per_word=100)
        self._lowercase = "uncased" in contents.tokenizer
        self._cls, self._sep = vocabulary["[CLS]"], vocabulary["[SEP]"]
        self._room = config.max_position_embeddings - 2

    def tags(self, words: Sequence[str], predicates: Sequence[int]) -> list[list[str]]:
        """For each predicate, an index into `words`, the BIO tag of every word.

        Where AllenNLP would fail on a sentence too long for the encoder, each predicate is read
        in the widest window round it that fits, and words outside that window are `O`.
        """
        if not all(0 <= index < len(words) for index in predicates):
            raise IndexError(f"predicates {list(predicates)} are not all among {len(words)} words")
        pieces, edges = self._split(words)
        tags = []
        for start in range(0, len(predicates), _FRAMES_PER_BATCH):
            tags += self._tag_batch(pieces, edges, predicates[start : start + _FRAMES_PER_BATCH])
        return tags

    def arguments(self, words: Sequence[str], predicates: Sequence[int]) -> list[list[Argument]]:
        """For each predicate, its spans under the archive's role names, without the verb's `V`."""
        return [
            [span for span in decode_arguments(_open_spans(tags)) if span.role != "V"]
            for tags in self.tags(words, predicates)
        ]

    def _split(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """Piece ids, and edges such that word i is `pieces[edges[i] : edges[i + 1]]`."""
        pieces: list[int] = []
        edges = [0]
        for word in words:
            # WordPiece alone, as AllenNLP does: no splitting at punctuation, and accents stay.
            for part in (word.lower() if self._lowercase else word).split():
                pieces += [piece.id for piece in self._wordpiece.tokenize(part)]
            edges.append(len(pieces))
        return pieces, edges

    def _tag_batch(
        self, pieces: list[int], edges: list[int], predicates: Sequence[int]
    ) -> list[list[str]]:
        # A sentence's windows are equally wide, so nothing is padded.
        width = min(len(pieces), self._room)
        starts = [max(0, min(edges[i] - width // 2, len(pieces) - width)) for i in predicates]
        rows = [[self._cls, *pieces[start : start + width], self._sep] for start in starts]
        marks = [
            [0, *(int(edges[i] <= at < edges[i + 1]) for at in range(start, start + width)), 0]
            for i, start in zip(predicates, starts, strict=True)
        ]
        with torch.inference_mode():
            inputs = torch.tensor([rows, marks], device=self._device)
            probabilities = self._network(*inputs).cpu().numpy()
        # AllenNLP sums probabilities, not their logarithms, and includes [CLS] and [SEP].
        paths = viterbi(probabilities, [width + 2] * len(rows), self._first, self._transitions)
        # A word takes its first piece's tag. A blank last word has none, and takes that of [SEP].
        reach = width + (width == len(pieces))
        return [
            [
                self._labels[path[edge - start + 1]] if 0 <= edge - start < reach else "O"
                for edge in edges[:-1]
            ]
            for path, start in zip(paths, starts, strict=True)
        ]


def _open_spans(tags: Sequence[str]) -> list[str]:
    """Turn an `I-X` that continues nothing into `B-X`: its `B-X` fell on no word's first piece."""
    return [
        f"B{tag[1:]}" if tag[0] == "I" and previous[2:] != tag[2:] else tag
        for previous, tag in zip(["O", *tags], tags, strict=False)
    ]


def _load_weights(path: Path, data: bytes) -> dict[str, torch.Tensor]:
    try:
        weights = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        cause = "weights.th is damaged or holds more than tensors, and could run code if loaded"
        raise ArchiveError.at(path, cause) from error
    except Exception as error:  # Malformed bytes surface as almost any exception.
        raise ArchiveError.at(path, f"weights.th is damaged ({error!r})") from error
    if not isinstance(weights, dict) or not all(
        isinstance(key, str) and isinstance(value, torch.Tensor) for key, value in weights.items()
    ):
        raise ArchiveError.at(path, "weights.th is not a dictionary of named tensors")
    return {key: value for key, value in weights.items() if not key.startswith(_UNUSED_WEIGHTS)}


def _check_weights(
    path: Path, weights: dict[str, torch.Tensor], expected: dict[str, torch.Tensor]
) -> None:
    if missing := expected.keys() - weights.keys():
        raise ArchiveError.at(path, f"weights.th lacks {min(missing)} ({len(missing)} missing)")
    if unknown := weights.keys() - expected.keys():
        raise ArchiveError.at(path, f"weights.th has {min(unknown)} ({len(unknown)} unknown)")
    for key, tensor in expected.items():
        if weights[key].shape != tensor.shape:
            raise ArchiveError.at(
                path,
                f"{key} has shape {list(weights[key].shape)}, but the config and labels "
                f"call for {list(tensor.shape)}",
            )


def _build_network(path: Path, encoder: str | dict[str, Any], labels: int) -> _Network:
    source = _read_model_file(path, encoder, "config.json") if isinstance(encoder, str) else None
    try:
        settings: Any = encoder if source is None else json.loads(source)
        config = BertConfig(**{key: settings[key] for key in _ENCODER_SETTINGS if key in settings})
        network = _Network(config, labels)
    except Exception as error:  # transformers has no one type for a bad setting.
        raise ArchiveError.at(path, f"model.bert_model is no BERT config ({error!r})") from error
    if config.type_vocab_size < 2:
        raise ArchiveError.at(path, "the encoder needs two token types to mark the predicate")
    return network


def _load_vocabulary(path: Path, name: str, limit: int) -> dict[str, int]:
    lines = _read_model_file(path, name, "vocab.txt").removesuffix("\n").split("\n")
    if len(lines) > limit:
        cause = f"the tokenizer {name!r} has {len(lines)} pieces, but the encoder only {limit}"
        raise ArchiveError.at(path, cause)
    vocabulary = {piece: index for index, piece in enumerate(lines)}
    for piece in ("[CLS]", "[SEP]", "[UNK]"):
        if piece not in vocabulary:
            raise ArchiveError.at(path, f"the tokenizer {name!r} lacks {piece}")
    return vocabulary


def _read_model_file(path: Path, name: str, filename: str) -> str:
    """A file that the archive only refers to, from a folder or the model hub."""
    try:
        file = Path(name, filename) if Path(name).is_dir() else cached_file(name, filename)
        if file is None:
            raise FileNotFoundError(filename)
        return Path(file).read_text(encoding="utf-8")
    except (OSError, ValueError) as error:
        cause = f"it needs {filename} from the folder or hub model {name!r} ({error})"
        raise ArchiveError.at(path, cause) from error
