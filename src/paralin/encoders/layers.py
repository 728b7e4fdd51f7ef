"""The layers that all encoders are made of. Activations are rows × channels throughout."""

import torch
import torch.nn.functional as F
from torch import Tensor

from paralin.encoders.hardware import Hardware
from paralin.encoders.weights import Weights


class Linear:
    """A matrix product in the hardware's precision, with an optional GELU after it."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, hardware: Hardware, *, gelu: bool = False
    ) -> None:
        self.dtype, self.gelu = hardware.dtype, gelu
        # Hardware without bfloat16 gets the same numbers, eight times as fast, from rounded float32.
        held = torch.float32 if hardware.emulates else self.dtype
        self.bias = None if bias is None else bias.to(self.dtype).to(held)
        self.weight = weight.to(self.dtype).to(held).contiguous()
        if hardware.packs_weights:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight)

    @classmethod
    def load(cls, weights: Weights, name: str, hardware: Hardware, *, gelu: bool = False) -> "Linear":
        """The layer that transformers calls `name`."""
        return cls(weights[f"{name}.weight"], weights[f"{name}.bias"], hardware, gelu=gelu)

    def __call__(self, rows: Tensor) -> Tensor:
        rows = rows.to(self.dtype).to(self.weight.dtype).contiguous()
        if self.weight.is_mkldnn:
            after = ("gelu", [], "none") if self.gelu else ("none", [], "")  # type: ignore[var-annotated]
            return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, *after).to(self.dtype)
        rows = F.linear(rows, self.weight, self.bias).to(self.dtype)
        return gelu_(rows) if self.gelu else rows


def gelu_(rows: Tensor) -> Tensor:
    """The exact GELU, in place."""
    return torch.ops.aten.gelu_(rows)


class Convolution:
    """An unpadded convolution over clips × time × channels, as one matrix product."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, stride: int, hardware: Hardware, *, gelu: bool = False
    ) -> None:
        self.size, self.stride = weight.shape[2], stride
        self.linear = Linear(weight.transpose(1, 2).flatten(1), bias, hardware, gelu=gelu)

    def __call__(self, clips: Tensor) -> Tensor:
        channels = clips.shape[2]
        return self.linear(clips.flatten(1).unfold(1, self.size * channels, self.stride * channels))


class LayerNorm:
    """Layer normalisation, with an optional GELU after it."""

    def __init__(
        self, weights: Weights, name: str, epsilon: float, hardware: Hardware, *, gelu: bool = False
    ) -> None:
        self.scale, self.shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        self.epsilon, self.gelu, self.fused = epsilon, gelu, hardware.has_kernels

    def __call__(self, rows: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        if self.fused:
            from paralin.encoders.kernels import normalise

            return normalise(rows, self.scale, self.shift, self.epsilon, dtype, self.gelu)
        # A CPU takes bfloat16 rows with float32 weights, and a GPU does not.
        kind = rows.dtype if rows.is_cuda else torch.float32
        rows = F.layer_norm(rows, self.scale.shape, self.scale.to(kind), self.shift.to(kind), self.epsilon)
        return (gelu_(rows) if self.gelu else rows).to(dtype)
