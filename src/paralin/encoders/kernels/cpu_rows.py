"""All that happens to a row between two matrix products on a CPU, while the row is in the nearest cache."""

# mypy: ignore-errors
# ruff: noqa: ANN001, ANN202 - Numba infers the types

import hashlib
from typing import Any

import numpy as np
import torch
from torch import Tensor

from paralin.encoders.rows import INT8, ZERO_LEVEL, Rows, Scaled, Steps
from paralin.kernels import LANES
from paralin.kernels.vectors import (
    TILE_COLUMNS,
    TILE_ROWS,
    exp2,
    filled,
    hadamard,
    highest,
    kernel,
    load,
    load_one,
    maximum,
    multiply_tile,
    read,
    step,
    store,
    store_bytes,
    total,
    write,
)

ROTATED = 256
# Without them, the rotation would gather a row's mean into one large value.
SIGNS = torch.tensor([1.0 if byte & 1 else -1.0 for byte in hashlib.shake_128().digest(ROTATED)])


def finish(rows: Rows, into: torch.dtype | None, steps: Steps, levels: int = 127) -> Any:
    """`paralin.encoders.layers.finish`. Rows in int8 are rotated, and reach `levels` on either side."""
    values, scales, bias = rows if isinstance(rows, Scaled) else (rows, None, None)
    values, width = values.contiguous(), values.shape[-1]
    count = values.numel() // width
    out = None if into is None else torch.empty(values.shape, dtype=into)
    out_scales, buffer = torch.empty(count) if into == INT8 else None, torch.empty(width)
    scale, shift, epsilon = steps.norm or (None, None, 0.0)
    _finish(
        count, width, buffer.data_ptr(),
        values.data_ptr(), values.element_size(), _address(scales, count), _address(bias, width),
        _address(steps.stream, count * width), _address(scale, width), _address(shift, width), float(epsilon),
        steps.norm_stream, steps.gelu,
        0 if out is None else out.data_ptr(), 0 if out is None else out.element_size(),
        _address(out_scales, count), SIGNS.data_ptr(), levels,
    )  # fmt: skip
    return out if out is None or out_scales is None else Scaled(out, out_scales, None)


def widen(rows: Tensor, matrix: Tensor, into: torch.dtype) -> Tensor:
    """The GELU of `rows @ matrix`, for narrow rows whose wide product should reach memory only once."""
    rows, matrix = rows.contiguous(), matrix.contiguous()
    count, (depth, width) = len(rows), matrix.shape
    out, buffer = torch.empty(count, width, dtype=into), torch.empty(TILE_ROWS * width)
    factors = _address(rows, count * depth), _address(matrix, depth * width)
    _widen(count, depth, width, *factors, buffer.data_ptr(), out.data_ptr(), out.element_size())
    return out


def _address(floats: Tensor | None, count: int) -> int:
    if floats is None:
        return 0
    if floats.numel() != count or floats.dtype != torch.float32 or not floats.is_contiguous():
        raise ValueError(f"Expected {count} floats in a row, not {floats.dtype} of shape {floats.shape}.")
    return floats.data_ptr()


@kernel
def _finish(
    count, width, buffer, values, size, scales, bias, stream, scale, shift, epsilon, norm_stream, gelu,
    out, out_size, out_scales, signs, levels,
) -> None:  # fmt: skip
    for row in range(count):
        first, sums = row * width, filled(0)
        for at in range(0, width, LANES):
            lanes = read(values, first + at, size)
            if scales:
                lanes = lanes * load_one(scales, row) + load(bias, at)
            if stream:
                lanes += load(stream, first + at)
                store(stream, first + at, lanes)
            store(buffer, at, lanes)
            sums += lanes
        if scale:
            copy = stream + 4 * first if norm_stream else buffer
            _normalise(buffer, width, total(sums) / width, scale, shift, epsilon, copy)
        if gelu:
            for at in range(0, width, LANES):
                store(buffer, at, _gelu(load(buffer, at)))
        if out_scales:
            gain = _rotate(buffer, width, signs)
            store(out_scales, row, _quantise(buffer, width, levels, out + first) / gain)
        elif out:
            for at in range(0, width, LANES):
                write(out, first + at, out_size, load(buffer, at))


@kernel
def _widen(count, depth, width, rows, matrix, buffer, out, out_size) -> None:
    for first in range(0, count, TILE_ROWS):
        left, real = rows + 4 * first * depth, min(TILE_ROWS, count - first)
        for at in range(0, width, TILE_COLUMNS):
            multiply_tile(4, left, depth, real, matrix + 4 * at, width, depth, buffer + 4 * at, width)
        for at in range(0, real * width, LANES):
            write(out, first * width + at, out_size, _gelu(load(buffer, at)))


@step
def _normalise(row, width, mean, scale, shift, epsilon, copy) -> None:
    squares = filled(0)
    for at in range(0, width, LANES):
        centred = load(row, at) - mean
        squares += centred * centred
    factor = 1 / np.sqrt(total(squares) / width + epsilon)
    for at in range(0, width, LANES):
        lanes = (load(row, at) - mean) * factor * load(scale, at) + load(shift, at)
        store(row, at, lanes)
        store(copy, at, lanes)


@step
def _gelu(lanes):
    """x Φ(x), within 3e-7. The polynomial is fitted to log2 Φ from -6 to 0."""
    positive = maximum(lanes, 0.0)
    x = maximum(lanes - positive * 2.0, -6.0)
    tail = (
        ((((x * 2.50333671e-05 + 0.000699159702) * x + 0.00785379462) * x + 0.0530703157) * x - 0.459014054)
        * x
        + 1.15112885
    ) * x - 0.999999547
    return positive + x * exp2(tail)


@step
def _rotate(row, width, signs):
    """Spread each value over up to 256 channels, so that no outlier sets the scale. Returns the gain.

    Weights are rotated alike, so the products stay the same.
    """
    for at in range(0, width, LANES):
        store(row, at, hadamard(load(row, at) * load(signs, at & (ROTATED - 1))))
    span = LANES
    while span < ROTATED and width % (4 * span) == 0:
        for index in range(0, width // 4, LANES):
            at = 4 * index - 3 * (index & (span - 1))
            a, b, c, d = (
                load(row, at),
                load(row, at + span),
                load(row, at + 2 * span),
                load(row, at + 3 * span),
            )
            a, b, c, d = a + b, a - b, c + d, c - d
            store(row, at, a + c)
            store(row, at + span, b + d)
            store(row, at + 2 * span, a - c)
            store(row, at + 3 * span, b - d)
        span *= 4
    return np.sqrt(span)


@step
def _quantise(row, width, levels, out):
    """Round a row to bytes. Returns what one level is worth, which is NaN if any value is."""
    peaks, zeros = filled(1e-20), filled(0)
    for at in range(0, width, LANES):
        lanes = load(row, at)
        peaks = maximum(peaks, maximum(lanes, 0.0 - lanes))
        zeros += lanes * 0.0
    factor = levels / highest(peaks)
    for at in range(0, width, LANES):
        store_bytes(out, at, load(row, at) * factor + (ZERO_LEVEL + 0.5))
    return 1 / factor + total(zeros)
