"""Writes a BERT's forward pass as an ONNX graph, node by node.

A traced graph spends nearly half its time outside the matrix products. This one uses ONNX
Runtime's fused operators, and pads sentences only for attention.
"""

from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

_RUNTIME = "com.microsoft"
_FUSED = ("FusedMatMul", "Gelu")
_INPUTS = {  # As `WordPieces.packed_inputs` makes them.
    "pieces": ["pieces"],
    "positions": ["pieces"],
    "padded": ["windows", "width"],
    "unpadded": ["pieces"],
    "first_pieces": ["tokens"],
    "last_pieces": ["tokens"],
}


def read_layers(count: int) -> list[int]:
    """The three layers, from 0, whose outputs the heads read. Syntax is in the lower ones."""
    return [-(-count * third // 3) - 1 for third in (1, 2, 3)]


class _Graph:
    """Collects nodes. An operand is another node's name, or a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *operands: Any, outputs: int = 1, **attributes: Any) -> Any:
        names = [f"{operator}_{len(self.nodes)}_{index}" for index in range(outputs)]
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        domain = _RUNTIME if operator in _FUSED else None
        self.nodes.append(
            helper.make_node(operator, inputs, names, names[0], domain=domain, **attributes)
        )
        return names if outputs > 1 else names[0]

    def _constant(self, value: Any) -> str:
        array = value.detach().cpu().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def dense(self, hidden: str, *layers: Any) -> str:
        """Linear layers' outputs, side by side."""
        product = self.add("MatMul", hidden, torch.cat([layer.weight for layer in layers]).T)
        return str(self.add("Add", product, torch.cat([layer.bias for layer in layers])))

    def add_and_norm(self, left: str, right: str, norm: Any) -> str:
        """In two nodes, since SkipLayerNormalization is not vectorised, and five times as slow."""
        operands = (self.add("Add", left, right), norm.weight, norm.bias)
        return str(self.add("LayerNormalization", *operands, epsilon=norm.eps))


class _Layout:
    """Where the pieces lie when padded. Every layer's attention uses the same nodes."""

    def __init__(self, graph: _Graph) -> None:
        add = graph.add
        self.padded = add("Unsqueeze", "padded", [1])
        self.positions = add("Unsqueeze", "positions", [1])
        self.window_starts = add("Unsqueeze", add("Sub", "unpadded", "positions"), [1])
        self.width = add("Gather", add("Shape", "padded"), 1)
        counts = add("Unsqueeze", add("Cast", "piece_counts", to=TensorProto.INT64), [1, 2, 3])
        live = add("Less", add("Range", 0, self.width, 1), counts)
        self.mask = add("Where", live, np.float32(0), np.float32(-1e4))


def _attend(graph: _Graph, joined: str, heads: int, size: int, layout: _Layout) -> str:
    """Gathers straight into [windows, heads, width, size], which beats MultiHeadAttention."""
    add, each = graph.add, np.arange(heads)
    rows, places = add("Reshape", joined, [-1, size]), add("Mul", layout.padded, 3 * heads)
    query, key, value = (
        add("Gather", rows, add("Add", places, each[:, None] + part * heads)) for part in range(3)
    )
    scores = add("FusedMatMul", query, key, transB=1, alpha=size**-0.5)
    context = add("MatMul", add("Softmax", add("Add", scores, layout.mask)), value)
    first = add("Add", add("Mul", layout.window_starts, heads), layout.positions)
    wanted = add("Add", first, add("Mul", layout.width, each))
    context = add("Gather", add("Reshape", context, [-1, size]), wanted)
    return str(add("Reshape", context, [-1, heads * size]))


def _layer(graph: _Graph, hidden: str, layer: Any, layout: _Layout) -> str:
    """`hidden` is [pieces, size]: all the windows, end to end."""
    attention, mixed, feed = layer.attention.self, layer.attention.output, layer.output
    size = attention.attention_head_size
    heads = attention.query.out_features // size  # Pruning leaves each layer its own number.
    joined = graph.dense(hidden, attention.query, attention.key, attention.value)
    context = _attend(graph, joined, heads, size, layout)
    hidden = graph.add_and_norm(graph.dense(context, mixed.dense), hidden, mixed.LayerNorm)
    inner = graph.add("Gelu", graph.dense(hidden, layer.intermediate.dense))
    return graph.add_and_norm(graph.dense(inner, feed.dense), hidden, feed.LayerNorm)


def encoder_graph(bert: Any) -> onnx.ModelProto:
    """The float graph. Its output is each token's vectors from `read_layers`, side by side."""
    graph, tables, size = _Graph(), bert.embeddings, bert.config.hidden_size
    places = tables.position_embeddings.weight + tables.token_type_embeddings.weight[0]
    words = graph.add("Gather", tables.word_embeddings.weight, "pieces")
    hidden = graph.add_and_norm(words, graph.add("Gather", places, "positions"), tables.LayerNorm)
    layers, layout = [], _Layout(graph)
    for layer in bert.encoder.layer:
        hidden = _layer(graph, hidden, layer, layout)
        layers.append(hidden)
    read = graph.add("Concat", *(layers[index] for index in read_layers(len(layers))), axis=1)
    ends = [graph.add("Gather", read, name) for name in ("first_pieces", "last_pieces")]
    mean = graph.add("Mul", graph.add("Add", *ends), np.float32(0.5))
    graph.nodes.append(helper.make_node("Identity", [mean], ["vectors"]))
    describe = helper.make_tensor_value_info
    inputs = [describe(name, TensorProto.INT64, shape) for name, shape in _INPUTS.items()]
    inputs.append(describe("piece_counts", TensorProto.INT32, ["windows"]))
    outputs = [describe("vectors", TensorProto.FLOAT, ["tokens", 3 * size])]
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
