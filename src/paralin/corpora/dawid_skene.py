"""Dawid and Skene's (1979) estimate of true labels from the votes of annotators who err in their own ways."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

FLOOR = 1e-10


def dawid_skene(
    items: Sequence[str],
    annotators: Sequence[str],
    votes: Sequence[str],
    rounds: int = 100,
    tolerance: float = 1e-5,
) -> dict[str, tuple[str, float]]:
    """Each item's likeliest label and its probability, from one vote a row.

    The start (shares of the votes), the floor and the stopping rule are those of Crowd-Kit.
    """
    (item_names, item), (_, annotator), (labels, vote) = map(_numbered, (items, annotators, votes))
    size = len(labels)
    # One row of an annotator's confusion matrix: what they said, for each true label.
    said = annotator * size + vote
    cast = np.bincount(said, minlength=(annotator.max() + 1) * size)[:, None] > 0
    votes_of_item = np.bincount(item)[:, None]
    belief = _sums(item, np.eye(size)[vote], len(item_names)) / votes_of_item

    def evidence(belief: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each item and true label, its votes' log likelihood under the best confusions."""
        counts = (_sums(said, belief[item], len(cast)).clip(FLOOR) * cast).reshape(-1, size, size)
        confusion = (counts / counts.sum(axis=1, keepdims=True)).reshape(-1, size)
        return _sums(item, np.log(np.where(cast, confusion, 1))[said], len(item_names))

    likelihood, bound = evidence(belief), -np.inf
    for _ in range(rounds):
        joint = likelihood + _log(belief.mean(axis=0))
        belief = np.exp(joint - joint.max(axis=1, keepdims=True))
        belief /= belief.sum(axis=1, keepdims=True)
        likelihood = evidence(belief)
        terms = likelihood + votes_of_item * _log(belief.mean(axis=0)) - _log(belief)
        earlier, bound = bound, float((belief * terms).sum()) / len(vote)
        if bound - earlier < tolerance:
            break
    best = zip(belief.argmax(axis=1), belief.max(axis=1).tolist(), strict=True)
    return {name: (labels[label], chance) for name, (label, chance) in zip(item_names, best, strict=True)}


def _numbered(names: Sequence[str]) -> tuple[list[str], NDArray[np.int64]]:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return list(numbers), np.array([numbers[name] for name in names])


def _sums(groups: NDArray[np.int64], rows: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1)


def _log(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.log(shares.clip(FLOOR))
