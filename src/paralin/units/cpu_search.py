"""The search for each frame's nearest centroid on a CPU, whose scores never leave the cache.

Where the processor has bfloat16, all centroids are scored in that. What the rounding can do to a score is
bounded, and the few centroids that could still be the best are scored again in float32.
"""

# mypy: ignore-errors
# ruff: noqa: ANN001, ANN202 - Numba infers the types

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paralin.kernels import LANES
from paralin.kernels.vectors import (
    MULTIPLIES_PAIRS,
    TILE_COLUMNS,
    TILE_ROWS,
    filled,
    highest,
    kernel,
    load,
    load_float16,
    load_one,
    maximum,
    multiply_tile,
    reaching,
    read,
    step,
    store,
    total,
    write,
)

SIZE = 2 if MULTIPLIES_PAIRS else 4
"""The bytes of a number in the first scoring."""
ROWS = 8 * TILE_ROWS
"""So many frames share one reading of the centroids."""


class Search:
    """`paralin.units.nearest._search`, for a multiple of `LANES` dimensions.

    A lead may be overstated where it is beyond what `rounding` could overturn.
    """

    def __init__(self, centroids: NDArray[np.float32], origin: NDArray[np.float32], rounding: float) -> None:
        k, width = centroids.shape
        self.centroids = np.zeros((k + -k % TILE_COLUMNS, width), np.float32)
        self.centroids[:k] = centroids
        rounded = np.empty((len(self.centroids), width * SIZE // 4), np.uint32)
        self.lengths, self.errors = np.empty((2, len(rounded)), np.float32)
        parts = self.centroids, rounded, self.lengths, self.errors
        _round_rows(len(rounded), width, *(part.ctypes.data for part in parts))
        self.tiles = np.ascontiguousarray(rounded.reshape(-1, TILE_COLUMNS, rounded.shape[1]).swapaxes(1, 2))
        self.half_norms = np.where(np.arange(len(rounded)) < k, self.lengths**2 / 2, np.float32(np.inf))
        self.origin, self.rounding = origin, rounding

    def __call__(self, frames: NDArray[Any]) -> tuple[Any, Any, Any]:
        frames = np.ascontiguousarray(frames, np.float16 if frames.dtype == np.float16 else np.float32)
        (count, _), (k, width) = frames.shape, self.centroids.shape
        units, (lead, lengths) = np.zeros(count, np.int64), np.empty((2, count), np.float32)
        spaces = [np.empty(ROWS * size, np.float32) for size in (width, width, 1, k + LANES)]
        known = self.origin, self.centroids, self.tiles, self.half_norms, self.lengths, self.errors
        _search(
            count, width, k, frames.itemsize, self.rounding, float(self.lengths.max()), units,
            *(part.ctypes.data for part in (frames, *known, *spaces, lead, lengths)),
        )  # fmt: skip
        return units, lead, lengths


def widen(halves: NDArray[np.float16]) -> NDArray[np.float32]:
    """A multiple of `LANES` numbers as float32, several times as fast as by NumPy. A NaN becomes infinite."""
    halves, floats = np.ascontiguousarray(halves), np.empty(halves.shape, np.float32)
    _widen(halves.ctypes.data, halves.size, floats.ctypes.data)
    return floats


@kernel
def _widen(halves, count, floats) -> None:
    for at in range(0, count - LANES + 1, LANES):
        store(floats, at, load_float16(halves, at))


@kernel
def _round_rows(count, width, rows, rounded, lengths, errors) -> None:
    for row in range(count):
        length, error = _round(rows + 4 * row * width, width, rounded + SIZE * row * width)
        store(lengths, row, length)
        store(errors, row, error)


@kernel
def _search(
    count, width, k, size, rounding, reach, units, frames, origin, centroids, tiles, half_norms,
    centroid_lengths, centroid_errors, rows, rounded, errors, scores, leads, lengths,
) -> None:  # fmt: skip
    words, pitch = width * SIZE // 4, k + LANES
    for first in range(0, count, ROWS):
        real = min(ROWS, count - first)
        for row in range(real):
            for at in range(0, width, LANES):
                place = (first + row) * width + at
                lanes = load_float16(frames, place) if size == 2 else load(frames, place)
                store(rows, row * width + at, lanes - load(origin, at))
            length, error = _round(rows + 4 * row * width, width, rounded + 4 * row * words)
            store(lengths, first + row, length)
            store(errors, row, error)
        for column in range(0, k, TILE_COLUMNS):
            for row in range(0, real, TILE_ROWS):
                left, right = rounded + 4 * row * words, tiles + 4 * column * words
                out, height = scores + 4 * (row * pitch + column), min(TILE_ROWS, real - row)
                multiply_tile(SIZE, left, words, height, right, TILE_COLUMNS, words, out, pitch)
        for row in range(real):
            its, length, error = (
                scores + 4 * row * pitch,
                load_one(lengths, first + row),
                load_one(errors, row),
            )
            floor = filled(-np.inf)
            for at in range(0, k, LANES):
                # Rounding x by d and c by e moves x·c by at most |d| |c| + (|x| + |d|) |e|.
                slack = load(centroid_lengths, at) * error + load(centroid_errors, at) * (length + error)
                score = load(its, at) - load(half_norms, at)
                floor = maximum(floor, score - slack)
                store(its, at, score + slack)
            bound = highest(floor) - 3 * rounding * (length + reach)
            unit, lead = _score_again(rows + 4 * row * width, width, its, k, bound, centroids, half_norms)
            units[first + row] = unit
            store(leads, first + row, lead)


@step
def _round(row, width, rounded):
    """Write a row in numbers of `SIZE` bytes. Returns its length, and that of what the rounding took away."""
    squares, errors = filled(0), filled(0)
    for at in range(0, width, LANES):
        lanes = load(row, at)
        write(rounded, at, SIZE, lanes)
        lost = lanes - read(rounded, at, SIZE)
        squares += lanes * lanes
        errors += lost * lost
    return np.sqrt(total(squares)), np.sqrt(total(errors))


@step
def _score_again(row, width, ceilings, k, bound, centroids, half_norms):
    """The best of the centroids whose ceilings reach the bound, and its lead over the others of them."""
    unit, best, second = 0, -np.inf, -np.inf
    for first in range(0, k, LANES):
        flags, column = reaching(load(ceilings, first), bound), first
        while flags:
            if flags & 1:
                sums = filled(0)
                for at in range(0, width, LANES):
                    sums += load(row, at) * load(centroids, column * width + at)
                score = total(sums) - load_one(half_norms, column)
                if score > best:
                    unit, best, second = column, score, best
                else:
                    second = max(second, score)
            flags, column = flags >> 1, column + 1
    return unit, best - second
