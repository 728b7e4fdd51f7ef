import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kendalltau
from sklearn.metrics import homogeneity_score

from paralin.vowels.measures import kendall_tau, phone_purity, pnmi, symmetric_kl

quick = settings(max_examples=60, derandomize=True, deadline=None)


def plain_kl(a, b, added):
    p = [(count + added) / (sum(a) + added * len(a)) for count in a]
    q = [(count + added) / (sum(b) + added * len(b)) for count in b]
    return sum(x * math.log(x / y) for x, y in zip(p, q, strict=True))


@quick
@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 5)), min_size=2), st.sampled_from([1e-6, 0.5, 1])
)
def test_eq_1_is_the_mean_of_both_directions(bins, added):
    a, b = zip(*bins, strict=True)
    expected = (plain_kl(a, b, added) + plain_kl(b, a, added)) / 2
    assert symmetric_kl(np.array(a), np.array(b), added) == pytest.approx(expected, abs=1e-12)


@quick
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=3, max_size=7))
def test_tau_agrees_with_scipy_with_and_without_ties(places):
    first, second = zip(*places, strict=True)
    expected = kendalltau(first, second).statistic
    assert kendall_tau(first, second) == (None if math.isnan(expected) else pytest.approx(expected))


def test_tau_skips_empty_cells_and_needs_three():
    assert kendall_tau([1, None, 2, 3, 9], [1, 0, 3, 2, None]) == pytest.approx(1 / 3)
    assert kendall_tau([1, 2, None], [1, 2, 3]) is None


@quick
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5)), min_size=1))
def test_purity_and_pnmi_agree_with_the_frames_themselves(frames):
    joint = np.zeros((5, 7), int)
    for phone, unit in frames:
        joint[phone, unit] += 1
    phones, units = zip(*frames, strict=True)
    right = sum(max(Counter(p for p, u in frames if u == unit).values()) for unit in set(units))
    assert phone_purity(joint) == pytest.approx(right / len(frames))
    expected = pytest.approx(homogeneity_score(phones, units), abs=1e-9) if len(set(phones)) > 1 else None
    assert pnmi(joint) == expected


def test_no_frames_have_no_purity():
    assert phone_purity(np.zeros((0, 4), int)) is None
    assert pnmi(np.zeros((0, 4), int)) is None
