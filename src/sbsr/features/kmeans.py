"""Seeded k-means, for training a vocabulary. Importing this module loads Numba."""

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import UsageError
from sbsr.jit import jit

Floats = NDArray[np.float32]
MAX_FEATURES = 1_000_000
CHUNK = 256


@jit(fastmath={"reassoc", "contract", "nnan"})
def nearest_centroids(features: Floats, centroids: Floats) -> NDArray[np.intp]:
    """The exact nearest centroid of each feature: the largest f.c - |c|^2 / 2."""
    halves = (centroids * centroids).sum(axis=1) / np.float32(2)
    nearest = np.empty(len(features), np.intp)
    for start in range(0, len(features), CHUNK):
        products = features[start : start + CHUNK] @ centroids.T
        for i in range(len(products)):
            best, highest = 0, products[i, 0] - halves[0]
            for c in range(1, len(centroids)):
                if products[i, c] - halves[c] > highest:
                    best, highest = c, products[i, c] - halves[c]
            nearest[start + i] = best
    return nearest


def kmeans(features: Floats, count: int, seed: int = 0, rounds: int = 12) -> Floats:
    """Lloyd's algorithm on up to a million features. The sample doubles every second round."""
    if len(features) < count:
        raise UsageError(
            f"{len(features)} features cannot make {count} words; give more models or ask for fewer"
        )
    rng = np.random.default_rng(seed)
    features = features[rng.permutation(len(features))[:MAX_FEATURES]]
    centroids = features[:count].copy()
    for remaining in reversed(range(rounds)):
        sample = features[: max(40 * count, len(features) >> remaining // 2)]
        nearest = nearest_centroids(sample, centroids)
        sizes = np.bincount(nearest, minlength=count)
        sums = np.stack([np.bincount(nearest, column, count) for column in sample.T], axis=1)
        centroids = (sums / np.maximum(sizes, 1)[:, None]).astype(np.float32)
        centroids[sizes == 0] = rng.choice(features, np.count_nonzero(sizes == 0))
    return centroids
