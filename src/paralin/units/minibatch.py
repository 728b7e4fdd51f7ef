"""Mini-batch k-means (Sculley, 2010): a centroid is the mean of all the frames that it has won so far."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array
from sklearn.cluster import kmeans_plusplus
from threadpoolctl import threadpool_limits

from paralin.base.progress import track
from paralin.units.nearest import assign_units, load
from paralin.units.seeding import distinct_rows, main_axes

BATCH_SIZE = 10_000
PASSES = 2
FEWEST_STEPS = 50
CANDIDATES_PER_CLUSTER = 5


def minibatch_kmeans(
    frames: NDArray[Any], k: int, rng: np.random.Generator, device: str
) -> NDArray[np.float32]:
    """Fit `k` centroids in a fixed number of steps."""
    mean, axes = main_axes(frames, rng)
    candidates = frames[distinct_rows(frames, k, CANDIDATES_PER_CLUSTER * k, rng)].astype(np.float32) - mean
    seed = int(rng.integers(2**31))
    # k-means++ on all dimensions of all frames would take longer than the fit, and favour outliers.
    with threadpool_limits(1):
        _, chosen = kmeans_plusplus((candidates @ axes).astype(np.float64), k, random_state=seed)
    size = min(max(BATCH_SIZE, k), len(frames))
    steps = max(FEWEST_STEPS, PASSES * len(frames) // size)
    batches = (frames[rows] for rows in islice(_batches(len(frames), size, rng), steps))
    return follow_batches(candidates[chosen] + mean, track(batches, steps, "k-means steps"), device)


def follow_batches(
    starts: NDArray[np.float32], batches: Iterable[NDArray[Any]], device: str
) -> NDArray[np.float32]:
    """The centroids that scikit-learn's MiniBatchKMeans reaches if it reassigns no small cluster."""
    centroids, k, origin = starts.copy(), len(starts), starts.mean(axis=0)
    sums, counts = np.zeros(starts.shape), np.zeros((k, 1))
    for batch in batches:
        units = assign_units(batch, centroids, device=device)
        members = csc_array(
            (np.ones(len(batch), np.float32), units, np.arange(len(batch) + 1)), (k, len(batch))
        )
        sums += members @ (load(batch, "cpu") - origin)
        counts[:, 0] += np.bincount(units, minlength=k)
        np.copyto(centroids, sums / counts.clip(1) + origin, where=counts > 0)
    return centroids


def _batches(count: int, size: int, rng: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    while True:
        yield from map(np.sort, np.array_split(rng.permutation(count), count // size))
