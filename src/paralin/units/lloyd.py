"""`fast` k-means: Lloyd's algorithm, spared most of its comparisons.

It starts in the frames' first principal axes, where a step is cheap. Then it goes on in all dimensions. On a
CPU those steps compare a frame only with the centroids near its present one, since frames hardly ever jump
further. A GPU compares with all.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from paralin.progress import track
from paralin.units.nearest import Array, blocks, closeness, half_norms_of, in_parallel, load, to_numpy
from paralin.units.seeding import distinct_rows, main_axes

START_FRAMES_PER_CLUSTER = 32
START_STEPS = 4
STEPS = 10
NEIGHBOURS = 48
CLUSTERS_PER_TASK = 64

Units = NDArray[np.int64]


def fast_kmeans(frames: NDArray[Any], k: int, rng: np.random.Generator, device: str) -> NDArray[np.float32]:
    """Fit `k` centroids."""
    mean, axes = main_axes(frames, rng)
    starts = distinct_rows(frames, k, k, rng)
    if device != "cpu":
        frames = torch.from_numpy(np.require(frames, requirements="CW")).to(device)  # type: ignore[assignment]
    origin = load(mean, device)
    units = _rough_units(frames, origin, load(axes, device), starts, rng, device)
    centroids = _means(frames, units, load(frames[starts], device), device)
    for _ in track(range(STEPS), STEPS, "k-means steps"):
        if device == "cpu" and k > NEIGHBOURS:
            moved = _nearest_neighbour(frames, units, centroids, origin)
        else:
            moved = _nearest(frames, centroids, origin, device)
        if np.array_equal(moved, units):
            break
        units = moved
        centroids = _means(frames, units, centroids, device)
    return to_numpy(centroids)


def _rough_units(
    frames: Array, origin: Array, axes: Array, starts: Units, rng: np.random.Generator, device: str
) -> Units:
    """Cluster a sample in the principal axes, and assign all frames there."""

    def project(rows: slice) -> NDArray[np.float32]:
        return to_numpy((load(frames[rows], device) - origin) @ axes)

    flat = load(np.concatenate(in_parallel(project, blocks(len(frames), device), device)), device)
    sample = flat[rng.permutation(len(flat))[: START_FRAMES_PER_CLUSTER * len(starts)]]
    centroids = flat[starts]
    for _ in range(START_STEPS):
        centroids = _means(sample, _nearest(sample, centroids, 0, device), centroids, device)
    return _nearest(flat, centroids, 0, device)


def _nearest(frames: Array, centroids: Array, origin: Array, device: str) -> Units:
    centred = centroids - origin
    norms = half_norms_of(centred)

    def assign(rows: slice) -> Units:
        return to_numpy(closeness(load(frames[rows], device) - origin, centred, norms).argmax(1))

    return np.concatenate(in_parallel(assign, blocks(len(frames), device), device))


def _nearest_neighbour(frames: Array, units: Units, centroids: Array, origin: Array) -> Units:
    """Move each frame to the nearest of the centroids around its own."""
    centred = centroids - origin
    norms = half_norms_of(centred)
    members = np.split(
        np.argsort(units, kind="stable"), np.cumsum(np.bincount(units, minlength=len(centred)))
    )
    moved = np.empty_like(units)

    def move(first: int) -> None:
        scores = closeness(centred[first : first + CLUSTERS_PER_TASK], centred, norms)
        for cluster, near in enumerate(np.argpartition(scores, -NEIGHBOURS)[:, -NEIGHBOURS:], first):
            for part in blocks(len(members[cluster]), "cpu"):
                rows = members[cluster][part]
                block = load(frames[rows], "cpu") - origin
                moved[rows] = near[closeness(block, centred[near], norms[near]).argmax(1)]

    in_parallel(move, range(0, len(centred), CLUSTERS_PER_TASK), "cpu")
    return moved


def _means(frames: Array, units: Units, before: Array, device: str) -> Array:
    """Each cluster's mean. An empty cluster stays where it was."""
    index = torch.from_numpy(units).to(device)
    sums = torch.zeros(before.shape, device=device)
    for rows in blocks(len(frames), device):
        sums.index_add_(0, index[rows], torch.as_tensor(load(frames[rows], device)))
    counts = torch.bincount(index, minlength=len(before))[:, None]
    return load(torch.where(counts > 0, sums / counts, torch.as_tensor(before)), device)
