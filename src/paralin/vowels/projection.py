"""A few directions of the features, and codebooks in them, on disk."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

from paralin.base.storage import FORMAT_VERSION, check_format
from paralin.units.nearest import load

Matrix = NDArray[np.float32]
Codebooks = dict[int, Matrix]
"""For each k, codebooks × k × directions."""


@dataclass(frozen=True)
class Projection:
    """Takes frames to `(frames - mean) @ axes`."""

    mean: Matrix
    axes: Matrix

    def __call__(self, frames: NDArray[np.floating]) -> Matrix:
        return (load(frames, "cpu") - self.mean) @ self.axes


def write_projection(projection: Projection, path: Path, codebooks: Codebooks | None = None) -> None:
    """Store the tensors `mean` and `axes`, and each k's codebooks under that number."""
    tensors = {"mean": projection.mean, "axes": projection.axes}
    tensors |= {str(k): its for k, its in (codebooks or {}).items()}
    plain = {name: np.ascontiguousarray(values, np.float32) for name, values in tensors.items()}
    path.write_bytes(save(plain, metadata={"format_version": str(FORMAT_VERSION)}))


def read_projection(path: Path) -> tuple[Projection, Codebooks]:
    """The projection and the codebooks, if any."""
    with safe_open(path, "numpy") as file:
        check_format((file.metadata() or {}).get("format_version"), path)
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - it is no dict
    projection = Projection(tensors.pop("mean"), tensors.pop("axes"))
    return projection, {k: tensors[str(k)] for k in sorted(map(int, tensors))}
