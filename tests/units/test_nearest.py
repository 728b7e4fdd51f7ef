import numpy as np
import pytest
import torch

from paralin import assign_units
from paralin.errors import InputError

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
