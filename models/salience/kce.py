"""Kernel centrality estimation (Liu et al. 2018), the paper's strongest baseline."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from models.common.examples import Example
from models.common.pretrained import load_text_encoder, piece_vectors
from models.salience.mentions import mentions
from models.salience.settings import SalienceSettings
from schemas.records import QUANTITIES, Document

_MEANS = [1.0, *np.linspace(0.9, -0.9, 10)]
_SIGMAS = [0.001, *[0.1] * 10]


class Kce(nn.Module):
    """Scores an event by the votes of the document's lemmas and entities, and by features.

    Liu et al. pretrain a vector for each lemma and linked entity. We have no links, so each
    name is the mean of its pieces' vectors, which start from the encoder's and are trained.
    """

    means: Tensor
    sigmas: Tensor

    def __init__(self, settings: SalienceSettings) -> None:
        super().__init__()
        self.settings = settings
        self._tokenizer, encoder, _ = load_text_encoder(settings.encoder)
        vectors = piece_vectors(encoder, settings.embedding_size)
        self.embedding = nn.EmbeddingBag.from_pretrained(vectors * 0.1, freeze=False)
        self.features = nn.Linear(7, 1, bias=False)
        self.output = nn.Linear(len(_MEANS) + 1, 1, bias=False)
        nn.init.constant_(self.features.weight, 0.01)  # Keeps the tanh off its flat ends.
        for name, values in (("means", _MEANS), ("sigmas", _SIGMAS)):
            self.register_buffer(name, torch.tensor(values).float(), persistent=False)

    def cache_key(self) -> dict[str, Any]:
        """All that `example` depends on."""
        return {"kce": self.settings.encoder}

    def example(self, document: Document) -> Example:
        """The voters are the distinct event lemmas, followed by the distinct entities."""
        lemmas = Counter(event.lemma for event in document.events)
        named = [entity for entity in document.entities if entity.label not in QUANTITIES]
        texts = [document.span_text(entity).lower() for entity in named]
        entities = Counter(texts)
        pieces = self._tokenizer([*lemmas, *entities], add_special_tokens=False)["input_ids"]
        starts = [sentence.start for sentence in document.sentences]
        own, numbers = ({key: i for i, key in enumerate(keys)} for keys in (lemmas, entities))
        return mentions(document) | {
            "pieces": np.array([piece for voter in pieces for piece in voter], np.int64),
            "piece_counts": np.array(list(map(len, pieces))),
            "weights": np.array([*lemmas.values(), *entities.values()], np.float32),
            "lemmas": len(lemmas),
            "voter": np.array([own[event.lemma] for event in document.events]),
            "sentence": np.array([event.sentence for event in document.events]),
            "entity": np.array([len(lemmas) + numbers[text] for text in texts], np.int64),
            "entity_sentence": np.searchsorted(starts, [e.start for e in named], "right") - 1,
        }

    def forward(self, examples: Sequence[Example], asked: Tensor) -> Tensor:
        """The scores of the `asked` events, which are numbered through the whole batch."""
        pieces, counts = (
            torch.as_tensor(np.concatenate([e[name] for e in examples]), device=asked.device)
            for name in ("pieces", "piece_counts")
        )
        voters = nn.functional.normalize(self.embedding(pieces, counts.cumsum(0) - counts))
        each = voters.split([len(example["weights"]) for example in examples])
        return torch.cat(list(map(self._score, examples, each)))[asked]

    def _score(self, example: Example, voters: Tensor) -> Tensor:
        def field(name: str) -> Tensor:
            return torch.as_tensor(example[name], device=voters.device)

        lemmas, weights = example["lemmas"], field("weights")
        cosines = voters[:lemmas] @ voters.T  # [lemmas, voters]
        distances = (cosines[:, None] - self.means[:, None]) / self.sigmas[:, None]
        kernels = (-0.5 * distances.square()).clamp(min=-40).exp() @ (weights / weights.sum())
        votes = kernels.clamp(min=1e-10).log()[field("voter")]  # [events, kernels]

        cosines = cosines[field("voter")]
        near = field("sentence")[:, None] == field("entity_sentence")
        local = nn.functional.pad(cosines[:, field("entity")], (0, 1))  # There may be no entity.
        near = nn.functional.pad(near, (0, 1))
        location, frequency = field("features").T[:2]
        features = [
            frequency.log(),
            location / 10,
            (cosines[:, :lemmas].sum(1) - 1) / max(lemmas - 1, 1),
            cosines[:, lemmas:].sum(1) / max(len(voters) - lemmas, 1),
            (local * near).sum(1) / near.sum(1).clamp(min=1),
            local.masked_fill(~near, -1).amax(1) * near.any(1),
            local.masked_fill(~near, 1).amin(1) * near.any(1),
        ]
        summary = self.features(torch.stack(features, 1)).tanh()
        # The logarithms reach -23, and the features' summary only 1.
        scores: Tensor = self.output(torch.cat([0.1 * votes, 5 * summary], 1))
        return scores[:, 0]
