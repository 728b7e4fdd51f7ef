"""Where k-means starts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from paralin.errors import InputError

AXES = 64
FRAMES_FOR_AXES = 8_192


def distinct_rows(frames: NDArray[Any], k: int, wanted: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Draw `wanted` rows that all differ, or as many as there are. Fewer than `k` is an error."""
    seen: dict[int, int] = {}
    for row in rng.permutation(len(frames)):
        seen.setdefault(hash(frames[row].tobytes()), row)
        if len(seen) == wanted:
            break
    if len(seen) < k:
        raise InputError(
            f"{k:,} clusters need at least as many different frames, and there are {len(seen):,}. "
            "Choose a smaller k, or bring more audio."
        )
    return np.fromiter(seen.values(), np.int64)


def main_axes(
    frames: NDArray[Any], rng: np.random.Generator
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The mean of the frames, and their first principal axes as columns, from a bounded sample."""
    rows = np.sort(rng.choice(len(frames), min(len(frames), FRAMES_FOR_AXES), replace=False))
    sample = frames[rows].astype(np.float32)
    mean = sample.mean(axis=0)
    sample -= mean
    with threadpool_limits(1):
        axes = np.linalg.eigh(sample.T @ sample).eigenvectors
    return mean, np.ascontiguousarray(axes[:, -AXES:])
