"""Loads a pretrained encoder from the Hugging Face hub or from a folder."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from schemas import NewsmillError

_FILES = ("config.json", "tokenizer.json", "model.safetensors")


@contextlib.contextmanager
def loading(name: str) -> Iterator[Any]:
    """Gives the transformers library, quietly, and makes its failure to load `name` one line."""
    import transformers  # Takes seconds, and some commands do without it.

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except (OSError, ValueError, SafetensorError) as error:
        raise NewsmillError(
            f"Cannot load the encoder {name}: {str(error).splitlines()[0]} (--encoder takes a "
            "name on the Hugging Face hub, or a folder)."
        ) from error


def downloaded(name: str) -> str:
    """The folder of a hub model that is on this machine, which loads with no request; or `name`."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return name
    paths = [try_to_load_from_cache(name, file) for file in _FILES]
    return str(Path(str(paths[0])).parent) if all(isinstance(p, str) for p in paths) else name


def load_encoder(name: str, layers: int = 0) -> tuple[Any, Any]:
    """The tokenizer and a BERT-like model, cut to its first `layers` layers unless that is 0."""
    with loading(name) as transformers:
        config = transformers.AutoConfig.from_pretrained(name)
        if layers > config.num_hidden_layers:
            raise ValueError(f"it has {config.num_hidden_layers} layers, not {layers}")
        config.num_hidden_layers = layers or config.num_hidden_layers
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        if tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
            raise ValueError("it is not a BERT-like encoder")
        model = transformers.AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
    if hasattr(model, "pooler"):
        model.pooler = None
    return tokenizer, model


def load_text_encoder(name: str) -> tuple[Any, Any, str]:
    """The tokenizer, a model's frozen encoder, and the prefix that asks it for a summary."""
    with loading(name) as transformers:
        source = downloaded(name)
        tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        model = transformers.AutoModel.from_pretrained(source, dtype=torch.float32)
    tasks = getattr(model.config, "task_specific_params", None) or {}
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    prefix = tasks.get("summarization", {}).get("prefix", "")
    return tokenizer, encoder.eval().requires_grad_(False), prefix


def is_summariser(name: str) -> bool:
    """Whether a model writes text, as T5 and BART do. BERT does not, and nor does `none`."""
    if name == "none":
        return False
    with loading(name) as transformers:
        return bool(transformers.AutoConfig.from_pretrained(downloaded(name)).is_encoder_decoder)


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
