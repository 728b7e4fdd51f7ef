"""The nearest centroid of each frame: the kernel of unit assignment and of `fast` k-means.

On a CPU each block of frames runs on one thread and blocks run side by side, so the number of cores changes
no bit of a result.
"""

import ctypes
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import ThreadpoolController

from paralin.errors import InputError
from paralin.kernels import LANES

Array = Any
"""A NumPy array on the CPU, or a torch tensor on a GPU. The kernel uses only what both have."""
Found = tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32]]
Item = TypeVar("Item")
Result = TypeVar("Result")

CPU_BLOCK, GPU_BLOCK = 1_024, 65_536


def default_device() -> str:
    """The GPU, when there is one. Where NVIDIA's driver is missing, torch's slow import is spared."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def as_frames(values: ArrayLike, what: str) -> NDArray[Any]:
    """Check that `values` is a matrix of numbers, without copying it."""
    matrix = np.asarray(values)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu":
        raise InputError(
            f"{what} must be a matrix of numbers, one a row; got {matrix.dtype}{list(matrix.shape)}."
        )
    return matrix


def load(block: Array, device: str) -> Array:
    """A block of frames, from NumPy or torch, as float32 on the device."""
    if isinstance(block, np.ndarray):
        if device == "cpu" and block.dtype == np.float16 and block.size % LANES == 0:
            from paralin.units.cpu_search import widen

            return widen(block)
        if device == "cpu":
            return block.astype(np.float32, copy=False)
        import torch

        block = torch.from_numpy(np.require(block, requirements=["C", "W"]))
    wide = block.to(device).float()
    return wide.numpy() if device == "cpu" else wide


def to_numpy(values: Array) -> NDArray[Any]:
    """Bring a result back from the device."""
    return values if isinstance(values, np.ndarray) else values.cpu().numpy()


def closeness(frames: Array, centroids: Array, half_norms: Array) -> Array:
    """x·c - |c|²/2 for each frame x and centroid c, which is largest for the nearest centroid."""
    scores = frames @ centroids.T
    scores -= half_norms
    return scores


def half_norms_of(centroids: Array) -> Array:
    """|c|²/2 for each centroid."""
    return (centroids * centroids).sum(1) / 2


def blocks(count: int, device: str) -> list[slice]:
    """Cut `count` rows into the blocks that suit the device."""
    size = CPU_BLOCK if device == "cpu" else GPU_BLOCK
    return [slice(first, first + size) for first in range(0, count, size)]


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], device: str) -> list[Result]:
    """Map `work` over the items on as many threads as NumPy may use, each of which computes alone."""
    pools = _thread_pools("torch" in sys.modules)
    threads = min((pool["num_threads"] for pool in pools.select(user_api="blas").info()), default=1)
    if device != "cpu" or threads == 1:
        return [work(item) for item in items]
    # OpenMP's limit is per thread.
    with (
        pools.limit(limits=1),
        ThreadPoolExecutor(threads, initializer=lambda: pools.limit(limits=1)) as pool,
    ):
        return list(pool.map(work, items))


@cache
def _thread_pools(with_torch: bool) -> ThreadpoolController:
    """Finding the libraries' pools is slow. NumPy's is always there, and torch's comes with its import."""
    return ThreadpoolController()


def assign_units(frames: ArrayLike, centroids: ArrayLike, *, device: str | None = None) -> NDArray[np.int64]:
    """The index of each frame's nearest centroid, by Euclidean distance; the first, if several are as near.

    Frames whose two best centroids are too close for float32 to tell apart are settled in float64. So a
    frame's unit depends neither on the device nor on the frames beside it.
    """
    frames, exact = as_frames(frames, "frames"), as_frames(centroids, "centroids").astype(np.float64)
    if frames.shape[1] != exact.shape[1] or not len(exact) or not np.isfinite(exact).all():
        raise InputError(
            f"Frames of {frames.shape[1]} dimensions need finite centroids of as many, not {exact.shape}."
        )
    device = device or default_device()
    # Encoders' features share a large offset, which would eat float32's digits.
    origin = exact.mean(axis=0).astype(np.float32)
    exact -= origin
    exact_norms = half_norms_of(exact)
    reach = float(np.sqrt(2 * exact_norms.max()))
    rounding = 8 * np.sqrt(frames.shape[1]) * float(np.finfo(np.float32).eps) * reach
    # Frames with more digits than float32 lose the offset before they are rounded.
    is_wide = not np.can_cast(frames.dtype, np.float32)
    search = _search(exact.astype(np.float32), 0 * origin if is_wide else origin, device, rounding)

    def assign(rows: slice) -> NDArray[np.int64]:
        units, lead, lengths = search(frames[rows] - origin if is_wide else frames[rows])
        if not np.isfinite(lengths).all():
            raise InputError("The frames hold values that are not finite.")
        unsure = np.flatnonzero(lead <= rounding * (lengths + reach))
        units[unsure] = closeness(
            frames[rows][unsure].astype(np.float64) - origin, exact, exact_norms
        ).argmax(1)
        return units

    return np.concatenate([np.empty(0, np.int64), *in_parallel(assign, blocks(len(frames), device), device)])


def _search(
    centroids: NDArray[np.float32], origin: NDArray[np.float32], device: str, rounding: float
) -> Callable[[NDArray[Any]], Found]:
    """What finds, in float32, each frame's best centroid, its lead over the second, and the frame's length.

    `centroids` and lengths are measured from `origin`.
    """
    if device == "cpu" and len(origin) % LANES == 0:
        from paralin.units.cpu_search import Search

        return Search(centroids, origin, rounding)
    centred, shift = load(centroids, device), load(origin, device)
    norms = half_norms_of(centred)

    def search(frames: NDArray[Any]) -> Found:
        block = load(frames, device) - shift
        scores = closeness(block, centred, norms)
        rows, best = np.arange(len(scores)), scores.argmax(1)
        top = scores[rows, best]
        scores[rows, best] = -np.inf
        lead = top - scores[rows, scores.argmax(1)]
        return to_numpy(best), to_numpy(lead), to_numpy((block * block).sum(1) ** 0.5)

    return search
