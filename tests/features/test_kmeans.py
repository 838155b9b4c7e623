import numpy as np
import pytest

from sbsr import UsageError
from sbsr.features.kmeans import kmeans, nearest_centroids
from tests import oracles

ROWS = np.random.default_rng(0).normal(size=(700, 16)).astype(np.float32)


def test_nearest_centroids_against_numpy():
    assert (nearest_centroids(ROWS, ROWS[:37] * 2) == oracles.nearest(ROWS, ROWS[:37] * 2)).all()


def test_two_clusters_are_found():
    rows = np.concatenate([ROWS - 10, ROWS + 10])
    assert np.sort(kmeans(rows, 2), axis=0) == pytest.approx(
        ROWS.mean(axis=0) + np.array([[-10], [10]]), abs=1e-3
    )


def test_the_seed_decides():
    assert (kmeans(ROWS, 9, seed=1) == kmeans(ROWS, 9, seed=1)).all()
    assert (kmeans(ROWS, 9, seed=1) != kmeans(ROWS, 9, seed=2)).any()


def test_too_few_features():
    with pytest.raises(UsageError, match="700 features"):
        kmeans(ROWS, 701)
