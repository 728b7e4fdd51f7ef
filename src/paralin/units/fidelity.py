"""Whether a cheaper number format gives the features and the units that float32 does."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paralin.units.nearest import assign_units

UNITS = 500
LEAST_COSINE = 0.999
LEAST_SAME_UNIT = 0.99


@dataclass(frozen=True)
class Fidelity:
    """The mean cosine of two versions of the same frames, and the share of them that keep their unit."""

    cosine: float
    same_unit: float

    @classmethod
    def of(
        cls, found: NDArray[np.float32], exact: NDArray[np.float32], centroids: NDArray[np.float32]
    ) -> "Fidelity":
        """`found` is rounded to float16 first, as a shard would store it."""
        stored = found.astype(np.float16)
        wide = stored.astype(np.float64)
        norms = np.linalg.norm(wide, axis=1) * np.linalg.norm(exact, axis=1)
        same = assign_units(stored, centroids) == assign_units(exact, centroids)
        return cls(float(np.mean((wide * exact).sum(1) / norms)), float(same.mean()))

    @property
    def passes(self) -> bool:
        """Whether the format may stand in for float32."""
        return self.cosine >= LEAST_COSINE and self.same_unit >= LEAST_SAME_UNIT

    def __str__(self) -> str:
        return f"mean cosine {self.cosine:.5f}, same unit for {self.same_unit:.1%} of frames"
