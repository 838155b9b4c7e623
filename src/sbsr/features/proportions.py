"""A description of a surface that does not change when it is moved, scaled, turned or remeshed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
DISTANCES, ANGLES = 12, 4
LENGTH = 2 * DISTANCES * ANGLES + 3


def proportions(points: Floats, normals: Floats) -> Floats:
    """From samples of a surface: compare two by Euclidean distance.

    It joins the square roots of two histograms, of distance against angle between pairs of samples and
    from the centre to each sample, with the spread along each principal axis.
    """
    centred = points - points.mean(axis=0)
    radii = np.sqrt(_dots(centred, centred))
    size = np.float32(max(radii @ radii / len(radii), 1e-18) ** 0.5)
    radial = _histogram(radii / (2.4 * size), _dots(centred, normals) / (radii + np.float32(1e-9)))
    others = np.random.default_rng(0).permutation(len(points))
    gaps = centred - centred.take(others, axis=0)
    paired = _histogram(
        np.sqrt(_dots(gaps, gaps)) / (3.6 * size), _dots(normals, normals.take(others, axis=0))
    )
    return np.concatenate([radial, paired, spreads(points)])


def spreads(points: Floats) -> Floats:
    """The last three proportions."""
    variances = np.linalg.eigvalsh(np.cov(points.T, bias=True)).clip(0)
    shares: Floats = np.sqrt(4 * variances / max(variances.sum(), 1e-18), dtype=np.float32)
    return shares


def _dots(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", a, b)
    return products


def _histogram(distances: NDArray[np.floating], cosines: NDArray[np.floating]) -> Floats:
    """Bilinear, over distances and absolute cosines from 0 to 1."""

    def shares(values: NDArray[np.floating], bins: int) -> Any:
        return np.maximum(
            0, 1 - np.abs(values.clip(0, 1) * (bins - 1) - np.arange(bins, dtype=np.float32)[:, None])
        )

    roots: Floats = np.sqrt(shares(distances, DISTANCES) @ shares(np.abs(cosines), ANGLES).T / len(distances))
    return roots.ravel()
