"""Reads a base tagger's graphs back into PyTorch's weights, so that any such folder will do."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor
from transformers import AutoConfig, AutoModel

from transforms.annotation.tagger.dequantise import dequantise

_GATES = (0, 2, 3, 1)  # ONNX orders them input, output, forget, cell.


def recover_weights(path: Path) -> dict[str, Tensor]:
    """The `state_dict` of the module that was exported to `path`, as quantising left it."""
    graph = onnx.load_from_string(dequantise(path.read_bytes())).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = {name: array for name, array in stored.items() if name.endswith(("weight", "bias"))}
    for name, codes in stored.items():
        if name.endswith(".weight_quantized"):  # Embedding tables stay in int8.
            table = name.removesuffix("_quantized")
            zero, scale = stored[f"{table}_zero_point"], stored[f"{table}_scale"]
            weights[table] = (codes.astype(np.float32) - zero) * scale
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in stored:
            weights[f"{_module_of(node)}.weight"] = stored[node.input[1]].T
        elif node.op_type == "LSTM":
            inputs, states, biases = (stored[name][0] for name in node.input[1:4])
            names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            for name, array in zip(names, (inputs, states, *np.split(biases, 2)), strict=True):
                gates = np.stack(np.split(array, 4))[list(_GATES)]
                weights[f"{_module_of(node)}.{name}_l0"] = np.concatenate(gates)
    return {name: torch.tensor(array).contiguous() for name, array in weights.items()}


def _module_of(node: onnx.NodeProto) -> str:
    """`trigger.0` for the node `/trigger/trigger.0/MatMul`."""
    scopes = node.name.split("/")[1:]
    name = ".".join(a for a, b in itertools.pairwise(scopes) if not b.startswith(f"{a}."))
    return f"bert.encoder.{name}" if name.startswith("layer.") else name


def recover_bert(weights: dict[str, Tensor], pretrained: str) -> Any:
    """The fine-tuned encoder. `pretrained` names the model that it began as."""
    bert = AutoModel.from_config(AutoConfig.from_pretrained(pretrained), add_pooling_layer=False)
    bert.load_state_dict(
        {name.removeprefix("bert."): w for name, w in weights.items() if name.startswith("bert.")}
    )
    return bert.eval()
