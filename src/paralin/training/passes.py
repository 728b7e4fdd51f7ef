"""Which examples each step learns from, and how a batch is cut to fit in memory."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


def batch_at(step: int, batch_size: int, examples: int, seed: int) -> list[int]:
    """The examples of a step, counted from 0. Shuffled epochs follow each other, so this needs no state."""
    places = (divmod(place, examples) for place in range(step * batch_size, (step + 1) * batch_size))
    return [int(_epoch(epoch, examples, seed)[place]) for epoch, place in places]


@lru_cache(maxsize=2)
def _epoch(epoch: int, examples: int, seed: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(examples)


def passes(sizes: Sequence[float], budget: float, most: int | None = None) -> list[list[int]]:
    """Group the places of `sizes`, largest first, so that no padded group exceeds `budget`.

    A group holds at least one place, and at most `most`.
    """
    groups: list[list[int]] = []
    for place in sorted(range(len(sizes)), key=lambda place: -sizes[place]):
        if groups and len(groups[-1]) != most and sizes[groups[-1][0]] * (len(groups[-1]) + 1) <= budget:
            groups[-1].append(place)
        else:
            groups.append([place])
    return groups
