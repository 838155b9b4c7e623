"""A raw scan to points that lie on its surface: sampled, without outliers, and with less noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError
from sbsr.inputs.clouds.neighbours import Floats, Indices, nearest, principal_axes

MAX_POINTS = 30_000
"""They lie about two pixels apart in a drawing, so more would add time and no lines."""
CORE, MARGIN = (0.05, 0.95), 2
"""Points over twice its size from the box of these quantiles are left out, lest they coarsen the grid."""
NEIGHBOURS = 12
"""Among random points, a gap as wide as this many neighbours reach occurs about once in 10,000 points."""
PATCH = 20
"""The points to which a plane is fitted. More would flatten thin parts."""
STRAY = 2.3
"""A point this many times as far from its neighbours as they are from theirs is an outlier."""
SPARSE, REMOTE = 3, 8
"""In usual spacings. Beyond the first, only points on a plane or a line stay; beyond the second, none."""
FLAT = 0.04
"""The most of a patch's variance that lies across such a plane. In a haze of outliers it is about 0.15."""
NOISY, FLATTER, FEWEST = 0.2, 0.85, 6000
"""A rougher cloud is thinned, if that cuts its roughness to this share; but to no fewer points."""
PROBES = 1000
ROUNDS = 2
CURVED, NARROW = 0.2, 0.35
"""A patch is no sheet if its least variance is over the first share of its second, or that under the second
share of its largest."""
SMALL, LARGE = 0.45, 0.95
"""A ball's radius, as a share of its neighbours' reach. Large balls close the gaps in a sheet, but would
web rods and corners together."""


class Cloud(NamedTuple):
    points: Floats
    radii: Floats
    """Of a ball about each point, such that together they leave no holes."""


def clean(points: Floats) -> Cloud:
    """Raises MeshError if next to nothing is left."""
    if len(points) > MAX_POINTS:
        points = points[np.random.default_rng(0).choice(len(points), MAX_POINTS, replace=False)]
    low, high = np.quantile(points, CORE, axis=0)
    margin = MARGIN * (high - low).max()
    points = np.unique(points[((points > low - margin) & (points < high + margin)).all(axis=1)], axis=0)
    if len(points) <= PATCH or len(points := points[_inliers(points)]) <= PATCH:
        raise MeshError("has too few distinct points to make a surface; export it again")
    points = _thinned_to_its_noise(points)
    distances, neighbours = nearest(points, points, PATCH)
    for _ in range(ROUNDS):
        points, variances = _denoised(points, neighbours)
    least, second, largest = variances.T
    flatness = (1 - least / second / CURVED).clip(0) * (second / largest / NARROW).clip(max=1)
    reach = distances[neighbours[:, :NEIGHBOURS], NEIGHBOURS].mean(axis=1)
    return Cloud(points, reach * (SMALL + (LARGE - SMALL) * flatness))


def _inliers(points: Floats) -> NDArray[np.bool_]:
    distances, neighbours = nearest(points, points, NEIGHBOURS + 1)
    spacing = distances[:, 1:].mean(axis=1)
    usual = np.median(spacing)
    kept: NDArray[np.bool_] = spacing < np.minimum(
        REMOTE * usual, STRAY * np.median(spacing[neighbours], axis=1)
    )
    sparse = np.flatnonzero(spacing > SPARSE * usual)
    _, variances, _ = principal_axes(points[neighbours[sparse]])
    roughness = np.zeros(len(points))
    roughness[sparse] = variances[:, 0] / variances.sum(axis=1)
    kept[sparse] &= np.median(roughness[neighbours[sparse]], axis=1) < FLAT
    return kept


def _thinned_to_its_noise(points: Floats) -> Floats:
    """Noise as wide as a patch hides its plane, so keep a quarter of the points if that flattens patches.

    Foliage is as rough at any scale, and keeps its points.
    """
    points = np.random.default_rng(0).permutation(points)
    fewer = points[: max(len(points) // 4, FEWEST)]
    if (roughness := _roughness(points)) > NOISY and _roughness(fewer) < FLATTER * roughness:
        return fewer
    return points


def _roughness(points: Floats) -> float:
    """The least variance over the second, in the flattest quarter of some patches."""
    _, variances, _ = principal_axes(points[nearest(points, points[:PROBES], PATCH)[1]])
    return float(np.quantile(variances[:, 0] / variances[:, 1], 0.25))


def _denoised(points: Floats, neighbours: Indices) -> tuple[Floats, Floats]:
    """The points moved towards their patches' planes, and those patches' variances.

    The flattest quarter of the patches shows the noise. A thicker patch is an edge or a rod, and moves less.
    """
    centres, variances, axes = principal_axes(points[neighbours])
    normals, noise = axes[:, :, 0], np.quantile(variances[:, 0], 0.25)
    heights = np.vecdot(points - centres, normals) * np.minimum(1, 2 * noise / variances[:, 0])
    return points - heights[:, None] * normals, variances
