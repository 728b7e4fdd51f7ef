"""The study's formulas, on plain counts."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

FEWEST_RANKED = 3


def symmetric_kl(counts_a: NDArray, counts_b: NDArray, smoothing: float) -> NDArray:
    """Eq. 1 in nats over the last axis: the mean of KL(A, B) and KL(B, A), with `smoothing` on each count."""
    p, q = (smooth / smooth.sum(-1, keepdims=True) for smooth in (counts_a + smoothing, counts_b + smoothing))
    return ((p - q) * np.log(p / q)).sum(-1) / 2


def kendall_tau(first: Sequence[float | None], second: Sequence[float | None]) -> float | None:
    """Kendall's tau-b over the places where both lists have a value; None for under three, or all tied."""
    both = [(x, y) for x, y in zip(first, second, strict=True) if x is not None and y is not None]
    if len(both) < FEWEST_RANKED:
        return None
    signs_x, signs_y = np.sign([np.subtract(one, other) for one, other in combinations(both, 2)]).T
    untied = np.count_nonzero(signs_x) * np.count_nonzero(signs_y)
    return float(signs_x @ signs_y / math.sqrt(untied)) if untied else None


def phone_purity(joint: NDArray) -> float | None:
    """The share of frames whose phone is the most frequent of their unit. `joint` is phones × units."""
    return float(joint.max(0).sum() / joint.sum()) if joint.any() else None


def pnmi(joint: NDArray) -> float | None:
    """Phone-normalised mutual information: the share of the phones' entropy that the units explain."""
    if np.count_nonzero(joint.sum(1)) < 2:
        return None
    p = joint / joint.sum()
    phones, units, both = (entr(part).sum() for part in (p.sum(1), p.sum(0), p))
    return float((phones + units - both) / phones)
