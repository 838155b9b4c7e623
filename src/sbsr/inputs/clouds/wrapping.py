"""A closed mesh of squares around a cloud: the outside of the union of its balls, on a grid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sbsr.inputs.clouds.cleaning import Cloud
from sbsr.inputs.clouds.neighbours import Floats

CELLS_PER_RADIUS = 2.0
MAX_CELLS = 160
MAX_STEPS = 8
RADIUS = 0.9
MIN_SHARE = 0.004


class Wrap(NamedTuple):
    vertices: Floats
    quads: NDArray[np.intp]
    cell: float
    enclosed: NDArray[np.bool_]


def wrap(cloud: Cloud) -> Wrap:
    points, radii = cloud
    radii = radii * RADIUS
    cell = max(np.ptp(points, axis=0).max() / MAX_CELLS, np.quantile(radii, 0.4) / CELLS_PER_RADIUS)
    steps = np.rint(radii / cell).clip(1, MAX_STEPS).astype(np.intp)
    margin = int(steps.max()) + 2
    origin = points.min(axis=0) - margin * cell
    cells = ((points - origin) / cell).astype(np.intp)
    solid = np.zeros(cells.max(axis=0) + margin + 1, bool)
    for step in range(steps.max(), 0, -1):
        solid[*cells[steps == step].T] = True
        solid = _grown(solid, diagonally=step % 3 == 1)
    solid = ndimage.label(~solid)[0] != 1
    pieces, count = ndimage.label(solid)
    sizes = np.bincount(pieces[*cells.T], minlength=count + 1)
    solid = (sizes >= min(MIN_SHARE * len(points), sizes.max()))[pieces]
    corners, quads = _boundary(solid)
    return Wrap(origin + corners * cell, quads, float(cell), solid[*cells.T])


def _grown(solid: NDArray[np.bool_], diagonally: bool) -> NDArray[np.bool_]:
    grown = solid.copy()
    for axis in range(3):
        source, target = (grown.copy() if diagonally else solid).swapaxes(0, axis), grown.swapaxes(0, axis)
        target[1:] |= source[:-1]
        target[:-1] |= source[1:]
    return grown


def _boundary(solid: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The grid's corners on the solid's boundary, and its squares, anticlockwise from outside."""
    flat, strides = solid.ravel(), np.array(solid.strides)
    squares = []
    for axis in range(3):
        ahead, u, v = np.roll(strides, -axis)
        changes = np.flatnonzero(flat[ahead:] != flat[:-ahead]) + ahead
        corners = changes[:, None] + [0, u, u + v, v]
        squares.append(np.where(flat[changes, None], corners[:, ::-1], corners))
    used, quads = np.unique(np.concatenate(squares), return_inverse=True)
    return np.column_stack(np.unravel_index(used, solid.shape)), quads.reshape(-1, 4)
