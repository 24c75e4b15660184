"""Turns scores for each token's head into a dependency tree."""

import numpy as np

from transforms.annotation.tagger.features import top_down
from transforms.annotation.tagger.roles import Floats


def best_tree(scores: Floats) -> list[int]:
    """Heads with one root and no cycle, from scores of [token, head]. A root is its own head.

    Nearly always each token's best head makes a tree. Otherwise, the token that loses least by
    it is moved under the part that reaches the root, until all do.
    """
    heads: list[int] = scores.argmax(axis=1).tolist()
    roots = [token for token, head in enumerate(heads) if token == head]
    if len(roots) == 1 and len(top_down(heads)) == len(heads):
        return heads
    losses = scores.max(axis=1, keepdims=True) - scores
    root = int(np.logaddexp.reduce(losses.diagonal()[:, None] - losses, axis=1).argmin())
    np.fill_diagonal(losses, np.inf)
    heads = losses.argmin(axis=1).tolist()
    heads[root] = root
    while len(rooted := top_down(heads)) < len(heads):
        loose = np.setdiff1d(np.arange(len(heads)), rooted)
        options = (
            losses[np.ix_(loose, np.array(rooted))] - losses[loose, np.take(heads, loose)][:, None]
        )
        token, head = np.unravel_index(options.argmin(), options.shape)
        heads[loose[token]] = rooted[head]
    return heads
