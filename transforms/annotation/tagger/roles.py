"""Semantic roles as BIO labels, and their decoding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

EVENT_ROLES = ("ARG0", "ARG1", "ARGM-TMP", "ARGM-LOC")
# Spans are found with these labels, which keeps the search small. Each of the last four stands
# for all the roles that begin so, and a second output tells those apart.
ROLES = (*EVENT_ROLES, "ARG2", "ARGM-ADV", "ARGM-MNR", "R-", "C-", "ARGM", "ARG")
LABELS = ("O", *(f"{edge}-{role}" for role in ROLES for edge in "BI"))

Floats = NDArray[np.float32]


class Argument(NamedTuple):
    """A role's span within a sentence."""

    role: str
    start: int
    end: int


def coarse_role(role: str) -> str | None:
    """The one of `ROLES` that stands for a PropBank role."""
    return next((name for name in ROLES if role.startswith(name)), None)


def encode_arguments(arguments: Sequence[Argument], length: int) -> NDArray[np.int64]:
    """Indices into `LABELS`. Of two overlapping spans, the first is kept."""
    labels = np.zeros(length, dtype=np.int64)
    for role, start, end in arguments:
        known = coarse_role(role)
        if known and start < end and not labels[start:end].any():
            labels[start:end] = LABELS.index(f"I-{known}")
            labels[start] = LABELS.index(f"B-{known}")
    return labels


def decode_arguments(labels: Sequence[str]) -> list[Argument]:
    """The spans of a well-formed BIO sequence."""
    arguments: list[Argument] = []
    for index, label in enumerate(labels):
        if label[0] == "B":
            arguments.append(Argument(label[2:], index, index + 1))
        elif label[0] == "I":
            arguments[-1] = arguments[-1]._replace(end=index + 1)
    return arguments


def bio_constraints(labels: Sequence[str]) -> tuple[Floats, Floats]:
    """Penalties for a first label and for [from, to] pairs: `I-X` follows `B-X` or `I-X`."""
    forbidden = np.float32(-1e4)
    first = np.array([label[0] == "I" for label in labels])
    pairs = np.array([[b[0] == "I" and a[2:] != b[2:] for b in labels] for a in labels])
    return first * forbidden, pairs * forbidden


def viterbi(
    scores: Floats, lengths: Sequence[int], first: Floats, transitions: Floats
) -> list[list[int]]:
    """The best label sequence for each row of `scores`, [rows, steps, labels]."""
    best = np.empty_like(scores)
    best[:, 0] = scores[:, 0] + first
    for step in range(1, scores.shape[1]):
        arriving = best[:, step - 1].T[:, :, None] + transitions[:, None, :]  # [from, rows, to]
        best[:, step] = arriving.max(axis=0) + scores[:, step]
    paths = np.zeros(scores.shape[:2], dtype=np.int64)
    last_steps = np.array(lengths) - 1
    following = np.zeros(len(scores), dtype=np.int64)
    for step in reversed(range(scores.shape[1])):
        onward = transitions.T[following] * (step < last_steps)[:, None]
        following = paths[:, step] = (best[:, step] + onward).argmax(axis=1)
    return [path[:length].tolist() for path, length in zip(paths, lengths, strict=True)]
