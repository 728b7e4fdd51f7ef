"""The job that fits one codebook to the sample, and says how well it fits."""

import json
import logging
from pathlib import Path
from typing import Literal

import numpy as np

from paralin.base.storage import FORMAT_VERSION
from paralin.units.codebook import fit_codebook
from paralin.units.nearest import assign_units, load
from paralin.units.store import write_codebook

FRAMES_FOR_ERROR = 20_000
FEW_FRAMES_PER_CLUSTER = 10

log = logging.getLogger(__name__)


def fit_to_sample(
    frames: Path, k: int, seed: int, method: Literal["minibatch", "fast"], codebook: Path, summary: Path
) -> None:
    """Write the centroids, and their mean squared error and cluster sizes on the sample."""
    # Copy-on-write keeps the file unchanged and lets torch see the frames without a copy.
    sample = np.load(frames, mmap_mode="c")
    if len(sample) < FEW_FRAMES_PER_CLUSTER * k:
        log.warning("%s frames are few for %s clusters", f"{len(sample):,}", f"{k:,}")
    centroids = fit_codebook(sample, k, seed, method=method)
    write_codebook(centroids, codebook)

    units = assign_units(sample, centroids)
    sizes = np.bincount(units, minlength=k)
    some = slice(None, None, -(-len(sample) // FRAMES_FOR_ERROR))
    misses = load(sample[some], "cpu") - centroids[units[some]]
    record = {
        "format_version": FORMAT_VERSION,
        "k": k,
        "seed": seed,
        "method": method,
        "frames": len(sample),
        "error": float(np.square(misses).sum(axis=1).mean()),
        "unused_units": int((sizes == 0).sum()),
        "smallest": int(sizes.min()),
        "largest": int(sizes.max()),
    }
    summary.write_text(json.dumps(record, indent=1))
