"""What the subevent head is told of each event. Trained weights depend on every detail here."""

import functools
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger.inputs import layers_of
from transforms.annotation.tagger.mentions import Mention

TRAIT_ROWS, BAGS, BAG_SIZE = 8191, 5, 256
# The columns of `places`. Those from `LEMMA` on are only compared.
NUMBER, SENTENCE, GOVERNOR, LEMMA, FRAME, SUBJECT, TIME = range(7)

_CONTENT = ("NN", "CD", "JJ", "VB")
_TIMES, _SPOTS = ("DATE", "TIME"), ("GPE", "LOC", "FAC", "EVENT")
_QUOTES = frozenset('"\u201c\u201d')


@functools.lru_cache(maxsize=30_000)
def _hash(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


def event_vectors(sentence: Sentence, tokens: Sequence[int]) -> np.ndarray:
    """Each trigger's low and last layer, and its sentence's gist, in half precision."""
    low, _, last, _ = layers_of(sentence)
    content = [index for index, tag in enumerate(sentence.tags) if tag[:2] in _CONTENT]
    gist = low[content].sum(axis=0) * (2 / max(1, len(content)))
    rows = list(tokens)
    gists = np.tile(gist.astype(np.float16), (len(rows), 1))
    return np.hstack([low[rows], last[rows], gists], dtype=np.float16)


class _Scene:
    """What a sentence's events have in common."""

    def __init__(self, sentence: Sentence) -> None:
        self.lemmas = [lemma.lower() for lemma in sentence.lemmas]
        self.content = [i for i, tag in enumerate(sentence.tags) if tag[:2] in _CONTENT]
        self.dependents: list[list[int]] = [[] for _ in self.lemmas]
        for token, head in enumerate(sentence.heads):
            if head != token:
                self.dependents[head].append(token)
        spans = [(e.label, self.lemmas[e.start : e.end]) for e in sentence.entities]
        dates = [word for label, words in spans if label in _TIMES for word in words]
        spots = [word for label, words in spans if label in _SPOTS for word in words]
        names = [self.lemmas[i] for i in self.content if sentence.tags[i].startswith("NNP")]
        self.bags = np.zeros((BAGS - 1, BAG_SIZE), dtype=bool)
        content = [self.lemmas[i] for i in self.content]
        for bag, words in zip(self.bags, (content, names, dates, spots), strict=True):
            bag[_slots(words)] = True
        root = next(token for token, head in enumerate(sentence.heads) if token == head)
        self.traits = [
            _hash("root", sentence.tags[root]),
            _hash("opens", self.lemmas[0] if not sentence.tags[0].startswith("NN") else ""),
            _hash("date", *map(_kind_of_date, dates[-1:])),
            _hash("first date", *map(_kind_of_date, dates[:1])),
            _hash("placed", bool(spots), not _QUOTES.isdisjoint(sentence.words)),
        ]


def _kind_of_date(word: str) -> str:
    if word[0].isdigit():
        return "year" if len(word) == 4 and word.isdigit() else "figure"
    return "weekday" if word.endswith("day") and word[:3] not in ("day", "tod", "yes") else word


def _traits(sentence: Sentence, scene: _Scene, mention: Mention) -> list[int]:
    token, words = mention.token, sentence.words
    helpers = {sentence.deps[i]: words[i].lower() for i in reversed(scene.dependents[token])}
    head = sentence.heads[token]
    times = [argument.start for argument in mention.arguments if argument.role == "ARGM-TMP"]
    return [
        _hash("frame", mention.frame),
        _hash("tag", sentence.tags[token], "auxpass" in helpers),
        _hash("dep", sentence.deps[token]),
        _hash(
            "under", scene.lemmas[head] if sentence.deps[token] == "pobj" else sentence.tags[head]
        ),
        _hash("aux", helpers.get("aux"), "neg" in helpers),
        _hash("det", helpers.get("det"), "poss" in helpers),
        _hash("mark", helpers.get("mark")),
        _hash("when", *(_kind_of_date(scene.lemmas[start]) for start in times[:1])),
        _hash("quoted", sum(word in _QUOTES for word in words[:token]) % 2),
        _hash("sentence", min(mention.sentence.bit_length(), 6)),
        _hash("sure", int(mention.logits[0] // 2)),
        *scene.traits,
    ]


def _argument_words(scene: _Scene, mention: Mention, roles: Sequence[str]) -> list[str]:
    spans = [range(start, end) for role, start, end in mention.arguments if role in roles]
    return [scene.lemmas[i] for span in spans for i in scene.content if i in span]


def _slots(words: Iterable[str]) -> list[int]:
    return [_hash(word) % BAG_SIZE for word in words]


def event_inputs(
    sentences: Sequence[Sentence], mentions: Sequence[Mention]
) -> dict[str, np.ndarray]:
    """The arguments of the subevent graph, one row a mention. Floats are stored small."""
    scenes = {number: _Scene(sentences[number]) for number in {m.sentence for m in mentions}}
    numbers = {(mention.sentence, mention.token): n for n, mention in enumerate(mentions)}
    counts = Counter(lemma.lower() for sentence in sentences for lemma in sentence.lemmas)
    bags = np.zeros((len(mentions), BAGS, BAG_SIZE), dtype=bool)
    traits, places, seen = [], [], Counter[str]()
    for number, mention in enumerate(mentions):
        sentence, scene = sentences[mention.sentence], scenes[mention.sentence]
        lemma = scene.lemmas[mention.token]
        frequency = (min(counts[lemma], 4 + counts[lemma].bit_length()), min(seen[lemma], 2))
        traits.append([*_traits(sentence, scene, mention), _hash("frequency", *frequency)])
        seen[lemma] += 1
        actors = _argument_words(scene, mention, ("ARG0", "ARG1", "ARG2"))
        bags[number, 0, _slots(actors)] = True
        bags[number, 1:] = scene.bags
        governor = mention.token
        while sentence.heads[governor] != governor:
            governor = sentence.heads[governor]
            if (mention.sentence, governor) in numbers:
                break
        spans = {role: scene.lemmas[a:b] for role, a, b in reversed(mention.arguments)}
        compared = (
            lemma,
            mention.frame,
            *(" ".join(spans.get(r, [])) for r in ("ARG0", "ARGM-TMP")),
        )
        above = numbers.get((mention.sentence, governor), number)
        hashes = (_hash(value) if value else -1 - number for value in compared)
        places.append([number, mention.sentence, above, *hashes])
    return {
        "vectors": np.stack([mention.vector for mention in mentions]),
        "traits": np.array(traits, dtype=np.int64) % TRAIT_ROWS,
        "places": np.array(places, dtype=np.int64),
        "bags": bags,
    }
