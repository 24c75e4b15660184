"""The parse as other tools require it: one tree a sentence."""

from schemas.records import Document


def sentence_trees(document: Document) -> list[tuple[int, str]] | None:
    """Each token's head and label, or None without a parse. Further roots hang from the first."""
    if document.heads is None or document.deps is None:
        return None
    arcs = list(zip(document.heads, document.deps, strict=True))
    for sentence in document.sentences:
        tokens = range(sentence.start, sentence.end)
        roots = [
            token for token in tokens if arcs[token][0] == token or arcs[token][0] not in tokens
        ]
        for token in roots:
            arcs[token] = (roots[0], "ROOT" if token == roots[0] else "dep")
    return arcs
