"""Random-weight models made by the real allennlp-models. Needs the environment from setup.sh."""

import json
import sys
from pathlib import Path
from typing import Any

import allennlp_models.structured_prediction as structured
import torch
from allennlp.data import Vocabulary
from allennlp.predictors import Predictor

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))
import srl_fixture as fixture

torch.set_num_threads(1)


def write_bert_tokenizer(folder: Path) -> Path:
    """Copy bert-base-uncased's pieces, which setup.sh fetched, to a new folder under `folder`."""
    tokenizer = folder.resolve() / "bert-base-uncased"
    tokenizer.mkdir(parents=True, exist_ok=True)
    pieces = Path(sys.prefix, "share", "bert-base-uncased", "vocab.txt").read_bytes()
    (tokenizer / "vocab.txt").write_bytes(pieces)
    (tokenizer / "config.json").write_text(json.dumps({"model_type": "bert"}))
    return tokenizer


def write_model(folder: Path, tokenizer: Path, encoder: dict[str, Any]) -> dict[str, list[int]]:
    """Write an unpacked archive and return its weights' shapes. `encoder` overrides BERT-base."""
    vocabulary = Vocabulary()
    vocabulary.add_tokens_to_namespace(fixture.LABELS, "labels")
    model = structured.SrlBert(vocabulary, encoder)
    shapes = {key: list(tensor.shape) for key, tensor in model.state_dict().items()}
    model.load_state_dict({key: fixture.seeded_weight(key, shape) for key, shape in shapes.items()})
    config = {
        "dataset_reader": {"type": "srl", "bert_model_name": str(tokenizer)},
        "model": {"type": "srl_bert", "bert_model": encoder},
    }
    vocabulary.save_to_files(str(folder / "vocabulary"))
    (folder / "config.json").write_text(json.dumps(config))
    torch.save(model.state_dict(), folder / "weights.th")
    return shapes


def load_predictor(archive: Path) -> Predictor:
    """The real predictor, on the CPU."""
    return Predictor.from_path(archive, "semantic_role_labeling")


def fits(predictor: Predictor, sentence: str) -> bool:
    """Whether the encoder has room for the sentence. The real predictor fails otherwise."""
    words = [token.text for token in predictor._tokenizer.tokenize(sentence)]
    pieces, _, _ = predictor._dataset_reader._wordpiece_tokenize_input(words)
    return len(pieces) <= predictor._model.bert_model.config.max_position_embeddings
