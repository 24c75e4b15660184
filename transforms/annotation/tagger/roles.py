"""Semantic roles as BIO labels, and their decoding."""

import itertools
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
    edges = [index for index, label in enumerate(labels) if label[0] != "I"]
    spans = itertools.pairwise([*edges, len(labels)])
    return [Argument(labels[a][2:], a, b) for a, b in spans if labels[a][0] == "B"]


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
    rows, steps, labels = scores.shape
    best = scores.transpose(1, 0, 2).copy()
    best[0] += first
    pairs = np.tile(transitions, rows)  # NumPy is far quicker on long rows than on broadcasts.
    for before, now in zip(best, best.reshape(steps, -1)[1:], strict=False):
        arriving = before.T.repeat(labels, axis=1)  # [from, rows * to]
        arriving += pairs
        now += np.maximum.reduce(arriving)
    onward = np.vstack([transitions.T, np.zeros_like(first)])  # The extra label is a row's end.
    paths = np.full((steps + 1, rows), labels)
    live = np.arange(steps)[:, None] < np.array(lengths)
    for step in reversed(range(steps)):
        chosen = (best[step] + onward.take(paths[step + 1], axis=0)).argmax(axis=1)
        np.copyto(paths[step], chosen, where=live[step])
    return [path[:length] for path, length in zip(paths.T.tolist(), lengths, strict=True)]
