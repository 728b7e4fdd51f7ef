import numpy as np
import pytest
from sklearn.cluster import KMeans, MiniBatchKMeans
from threadpoolctl import threadpool_limits

from paralin import assign_units, fit_codebook
from paralin.errors import InputError
from paralin.units.minibatch import follow_batches
from paralin.units.store import read_codebook, write_codebook

METHODS = ["minibatch", "fast"]


def speech_like(count, dimensions=96, seed=0):
    """Overlapping clusters of unequal size, with most of the variance in a few directions."""
    rng = np.random.default_rng(seed)
    scale = np.arange(1, dimensions + 1) ** -0.5
    centres = rng.normal(size=(150, dimensions)) * scale
    chosen = rng.choice(150, count, p=rng.dirichlet(np.ones(150)))
    return (5 + centres[chosen] + 0.6 * rng.normal(size=(count, dimensions)) * scale).astype(np.float16)


def error_of(frames, centroids):
    return (
        np.square(frames.astype(np.float64) - centroids[assign_units(frames, centroids)]).sum(axis=1).mean()
    )


@pytest.mark.parametrize("method", METHODS)
def test_the_error_is_within_two_percent_of_lloyds_algorithm_run_to_the_end(method):
    frames = speech_like(6_000)
    plain = (
        KMeans(80, init="random", n_init=1, random_state=0).fit(frames.astype(np.float32)).cluster_centers_
    )
    centroids = fit_codebook(frames, 80, method=method)
    assert (centroids.shape, centroids.dtype) == ((80, 96), np.float32)
    assert error_of(frames, centroids) < 1.02 * error_of(frames, plain)


def test_mini_batches_move_the_centroids_as_scikit_learn_does():
    batches = np.split(speech_like(3_000), 10)
    starts = np.vstack([speech_like(40, seed=1), np.full((1, 96), 99)]).astype(np.float32)
    oracle = MiniBatchKMeans(41, init=starts.astype(np.float64), n_init=1, reassignment_ratio=0)
    for batch in batches:
        oracle.partial_fit(batch.astype(np.float64))
    assert np.allclose(follow_batches(starts, batches, "cpu"), oracle.cluster_centers_, rtol=0, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_gives_the_same_bits_on_any_number_of_threads(method):
    frames, found = speech_like(3_000), []
    for threads in (1, 4):
        with threadpool_limits(threads):
            found.append(fit_codebook(frames, 60, seed=3, method=method))
    assert np.array_equal(*found)
    assert not np.array_equal(found[0], fit_codebook(frames, 60, seed=4, method=method))


@pytest.mark.parametrize("method", METHODS)
def test_few_points_use_every_cluster(method):
    frames = np.random.default_rng(0).normal(size=(16, 3))
    assert len(set(assign_units(frames, fit_codebook(frames, 13, method=method)))) == 13


@pytest.mark.parametrize("method", METHODS)
def test_a_few_far_outliers_do_not_take_the_centroids(method):
    frames = speech_like(8_000).astype(np.float32)
    frames[:8] = np.random.default_rng(0).normal(scale=10, size=(8, 96))
    sizes = np.bincount(assign_units(frames, fit_codebook(frames, 10, method=method)), minlength=10)
    assert (sizes > 50).sum() >= 8


@pytest.mark.parametrize("method", METHODS)
def test_an_impossible_k_is_refused(method):
    frames = np.repeat(np.eye(4), 10, axis=0)
    with pytest.raises(InputError, match="different frames, and there are 4"):
        fit_codebook(frames, 5, method=method)
    with pytest.raises(InputError, match="number of frames, 40"):
        fit_codebook(frames, 41, method=method)


def test_frames_that_are_not_finite_are_refused():
    with pytest.raises(InputError, match="not finite"):
        fit_codebook([[0, 1], [np.inf, 0], [2, 2]], 2)


def test_a_stored_codebook_comes_back_unchanged(tmp_path):
    centroids = speech_like(5).astype(np.float32)
    write_codebook(centroids, tmp_path / "codebook.safetensors")
    assert np.array_equal(read_codebook(tmp_path / "codebook.safetensors"), centroids)
