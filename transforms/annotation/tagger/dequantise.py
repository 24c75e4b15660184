"""Turns an int8 graph back into a floating-point one, for GPUs.

ONNX Runtime has no CUDA kernels for dynamically quantised operators, and would quietly run them
on the CPU.
"""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper


def dequantise(content: bytes) -> bytes:
    """The same graph, with its matrix products and LSTMs on the weights' real values."""
    model = onnx.load_from_string(content)
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    makers = {name: node for node in graph.node for name in node.output}

    def real(weights: str, scale: str, zero: str, for_lstm: bool = False) -> str:
        codes, scales, zeros = (numpy_helper.to_array(stored[n]) for n in (weights, scale, zero))
        if for_lstm:  # Stored as [directions, inputs, gates]; LSTM wants the gates first.
            codes, scales, zeros = codes.transpose(0, 2, 1), scales[..., None], zeros[..., None]
        name = f"{weights}_real"
        stored[name] = numpy_helper.from_array((codes.astype(np.float32) - zeros) * scales, name)
        return name

    def replacement(node: onnx.NodeProto) -> onnx.NodeProto:
        if node.op_type == "DynamicQuantizeLSTM":
            inputs = list(node.input)
            inputs[1] = real(inputs[1], inputs[8], inputs[9], for_lstm=True)
            inputs[2] = real(inputs[2], inputs[10], inputs[11], for_lstm=True)
            lstm = helper.make_node("LSTM", inputs[:8], node.output, node.name)
            lstm.attribute.extend(node.attribute)
            return lstm
        # A product is stored as Mul(Cast(MatMulInteger(Quantize(x), weights)), Mul(scales)).
        cast = makers.get(node.input[0]) if node.op_type == "Mul" else None
        product = makers.get(cast.input[0]) if cast and cast.op_type == "Cast" else None
        if product is None or product.op_type != "MatMulInteger":
            return node
        weights = real(product.input[1], makers[node.input[1]].input[1], product.input[3])
        operands = [makers[product.input[0]].input[0], weights]
        return helper.make_node("MatMul", operands, node.output, product.name)

    nodes = _needed(list(map(replacement, graph.node)), [output.name for output in graph.output])
    used = {name for node in nodes for name in node.input}
    tensors = [tensor for name, tensor in stored.items() if name in used]
    rebuilt = helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors)
    result = helper.make_model(
        rebuilt, opset_imports=model.opset_import, ir_version=model.ir_version
    )
    return bytes(result.SerializeToString())


def _needed(nodes: Sequence[onnx.NodeProto], outputs: Sequence[str]) -> list[onnx.NodeProto]:
    wanted, kept = set(outputs), []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            wanted.update(filter(None, node.input))
            kept.append(node)
    return kept[::-1]
