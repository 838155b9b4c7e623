"""A closed mesh of squares around a cloud: the outside of the union of its balls, on a grid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sbsr.inputs.clouds.cleaning import Cloud
from sbsr.inputs.clouds.neighbours import Floats, Indices

CELLS_PER_RADIUS, SMALL_BALLS = 1.4, 0.15
"""The radius at that quantile spans this many cells. Few will do, as the vertices are fitted later."""
MAX_CELLS = 160
"""Along the longest side, which makes a cell a pixel and a half of a drawing."""
MAX_RADIUS = 8
"""In cells. It bounds the time."""
SEAL = 2
"""A hole of this radius in cells is a gap among the points, and no opening."""
MIN_SHARE = 0.003
"""A separate piece with less of the points is a clump of outliers."""


class Wrap(NamedTuple):
    vertices: Floats
    quads: Indices
    """(m, 4), anticlockwise from outside."""
    enclosed: NDArray[np.bool_]
    """Which of the cloud's points lie inside."""


def wrap(cloud: Cloud) -> Wrap:
    points, radii = cloud
    cell = max(np.ptp(points, axis=0).max() / MAX_CELLS, np.quantile(radii, SMALL_BALLS) / CELLS_PER_RADIUS)
    steps = np.rint(radii / cell).clip(1, MAX_RADIUS).astype(np.intp)
    margin = int(steps.max()) + SEAL + 2
    origin = points.min(axis=0) - margin * cell
    cells = ((points - origin) / cell).astype(np.intp)
    solid = np.zeros(cells.max(axis=0) + margin + 1, bool)
    for step in range(steps.max(), 0, -1):  # One step in three is diagonal, which makes a ball fairly round.
        solid[*cells[steps == step].T] = True
        solid = _dilated(solid, diagonally=step % 3 == 1)
    pieces, count = ndimage.label(_filled(solid))
    sizes = np.bincount(pieces[*cells.T], minlength=count + 1)
    solid = (sizes >= min(MIN_SHARE * len(points), int(sizes.max())))[pieces]
    corners, quads = _boundary(solid)
    return Wrap(origin + corners * cell, quads, solid[*cells.T])


def _filled(solid: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """With its cavities, even those that a small hole opens. That plugs the hole, and halves the faces."""
    sealed = solid
    for _ in range(SEAL):
        sealed = _dilated(sealed, diagonally=True)
    cavities = ndimage.label(~sealed)[0] > 1  # The first empty region is the surround.
    for _ in range(SEAL + 1):
        cavities = _dilated(cavities, diagonally=True)
    filled: NDArray[np.bool_] = ndimage.label(~(solid | cavities))[0] != 1
    return filled


def _dilated(solid: NDArray[np.bool_], diagonally: bool) -> NDArray[np.bool_]:
    """By one cell, many times faster than SciPy's."""
    grown = solid.copy()
    for axis in range(3):
        source, target = (grown.copy() if diagonally else solid).swapaxes(0, axis), grown.swapaxes(0, axis)
        target[1:] |= source[:-1]
        target[:-1] |= source[1:]
    return grown


def _boundary(solid: NDArray[np.bool_]) -> tuple[Indices, Indices]:
    """The grid's corners on the boundary of a solid that touches no side, and the squares between them."""
    flat, strides = solid.ravel(), np.array(solid.strides)
    squares = []
    for axis in range(3):
        ahead, u, v = np.roll(strides, -axis)
        changes = np.flatnonzero(flat[ahead:] != flat[:-ahead]) + ahead
        corners = changes[:, None] + [0, u, u + v, v]
        squares.append(np.where(flat[changes, None], corners[:, ::-1], corners))
    used, quads = np.unique(np.concatenate(squares), return_inverse=True)
    return np.column_stack(np.unravel_index(used, solid.shape)), quads.reshape(-1, 4)
