import numpy as np
import pytest
import torch

from paralin import assign_units
from paralin.errors import InputError
from paralin.units.nearest import load

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def plain_nearest(frames, centroids):
    wide = centroids.astype(np.float64)
    return [int(((frame.astype(np.float64) - wide) ** 2).sum(axis=1).argmin()) for frame in frames]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("offset", [0, 300])
def test_units_are_the_nearest_centroids(device, dtype, offset):
    rng = np.random.default_rng(0)
    frames = (rng.normal(size=(2_500, 24)) + offset).astype(dtype)
    centroids = (rng.normal(size=(70, 24)) + offset).astype(np.float32)
    assert assign_units(frames, centroids, device=device).tolist() == plain_nearest(frames, centroids)


@pytest.mark.parametrize("device", DEVICES)
def test_frames_almost_midway_between_two_centroids_get_the_nearer(device):
    rng = np.random.default_rng(1)
    centroids = rng.normal(size=(40, 256)).astype(np.float32)
    pairs = centroids[rng.integers(40, size=(2, 3_000))]
    frames = (pairs.mean(axis=0) + rng.normal(scale=1e-6, size=(3_000, 256))).astype(np.float32)
    assert assign_units(frames, centroids, device=device).tolist() == plain_nearest(frames, centroids)


@pytest.mark.parametrize("width", [24, 32])
def test_frames_in_float64_keep_the_digits_that_float32_lacks(width):
    rng = np.random.default_rng(2)
    frames, centroids = (rng.normal(size=(count, width)) + 1e6 for count in (2_000, 50))
    assert assign_units(frames, centroids, device="cpu").tolist() == plain_nearest(frames, centroids)


def test_edge_cases():
    assert assign_units(np.zeros((0, 2)), [[0.0, 1.0]]).shape == (0,)
    assert assign_units([[5, 5], [1, 0]], [[0, 0]]).tolist() == [0, 0]
    assert assign_units([[1, 1]], [[9, 9], [1, 1], [1, 1]]).tolist() == [1]


@pytest.mark.parametrize(
    ("frames", "message"), [([[np.nan, 0]], "not finite"), ([[1, 2, 3]], "3 dimensions"), ([1, 2], "matrix")]
)
def test_bad_frames_are_refused(frames, message):
    with pytest.raises(InputError, match=message):
        assign_units(frames, [[0, 0], [1, 1]])


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("seed", range(12))
def test_any_shape_and_scale_gives_the_nearest_centroids(seed, dtype):
    rng = np.random.default_rng(seed)
    count, k, width = rng.integers(1, 1_200), rng.integers(1, 150), 16 * rng.integers(1, 6)
    scales = 10.0 ** rng.uniform(-3, 2) * 10.0 ** rng.uniform(-2, 0, width)
    # Crowds of centroids that bfloat16 can't tell apart, at very unequal distances from their mean.
    crowds = rng.normal(size=(5, width)) * rng.uniform(0.1, 10, (5, 1))
    frames, centroids = (
        (crowds[rng.integers(5, size=size)] + rng.normal(size=(size, width)) * spread) * scales
        for size, spread in ((count, 0.1), (k, 0.003))
    )
    frames, centroids = frames.astype(dtype), centroids.astype(np.float32)
    assert assign_units(frames, centroids, device="cpu").tolist() == plain_nearest(frames, centroids)


def test_frames_need_not_lie_side_by_side_in_memory():
    frames = np.random.default_rng(0).normal(size=(64, 200)).astype(np.float16).T[::2, ::2]
    assert assign_units(frames, frames[:9]).tolist() == plain_nearest(frames, frames[:9])


def test_every_float16_is_widened_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(-1, 32)
    wide, is_number = load(halves, "cpu"), ~np.isnan(halves)
    assert wide[is_number].tobytes() == halves[is_number].astype(np.float32).tobytes()
    assert not np.isfinite(wide[~is_number]).any()


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_one_bad_value_among_wide_frames_is_refused(value, dtype):
    frames = np.ones((70, 32), dtype)
    frames[66, 20] = value
    with pytest.raises(InputError, match="not finite"):
        assign_units(frames, np.eye(32))
