"""Nearest neighbours in a cloud, and the shape of the patches that they form."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]

SLACK = 0.2
"""A neighbour may be this much farther than the true. The search is quicker, and no surface shows it."""


def nearest(points: Floats, places: Floats, count: int) -> tuple[Floats, Indices]:
    """The distances and indices of the `count` points nearest to each place, nearest first."""
    found: tuple[Floats, Indices] = KDTree(points, 24, balanced_tree=False).query(places, count, SLACK)
    return found


def principal_axes(patches: Floats) -> tuple[Floats, Floats, Floats]:
    """Of patches (n, k, 3): their centres, their variances in rising order, and the axes as columns."""
    centres = patches.mean(axis=1)
    offsets = patches - centres[:, None]
    variances, axes = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets / patches.shape[1])
    return centres, variances.clip(1e-30), axes
