"""The layers that all encoders are made of."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from paralin.encoders import kernels
from paralin.encoders.hardware import Hardware, has_avx512, has_onednn
from paralin.encoders.rows import INT8, ZERO_LEVEL, Norm, Rows, Scaled, Steps
from paralin.encoders.weights import Weights

NO_STEPS, GELU = Steps(), Steps(gelu=True)
# oneDNN lays weights out for a typical number of rows.
TYPICAL_ROWS = 256


def load_norm(weights: Weights, name: str, epsilon: float) -> Norm:
    """The normalisation that transformers calls `name`."""
    return Norm(weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon)


def finish(hardware: Hardware, rows: Any, into: torch.dtype | None, steps: Steps = NO_STEPS) -> Any:
    """Take `Rows` through `steps`, and give them in the type `into`. With None, only the stream changes."""
    if isinstance(rows, Tensor) and steps is NO_STEPS and into != INT8:
        return rows.to(into)
    if kernels.on_gpu(hardware):
        from paralin.encoders.kernels import gpu

        return gpu.finish(rows, into, steps)
    if isinstance(rows, Scaled) or kernels.on_cpu(hardware, rows.shape[-1]):
        from paralin.encoders.kernels import cpu_rows

        return cpu_rows.finish(rows, into, steps)
    if steps.stream is not None:
        rows = steps.stream.add_(rows)
    if steps.norm:
        rows = F.layer_norm(rows.float(), rows.shape[-1:], *steps.norm)
    if steps.stream is not None and steps.norm_stream:
        steps.stream.copy_(rows)
    return into and (F.gelu(rows) if steps.gelu else rows).to(into)


class Linear:
    """A matrix product in the hardware's precision. `takes` is the type that its rows are brought to."""

    def __init__(self, weight: Tensor, bias: Tensor | None, hardware: Hardware, *, int8: bool = True) -> None:
        self.hardware = hardware
        self.product: _FloatProduct | _Int8Product
        if int8 and hardware.precision == "int8" and kernels.on_cpu(hardware, *weight.shape):
            self.takes, self.product = INT8, _Int8Product(weight, bias, hardware)
        else:
            self.takes, self.product = hardware.dtype, _FloatProduct(weight, bias, hardware)

    @classmethod
    def load(cls, weights: Weights, name: str, hardware: Hardware, *, int8: bool = True) -> "Linear":
        """The layer that transformers calls `name`."""
        return cls(weights[f"{name}.weight"], weights[f"{name}.bias"], hardware, int8=int8)

    def __call__(self, rows: Any, into: torch.dtype | None, steps: Steps = NO_STEPS) -> Any:
        """Multiply `Rows`, and `finish` the product."""
        if isinstance(rows, Tensor):
            rows = finish(self.hardware, rows, self.takes)
        if steps is GELU and isinstance(self.product, _FloatProduct) and kernels.on_gpu(self.hardware):
            return self.product.with_gelu(rows).to(into)
        return finish(self.hardware, self.product(rows), into, steps)


class _FloatProduct:
    def __init__(self, weight: Tensor, bias: Tensor | None, hardware: Hardware) -> None:
        self.dtype = hardware.dtype
        # Hardware without bfloat16 gets the same numbers, eight times as fast, from rounded float32.
        held = torch.float32 if hardware.emulates else self.dtype
        self.bias = (weight.new_zeros(len(weight)) if bias is None else bias).to(self.dtype).to(held)
        self.weight = weight.to(self.dtype).to(held).contiguous()
        if not hardware.is_gpu and has_onednn():
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, TYPICAL_ROWS)

    def __call__(self, rows: Tensor) -> Tensor:
        rows = rows.to(self.weight.dtype).contiguous()
        if self.weight.is_mkldnn:
            return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "").to(
                self.dtype
            )
        return F.linear(rows, self.weight, self.bias).to(self.dtype)

    def with_gelu(self, rows: Tensor) -> Tensor:
        """cuBLAS adds the GELU for nothing. Its formula is off by less than bfloat16's rounding."""
        product = torch._addmm_activation(self.bias, rows.flatten(0, -2), self.weight.T, use_gelu=True)
        return product.unflatten(0, rows.shape[:-1])


