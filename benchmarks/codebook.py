"""Fitting a codebook, beside scikit-learn and SuperKMeans.

The frames are simulated. For real ones, name frame shards: `python -m benchmarks.codebook SHARD...`.
"""

import sys
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.cluster import MiniBatchKMeans

from benchmarks.measure import Options, Result, seconds
from paralin import assign_units, fit_codebook
from paralin.encoders.store import read_features

Frames = NDArray[np.float32]
HELD_OUT = 20_000


def simulated(count: int, dimensions: int) -> Frames:
    """Overlapping clusters of unequal size, whose variance falls from axis to axis as that of speech does."""
    rng = np.random.default_rng(0)
    scale = np.arange(1, dimensions + 1, dtype=np.float32) ** -0.5
    centres = rng.standard_normal((3_000, dimensions), np.float32)
    frames = rng.standard_normal((count, dimensions), np.float32)
    frames += centres[rng.choice(len(centres), count, p=rng.dirichlet(np.ones(len(centres))))]
    return frames * scale


def ways(k: int, options: Options) -> dict[str, Callable[[Frames], Frames]]:
    """Ours first."""
    found: dict[str, Callable[[Frames], Frames]] = {
        "paralin, fast": lambda frames: fit_codebook(frames, k, method="fast", device=options.device),
        "paralin, minibatch": lambda frames: fit_codebook(frames, k, device=options.device),
        "MiniBatchKMeans, batch 10,000": lambda frames: (
            MiniBatchKMeans(k, batch_size=10_000, compute_labels=False, random_state=0)
            .fit(frames)
            .cluster_centers_
        ),
    }
    if find_spec("superkmeans"):
        from superkmeans import SuperKMeans

        def peer(**settings: float) -> Callable[[Frames], Frames]:
            return lambda frames: SuperKMeans(
                k, frames.shape[1], n_threads=options.threads, **settings
            ).train(frames)

        found["SuperKMeans, defaults"] = peer()
        found["SuperKMeans, flat on all frames"] = peer(hierarchical=False, sampling_fraction=1.0)
    return found


def compare(frames: Frames, k: int, options: Options) -> list[Result]:
    """Time each way. The error is the mean squared distance of frames that it did not see."""
    held_out = min(HELD_OUT, len(frames) // 10)
    seen, unseen = frames[held_out:], frames[:held_out]
    work = f"k-means, {len(seen):,} frames of {seen.shape[1]}, k = {k:,}"
    results: list[Result] = []
    for method in ("fast", "minibatch"):
        fit_codebook(seen[:100], 2, method=method, device=options.device)
    for way, fit in ways(k, options).items():
        fitted: list[Frames] = []
        taken = seconds(lambda: fitted.append(fit(seen)), options.device)  # noqa: B023 - called at once
        error = np.square(unseen - fitted[0][assign_units(unseen, fitted[0])]).sum(axis=1).mean()
        note = f"{taken:.1f} s, error {error:.3f}"
        results.append(Result(work, way, len(seen) / taken, "frames/s", ours=not results, note=note))
    return results


def run(options: Options) -> list[Result]:
    """The benchmark on simulated frames."""
    count, dimensions, k = (2_000, 128, 50) if options.quick else (207_000, 768, 2_000)
    return compare(simulated(count, dimensions), k, options)


if __name__ == "__main__":
    clips = [features for shard in sys.argv[1:] for _, features in read_features(shard)]
    real = np.concatenate([clips[place] for place in np.random.default_rng(0).permutation(len(clips))])
    for result in compare(real.astype(np.float32), 2_000, Options(threads=torch.get_num_threads())):
        print(f"{result.work} | {result.way} | {result.note}")
