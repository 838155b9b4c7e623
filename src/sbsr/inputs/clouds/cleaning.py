"""A raw scan to points that lie on its surface: sampled, without outliers, and with less noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.clouds.neighbours import Floats, nearest, principal_axes

MAX_POINTS = 30_000
NEIGHBOURS = 12
DENOISING_NEIGHBOURS = 24
SPARSE, REMOTE, STRAY = 2.2, 8, 1.7
FLAT = 0.04
ROUNDS = 2


class Cloud(NamedTuple):
    points: Floats
    radii: Floats
    """Of a ball about each point that closes the gaps around it."""


def clean(points: Floats) -> Cloud:
    rng = np.random.default_rng(0)
    if len(points) > MAX_POINTS:
        points = points[rng.choice(len(points), MAX_POINTS, replace=False)]
    points = np.unique(points, axis=0)
    points = points[_inliers(points)]
    distances, neighbours = nearest(points, points, DENOISING_NEIGHBOURS)
    for _ in range(ROUNDS):
        points = _denoised(points, neighbours)
    return Cloud(points, distances[:, NEIGHBOURS][neighbours[:, :NEIGHBOURS]].mean(axis=1))


def _inliers(points: Floats) -> NDArray[np.bool_]:
    distances, neighbours = nearest(points, points, NEIGHBOURS + 1)
    spacing = distances[:, 1:].mean(axis=1)
    usual = np.median(spacing)
    kept = (spacing < REMOTE * usual) & (spacing < STRAY * np.median(spacing[neighbours], axis=1))
    sparse = np.flatnonzero(spacing > SPARSE * usual)
    _, variances, _ = principal_axes(points[neighbours[sparse]])
    rough = np.zeros(len(points))
    rough[sparse] = variances[:, 0] / variances.sum(axis=1)
    kept[sparse] &= np.median(rough[neighbours[sparse]], axis=1) < FLAT
    return kept


def _denoised(points: Floats, neighbours: NDArray[np.intp]) -> Floats:
    centres, variances, axes = principal_axes(points[neighbours])
    normals = axes[:, :, 0]
    noise = np.quantile(variances[:, 0], 0.25)
    heights = np.einsum("ij,ij->i", points - centres, normals)
    share = np.minimum(1, 2 * noise / variances[:, 0])
    moved: Floats = points - (heights * share)[:, None] * normals
    return moved
