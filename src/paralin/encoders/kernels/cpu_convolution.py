"""A convolution of size 3 and stride 2 on a CPU, in five products for two outputs instead of six.

Two neighbouring windows share a row, and with filters u, v and w (Winograd's rearrangement):

    u a + v b + w c  =  u (a - c) + v b  +  (u + w) c
    u c + v d + w e  =  w (e - c) + v d  +  (u + w) c
"""

# mypy: ignore-errors
# ruff: noqa: ANN001 - Numba infers the types

import torch
from torch import Tensor

from paralin.kernels import LANES
from paralin.kernels.vectors import TILE_COLUMNS, TILE_ROWS, filled, kernel, load, multiply_tile, read, write

TILE = TILE_ROWS * TILE_COLUMNS
BLOCK_BYTES = 2**18
"""The rows that share one reading of the weights stay in the second cache."""


class PairedConvolution:
    """`weight` is outputs × channels × 3. Outputs and channels are multiples of `TILE_COLUMNS`."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        u, v, w = weight.unbind(2)
        words = torch.cat([u, v, w, v, u + w], 1).to(dtype).view(torch.int32)
        self.tiles = words.unflatten(0, (-1, TILE_COLUMNS)).mT.contiguous()
        self.bias = torch.zeros(len(weight)) if bias is None else bias.contiguous()
        self.dtype, self.channels = dtype, weight.shape[1]

    def __call__(self, clips: Tensor) -> Tensor:
        """From clips × time × channels to clips × time × outputs."""
        clips, (count, time, channels) = clips.to(self.dtype).contiguous(), clips.shape
        if channels != self.channels:
            raise ValueError(f"Expected {self.channels} channels, not {channels}.")
        outs = clips.new_empty(count, (time - 1) // 2, len(self.bias))
        # Rows whose distance is a power of two would compete for one place in the cache.
        pitch = self.tiles.shape[1] + LANES
        block = max(BLOCK_BYTES // (4 * pitch * TILE_ROWS), 1) * TILE_ROWS
        rows, sums = torch.empty(block * pitch), torch.empty(3 * TILE)
        for clip, out in zip(clips, outs, strict=True):
            addresses = (part.data_ptr() for part in (clip, self.tiles, self.bias, rows, sums, out))
            _convolve(*out.shape, channels, clip.element_size(), block, pitch, *addresses)
        return outs


@kernel
def _convolve(count, outputs, channels, size, block, pitch, clip, tiles, bias, rows, sums, out) -> None:
    words, pairs = channels * size // 4, (count + 1) // 2
    for first in range(0, pairs, block):
        real = min(block, pairs - first)
        for pair in range(real):
            row, is_whole = rows + 4 * pair * pitch, 2 * (first + pair) + 1 < count
            for at in range(0, channels, LANES):
                place = 4 * (first + pair) * channels + at
                c = read(clip, place + 2 * channels, size)
                d = read(clip, place + 3 * channels, size) if is_whole else filled(0)
                e = read(clip, place + 4 * channels, size) if is_whole else filled(0)
                write(row, at, size, read(clip, place, size) - c)
                write(row, at + channels, size, read(clip, place + channels, size))
                write(row, at + 2 * channels, size, e - c)
                write(row, at + 3 * channels, size, d)
                write(row, at + 4 * channels, size, c)
        for column in range(0, outputs, TILE_COLUMNS):
            for pair in range(0, real, TILE_ROWS):
                height = min(TILE_ROWS, real - pair)
                for part in range(3):
                    left = rows + 4 * (pair * pitch + 2 * part * words)
                    right = tiles + 4 * words * (5 * column + 2 * part * TILE_COLUMNS)
                    depth, place = words if part == 2 else 2 * words, sums + 4 * part * TILE
                    multiply_tile(size, left, pitch, height, right, TILE_COLUMNS, depth, place, TILE_COLUMNS)
                start = 2 * (first + pair)
                for row in range(min(2 * height, count - start)):
                    for at in range(0, TILE_COLUMNS, LANES):
                        place = row // 2 * TILE_COLUMNS + at
                        both = load(sums, row % 2 * TILE + place) + load(sums, 2 * TILE + place)
                        write(
                            out, (start + row) * outputs + column + at, size, both + load(bias, column + at)
                        )
