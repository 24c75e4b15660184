"""Faster stand-ins for a frozen encoder's layers on x86 processors."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

_ZERO = 128
_LARGEST_INPUT = 127
_LARGEST_WEIGHT = 63  # AVX2 adds pairs of products in 16 bits, which 8-bit weights would overflow.


class Int8Linear(nn.Module):
    """Multiplies in 8 bits. Each token has its own scale, so an outlier harms no other."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._scales = layer.weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        self._zeros = torch.zeros_like(self._scales, dtype=torch.int64)
        rounded = (layer.weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.weight, self.bias = torch.empty(0), layer.bias  # T5 reads the weight's type.

    def forward(self, inputs: Tensor) -> Tensor:
        scales = inputs.abs().amax(-1, keepdim=True).clamp_(min=1e-12) / _LARGEST_INPUT
        rounded = (inputs / scales).add_(_ZERO + 0.5).to(torch.uint8)
        weights = (self._packed, self._scales, self._zeros)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(scales)
        return outputs if self.bias is None else outputs.add_(self.bias)


class SparseLinear(nn.Module):
    """A ReLU and the layer after it, exactly. In T5 the ReLU lets only 4% through."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = layer.weight.T.contiguous()

    def forward(self, inputs: Tensor) -> Tensor:
        values, width = inputs.numpy().ravel(), inputs.shape[-1]
        active = np.flatnonzero(values > 0)
        starts = np.searchsorted(active, np.arange(0, len(values), width))
        rows, offsets, factors = map(torch.from_numpy, (active % width, starts, values[active]))
        sums = nn.functional.embedding_bag(
            rows, self.weight, offsets, mode="sum", per_sample_weights=factors
        )
        return sums.view(*inputs.shape[:-1], -1)


def _keep_position_bias(attention: Any, limit: int) -> None:
    """T5 would compute its table for each window, and transpose it again in each layer."""
    table = attention.compute_bias(limit, limit).contiguous()
    attention.compute_bias = lambda queries, keys, **_: table[..., :queries, :keys].contiguous()


def speed_up(model: Any, limit: int | None = None) -> None:
    """Replaces the layers of a frozen transformers model. An encoder may `limit` its pieces."""
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return
    relu = getattr(model.config, "feed_forward_proj", None) == "relu"
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear):
            kind = SparseLinear if relu and name.endswith(".wo") else Int8Linear
            model.set_submodule(name, kind(layer))
        elif relu and name.endswith(".act"):
            model.set_submodule(name, nn.Identity())
        elif limit and getattr(layer, "has_relative_attention_bias", False):
            _keep_position_bias(layer, limit)
