"""Fit the centroids that turn frames into discrete units."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from paralin.errors import InputError
from paralin.units.nearest import as_frames, blocks, default_device, load


def fit_codebook(
    frames: ArrayLike,
    k: int,
    seed: int = 0,
    *,
    method: Literal["minibatch", "fast"] = "minibatch",
    device: str | None = None,
) -> NDArray[np.float32]:
    """Cluster frames × dimensions into `k` centroids. float16 frames are never widened all at once.

    `minibatch` is mini-batch k-means, and `fast` is Lloyd's algorithm. Both use the GPU when there is one.
    On one kind of processor a seed gives the same centroids whatever the number of cores.
    """
    frames = as_frames(frames, "frames")
    if not 1 <= k <= len(frames):
        raise InputError(f"k must be between 1 and the number of frames, {len(frames):,}; it is {k:,}.")
    if not all(np.isfinite(load(frames[rows], "cpu")).all() for rows in blocks(len(frames), "cpu")):
        raise InputError("The frames hold values that are not finite.")
    rng = np.random.default_rng(seed)
    if method == "fast":
        from paralin.units.lloyd import fast_kmeans

        return fast_kmeans(frames, k, rng, device or default_device())
    if method == "minibatch":
        from paralin.units.minibatch import minibatch_kmeans

        return minibatch_kmeans(frames, k, rng, device or default_device())
    raise InputError(f"method must be 'minibatch' or 'fast'; it is {method!r}.")
