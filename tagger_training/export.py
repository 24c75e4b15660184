"""Writes a trained network as the int8 files that the pipeline loads."""

import gzip
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from onnx import TensorProto
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from tagger_training.network import Network
from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.inputs import WordPieces, argument_inputs


@torch.no_grad()
def export_network(network: Network, tokenizer: Tokenizer, folder: Path) -> None:
    """Writes the two graphs, the CRF's transitions, the tokenizer and untuned settings."""
    network = network.cpu().eval()
    network.encoder.bert.set_attn_implementation("eager")
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary = WordPieces(tokenizer)
    windows = [next(vocabulary.windows(placeholder(length))) for length in (7, 5)]
    inputs = {k: torch.from_numpy(v) for k, v in vocabulary.encoder_inputs(windows).items()}
    export_graph(network.encoder, inputs, ["vectors", "states", "logits"], folder / files.ENCODER)

    pairs = argument_inputs(windows, [(0, 1), (0, 2), (1, 3)])
    inputs = {"states": network.encoder(**inputs)[1]}
    inputs |= {name: torch.from_numpy(array) for name, array in pairs.items()}
    export_graph(network.arguments, inputs, ["scores"], folder / files.ARGUMENTS)

    transitions = network.arguments.transitions().numpy().astype(np.float32)
    (folder / files.TRANSITIONS).write_bytes(safetensors.numpy.save({"transitions": transitions}))
    (folder / files.TOKENIZER).write_bytes(gzip.compress(tokenizer.to_str().encode(), mtime=0))
    files.TaggerSettings(format=1).save(folder)


def placeholder(length: int) -> Sentence:
    """A sentence to trace a graph with."""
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
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer's advice on batch sizes does not apply.
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            str(float_twin(path)),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    quantise(path)


def float_twin(path: Path) -> Path:
    """Where a graph is kept before quantising, so that one can measure what that costs."""
    folder = path.parent.with_name(f"{path.parent.name}-float")
    folder.mkdir(exist_ok=True)
    return folder / path.name


def quantise(path: Path) -> None:
    """Writes the graph at `float_twin(path)` with int8 weights."""
    # Without VNNI, x86 sums int8 products in 16 bits. Seven-bit weights cannot overflow them,
    # so quality is the same with and without it.
    quantize_dynamic(
        float_twin(path),
        path,
        op_types_to_quantize=["MatMul", "Gather", "LSTM"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},  # Fused operators' outputs.
    )