class _Int8Product:
    """Each row and each output channel has a scale of its own, and the sums are exact."""

    def __init__(self, weight: Tensor, bias: Tensor | None, hardware: Hardware) -> None:
        from paralin.encoders.kernels import cpu_rows

        # Without VNNI, pairs of products are added in 16 bits, which full weights would overflow.
        most = 127 if has_avx512() and torch.cpu._is_vnni_supported() else 63
        levels, self.scales, _ = cpu_rows.finish(weight, INT8, NO_STEPS, most)
        signed = (levels - ZERO_LEVEL).view(torch.int8)
        self.weight = torch.ops.onednn.qlinear_prepack(signed, [TYPICAL_ROWS, weight.shape[1]])
        self.offset = -ZERO_LEVEL * signed.sum(1, dtype=torch.int32) * self.scales
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        self.bias, self.dtype = torch.zeros(len(weight)) if bias is None else bias, hardware.dtype

    def __call__(self, rows: Any) -> Rows:
        product = torch.ops.onednn.qlinear_pointwise.default(
            rows.values,
            1.0,
            0,
            self.weight,
            self.scales,
            self.zeros,
            self.offset,
            1.0,
            0,
            self.dtype,
            "none",
            [],
            "",
        )
        return Scaled(product, rows.scales, self.bias)


class Convolution:
    """An unpadded convolution over clips × time × channels, as one matrix product, with a GELU after it."""

    def __init__(
        self,
        weight: Tensor,
        bias: Tensor | None,
        stride: int,
        hardware: Hardware,
        norm: Norm | None = None,
        *,
        int8: bool = True,
    ) -> None:
        self.size, self.stride, self.dtype = weight.shape[2], stride, hardware.dtype
        self.steps, self.has_bias = Steps(norm=norm, gelu=True) if norm else GELU, bias is not None
        self.hardware, self.paired = hardware, None
        if (self.size, stride) == (3, 2) and kernels.multiplies(hardware, *weight.shape[:2]):
            from paralin.encoders.kernels.cpu_convolution import PairedConvolution

            self.paired = PairedConvolution(weight, bias, self.dtype)
        else:
            self.linear = Linear(weight.transpose(1, 2).flatten(1), bias, hardware, int8=int8)

    def __call__(self, clips: Tensor) -> Tensor:
        if self.paired:
            return finish(self.hardware, self.paired(clips), self.dtype, self.steps)
        channels, product = clips.shape[2], self.linear.product
        if (
            clips.is_cuda
            and self.size > self.stride
            and isinstance(product, _FloatProduct)
            and product.weight.dtype == clips.dtype
        ):
            return finish(self.hardware, self._in_parts(clips, product), self.dtype, self.steps)
        windows = clips.flatten(1).unfold(1, self.size * channels, self.stride * channels)
        return self.linear(windows, self.dtype, self.steps)

    def _in_parts(self, clips: Tensor, product: _FloatProduct) -> Tensor:
        """A sum over parts of the window that don't overlap. Those a GPU can read where they lie."""
        flat, step = clips.flatten(1), self.stride * clips.shape[2]
        count = (clips.shape[1] - self.size) // self.stride + 1
        first, *others = (
            (
                flat[:, index * step :].unfold(1, len(weight), step)[:, :count],
                weight.expand(len(clips), -1, -1),
            )
            for index, weight in enumerate(product.weight.T.split(step))
        )
        total = torch.baddbmm(product.bias, *first) if self.has_bias else torch.bmm(*first)
        for factors in others:
            total.baddbmm_(*factors)
        return total
