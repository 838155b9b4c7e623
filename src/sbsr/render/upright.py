"""The views that `fast` keeps: a few directions about a model's frame, seen upright under each likely up."""

import itertools

import numpy as np
from numpy.typing import NDArray

from sbsr.render.views import cameras, unit

AXES = np.concatenate([np.eye(3), -np.eye(3)])
Y_UP, Z_UP = 1, 2
_TRIBONACCI = 1.839286755214161
_TURNS = np.array([[a, b, np.cross(a, b)] for a, b in itertools.product(AXES, AXES) if a @ b == 0])
DIRECTIONS = np.concatenate([AXES, _TURNS @ unit([1, 1 / _TRIBONACCI, _TRIBONACCI])])
"""The six axes and the corners of a snub cube.

The set is the same whichever axis is up, so one rendering serves several guesses. It differs from its
mirror image, so a symmetric model, matched with mirrored sketches, is seen from twice as many sides.
"""
ELEVATIONS = (0, 15, 27, 90, 58, -15)
"""Of the directions, in degrees, with those that people draw from most coming first."""


def _ranked(up: NDArray[np.float64]) -> NDArray[np.intp]:
    elevations = np.degrees(np.arcsin(DIRECTIONS @ up))
    return np.concatenate([np.flatnonzero(np.abs(elevations - wanted) < 2) for wanted in ELEVATIONS])


def _cameras(up: int) -> NDArray[np.float64]:
    """Upright cameras along every direction. Those along the up axis itself take the next axis instead."""
    along = np.abs(DIRECTIONS @ AXES[up])[:, None] > 0.99
    return cameras(DIRECTIONS, np.where(along, AXES[(up + 1) % 3], AXES[up]))


RANKED = np.array([_ranked(up) for up in AXES])
"""For each up axis, the 21 directions that are not from below, most useful first."""
CAMERAS = np.array([_cameras(up) for up in range(len(AXES))])
"""By up axis and direction."""
