"""Writes a trained network as the int8 files that the pipeline loads."""

import gzip
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from tagger_training.network import Network
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.inputs import WordPieces, argument_inputs

# Beside the tagger's folder: the same graphs before quantising, to measure what that costs.
FLOAT_FOLDER = "weights-float"


@torch.no_grad()
def export_network(network: Network, tokenizer: Tokenizer, folder: Path) -> None:
    """Writes the two graphs, the CRF's transitions, the tokenizer and untuned settings."""
    network = network.cpu().eval()
    network.encoder.bert.set_attn_implementation("eager")
    folder.mkdir(parents=True, exist_ok=True)
    for place in (folder, folder.with_name(FLOAT_FOLDER)):  # It fits only the earlier encoder.
        (place / files.EDUS).unlink(missing_ok=True)
    vocabulary = WordPieces(tokenizer)
    windows = [next(vocabulary.windows(_placeholder(length))) for length in (7, 5)]
    inputs = {k: torch.from_numpy(v) for k, v in vocabulary.encoder_inputs(windows).items()}
    export_graph(network.encoder, inputs, ["vectors", "states", "logits"], folder / files.ENCODER)

    pairs = argument_inputs(windows, [(0, 1), (0, 2), (1, 3)])
    inputs = {"states": network.encoder(**inputs)[1]}
    inputs |= {name: torch.from_numpy(array) for name, array in pairs.items()}
    export_graph(network.arguments, inputs, ["scores"], folder / files.ARGUMENTS)

    transitions = network.arguments.transitions().numpy().astype(np.float32)
    (folder / files.TRANSITIONS).write_bytes(safetensors.numpy.save({"transitions": transitions}))
    (folder / files.TOKENIZER).write_bytes(gzip.compress(tokenizer.to_str().encode(), mtime=0))
    (folder / files.SETTINGS).write_text(files.TaggerSettings().to_json())


def _placeholder(length: int) -> Sentence:
    words = ["word"] * length
    return Sentence(words, list(range(length)), words, words, words, [0] * length, [])


@torch.no_grad()
def export_graph(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: list[str], path: Path
) -> None:
    """Writes a module as an int8 graph, whose first two dimensions may vary."""
    dimensions = {name: tensor.dim() for name, tensor in inputs.items()} | dict.fromkeys(outputs, 2)
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(min(count, 2))}
        for name, count in dimensions.items()
    }
    full = path.parent.with_name(FLOAT_FOLDER) / path.name
    full.parent.mkdir(exist_ok=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer's advice on batch sizes does not apply.
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            str(full),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
        # Without VNNI, x86 sums int8 products in 16 bits. Seven-bit weights cannot overflow
        # them, so quality is the same with and without it.
        quantize_dynamic(
            full,
            path,
            op_types_to_quantize=["MatMul", "Gather", "LSTM"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
