"""Lines of different lengths as one run of positions, with no padding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


@dataclass(frozen=True)
class Packing:
    """Where each line lies in the run, and how many of its last positions are asked for a prediction."""

    lengths: NDArray[np.int64]
    asked: NDArray[np.int64]
    device: torch.device

    def tensor(self, values: NDArray[np.generic] | Sequence[int]) -> Tensor:
        """Move indices to the device without waiting for it."""
        return torch.as_tensor(np.asarray(values, np.int64)).to(self.device, non_blocking=True)

    @property
    def starts(self) -> NDArray[np.int64]:
        """The first position of each line."""
        return np.cumsum(self.lengths) - self.lengths

    @property
    def positions(self) -> NDArray[np.int64]:
        """Each position's place in its own line."""
        return np.arange(self.lengths.sum()) - np.repeat(self.starts, self.lengths)

    def bands(self, padding: float) -> list["Packing"]:
        """Cut the run between lines, so that padding a band to its longest line adds at most this share."""
        cuts = [0]
        for line in range(1, len(self.lengths)):
            lengths = self.lengths[cuts[-1] : line + 1]
            if lengths.max() > (1 + padding) * lengths.mean():
                cuts.append(line)
        parts = (np.split(values, cuts[1:]) for values in (self.lengths, self.asked))
        return [Packing(lengths, asked, self.device) for lengths, asked in zip(*parts, strict=True)]

    @property
    def asked_positions(self) -> NDArray[np.int64]:
        """The positions that are asked, in order."""
        return np.flatnonzero(self.positions >= np.repeat(self.lengths - self.asked, self.lengths))
