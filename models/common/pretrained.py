"""Loads a pretrained encoder from the Hugging Face hub or from a folder."""

import hashlib
from pathlib import Path
from typing import Any

import torch

from schemas import NewsmillError


def load_encoder(name: str, layers: int = 0) -> tuple[Any, Any]:
    """The tokenizer and the model, cut to its first `layers` layers unless that is 0."""
    import transformers  # Takes seconds, and some commands do without it.

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name)
        if layers > config.num_hidden_layers:
            raise ValueError(f"it has {config.num_hidden_layers} layers, not {layers}")
        config.num_hidden_layers = layers or config.num_hidden_layers
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        if tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
            raise ValueError("it is not a BERT-like encoder")
        model = transformers.AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise NewsmillError(
            f"Cannot load the encoder {name}: {str(error).splitlines()[0]} (--encoder takes a "
            "name on the Hugging Face hub, or a folder)."
        ) from error
    if hasattr(model, "pooler"):
        model.pooler = None
    return tokenizer, model


def locate(name: str) -> str:
    """A name for an encoder that holds from any working directory."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def weights_digest(model: torch.nn.Module) -> str:
    """Changes when any weight does."""
    digest = hashlib.sha256()
    for weight in model.parameters():
        digest.update(weight.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]


def piece_vectors(model: Any, size: int) -> torch.Tensor:
    """The model's input embeddings, cut to `size` principal components of unit mean variance."""
    vectors = model.get_input_embeddings().weight.detach().double()
    if size > vectors.shape[1]:
        raise NewsmillError(f"The encoder has only {vectors.shape[1]} dimensions, not {size}.")
    vectors = vectors - vectors.mean(0)
    components = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -size:]
    reduced: torch.Tensor = (vectors @ components).float()
    return reduced / reduced.std()
