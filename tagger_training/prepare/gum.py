"""GUM: elementary discourse units, as character offsets in each document's text."""

import re
from pathlib import Path

from tagger_training.gold import Record
from tagger_training.prepare.conllu import ConlluSentence, read_conllu
from tagger_training.prepare.files import GoldFiles, reading
from tagger_training.prepare.sources import Repository, Sources

GUM = Repository(
    "amir-zeldes/gum",
    "72ce5ac14978a324c2fd18d49484e65292cbe316",
    ("dep", "splits.md", "LICENSE.txt"),
)

# The licence of each genre's texts. Reddit is absent because GUM withholds its words.
_LICENCES = {
    **dict.fromkeys(("academic", "court"), "CC-BY-4.0"),
    **dict.fromkeys(("interview", "news"), "CC-BY-2.5"),
    **dict.fromkeys(("conversation", "textbook", "vlog"), "CC-BY"),
    "speech": "public domain",
    **dict.fromkeys(("bio", "voyage"), "CC-BY-SA-3.0"),
    **dict.fromkeys(("fiction", "whow"), "CC-BY-NC-SA-3.0"),
    **dict.fromkeys(("essay", "letter", "podcast"), "CC-BY-NC-SA-4.0"),
}


def convert(sources: Sources) -> GoldFiles:
    """The official splits without Reddit, and with no non-commercial text in training."""
    root = sources.checkout(GUM)
    files: GoldFiles = {}
    with reading(root / "splits.md"):
        sections = re.split(r"(?m)^## +(\w+)", (root / "splits.md").read_text(encoding="utf-8"))
        listings = dict(zip(sections[1::2], sections[2::2], strict=True))
        for split in ("train", "dev", "test"):
            files[f"edu/gum.{split}"] = [
                _document(root / "dep" / f"{name}.conllu", genre)
                for name, genre in sorted(re.findall(r"(GUM_([a-z]+)_\S+)", listings[split]))
                if genre != "reddit" and not (split == "train" and "-NC" in _LICENCES[genre])
            ]
    return files


def _document(path: Path, genre: str) -> Record:
    sentences = read_conllu(path)
    licence, header = _LICENCES[genre], sentences[0].comments
    terms = "share-alike" if "-SA" in licence else "attribution"
    with reading(path):
        return {
            "id": path.stem,
            "source": "gum-11.1",
            "genre": genre,
            "licence": licence,
            "licence_class": "non-commercial" if "-NC" in licence else terms,
            "title": header.get("meta::title"),
            "author": header.get("meta::author"),
            "url": header.get("meta::sourceURL"),
            **_layout(sentences),
        }


def _layout(sentences: list[ConlluSentence]) -> Record:
    """The text, and the spans of its sentences, EDUs and tokens."""
    text = ""
    spans, tokens = [], []
    edus: list[list[int]] = []
    for comments, words in sentences:
        if text:
            text += "\n\n" if "newpar" in comments else " "
        start = end = len(text)
        text += comments["text"]
        for index, word in enumerate(words):
            at = text.find(word.form, end)
            if at < 0:
                raise ValueError(f"{word.form!r} is not in the text of {comments['sent_id']}")
            end = at + len(word.form)
            tokens.append([at, end])
            if index == 0 or "Discourse" in word.misc:
                edus.append([at, end])
            edus[-1][1] = end
        spans.append([start, end])
    return {"text": text, "sentences": spans, "edus": edus, "tokens": tokens}
