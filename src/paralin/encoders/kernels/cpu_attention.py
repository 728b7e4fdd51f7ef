"""Attention on a CPU, a few queries at a time, so that their scores never leave the nearest cache."""

# mypy: ignore-errors
# ruff: noqa: ANN001, ANN202 - Numba infers the types

import math

import numpy as np
import torch
from torch import Tensor

from paralin.kernels import LANES
from paralin.kernels.vectors import (
    MULTIPLIES_PAIRS,
    TILE_COLUMNS,
    TILE_ROWS,
    exp2,
    filled,
    highest,
    kernel,
    load,
    load_one,
    maximum,
    multiply_tile,
    paired,
    read,
    step,
    store,
    total,
    write,
)

LOG2_E = 1 / math.log(2)


def attend(projected: Tensor, heads: int, width: int, gates: Tensor | None, line: Tensor | None) -> Tensor:
    """Attention within one clip, each of whose rows starts with its queries, keys and values.

    `line` is WavLM's bias as heads × distances, centred on zero, and reaches `LANES` further than the clip.
    `gates` is frames × heads.
    """
    projected = (projected if MULTIPLIES_PAIRS else projected.float()).contiguous()
    frames, stride = projected.shape
    keys, channels = (-(-count // TILE_COLUMNS) * TILE_COLUMNS for count in (frames, width))
    out = projected.new_empty(frames, heads * width)
    spaces = [
        torch.zeros(keys * channels),
        torch.zeros(keys * channels),
        torch.empty(TILE_ROWS * (keys + LANES)),
        torch.empty(TILE_ROWS * (channels + 1)),
    ]
    bias = [] if gates is None or line is None else [gates.float().contiguous(), line.float().contiguous()]
    _attend(
        projected.data_ptr(), projected.element_size(), frames, stride, heads, width, keys, channels,
        *(space.data_ptr() for space in spaces), *([part.data_ptr() for part in bias] or (0, 0)),
        0 if line is None else line.shape[1], out.data_ptr(),
    )  # fmt: skip
    return out


@kernel
def _attend(
    projected, size, frames, stride, heads, width, padded, channels, keys, values, scores, sums,
    gates, line, distances, out,
) -> None:  # fmt: skip
    # The products count in words of four bytes, each of which holds one number or two.
    per_word, part = 4 // size, heads * width
    words, pitch, totals = width // per_word, padded + LANES, sums + 4 * TILE_ROWS * channels
    for head in range(heads):
        queries = projected + size * head * width
        _lay_out_keys(queries + size * part, frames, stride // per_word, words, keys)
        _lay_out_values(queries + 2 * size * part, size, frames, stride, width, values, channels)
        for first in range(0, frames, TILE_ROWS):
            rows = min(TILE_ROWS, frames - first)
            left = queries + size * first * stride
            for key in range(0, padded, TILE_COLUMNS):
                right = keys + 4 * key * words
                multiply_tile(
                    size, left, stride // per_word, rows, right, TILE_COLUMNS, words, scores + 4 * key, pitch
                )
            for row in range(rows):
                gate = load_one(gates, (first + row) * heads + head) * LOG2_E if gates else 0.0
                bias = line + 4 * (head * distances + distances // 2 - first - row) if gates else 0
                store(
                    totals,
                    row,
                    _softmax(scores + 4 * row * pitch, frames, LOG2_E / np.sqrt(width), gate, bias, size),
                )
            depth = (frames + per_word - 1) // per_word
            for at in range(0, channels, TILE_COLUMNS):
                multiply_tile(
                    size, scores, pitch, rows, values + 4 * at, channels, depth, sums + 4 * at, channels
                )
            for row in range(rows):
                share, place = 1 / load_one(totals, row), (first + row) * part + head * width
                for at in range(0, width, LANES):
                    write(out, place + at, size, load(sums, row * channels + at) * share)


@step
def _lay_out_keys(source, frames, stride, words, keys) -> None:
    """As tiles of words × keys."""
    for key in range(frames):
        column = key % TILE_COLUMNS
        for word in range(words):
            store(
                keys,
                (key - column) * words + word * TILE_COLUMNS + column,
                load_one(source, key * stride + word),
            )


@step
def _lay_out_values(source, size, frames, stride, width, values, channels) -> None:
    """As frames × channels. In bfloat16, two frames share each word."""
    for row, frame in enumerate(range(0, frames, 4 // size)):
        for at in range(0, width, LANES):
            lanes = read(source, frame * stride + at, size)
            if size == 2:
                following = read(source, (frame + 1) * stride + at, size) if frame + 1 < frames else filled(0)
                lanes = paired(lanes, following)
            store(values, row * channels + at, lanes)


@step
def _softmax(scores, frames, scale, gate, bias, size):
    """Replace one query's scores by its shares, in numbers of `size` bytes. Returns their sum."""
    store(scores, frames, filled(-np.inf))
    peaks, sums = filled(-np.inf), filled(0)
    for at in range(0, frames, LANES):
        lanes = load(scores, at) * scale
        if bias:
            lanes += load(bias, at) * gate
        store(scores, at, lanes)
        peaks = maximum(peaks, lanes)
    peak = highest(peaks)
    for at in range(0, frames, LANES):
        shares = exp2(load(scores, at) - peak)
        write(scores, at, size, shares)
        sums += shares
    return total(sums)
