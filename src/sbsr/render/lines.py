"""Line drawings of a surface: occluding contours, boundaries and sharp creases."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.render.depth import DEPTH_SPAN, DepthMap, depth_maps
from sbsr.render.surface import Surface

type Ink = NDArray[np.float32]
"""A drawing as points about a pixel apart: rows of x, y (downwards), darkness and the kind of line."""

CREASE, CONTOUR, SILHOUETTE = 1, 2, 4
CREASE_DEGREES = 40.0
LEAST_JUMP = 2.0
"""In pixels of depth."""


def trace(view: DepthMap, crease_degrees: float = CREASE_DEGREES) -> Ink:
    """The lines in a depth map, in its pixels. A crease angle of 180 leaves creases out."""
    points = np.empty((view.depth.size, 4), np.float32)
    count = kernels.trace(view.depth, view.range, LEAST_JUMP, math.cos(math.radians(crease_degrees)), points)
    return points[:count].copy()


def lift(ink: Ink, view: DepthMap, camera: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where on the surface each point of a view's lines lies, as (n, 3)."""
    x, y = ink[:, :2].T.astype(np.intp)
    depth = np.min([view.depth[y + down, x + right] for down in (0, 1) for right in (0, 1)], axis=0)
    plane = (ink[:, :2] + 0.5 - len(view.depth) / 2) * (1, -1) / view.scale + view.centre
    points: NDArray[np.float64] = np.column_stack([plane, (0.5 - depth) * DEPTH_SPAN])[depth < 1] @ camera
    return points


def line_drawings(
    surface: Surface, cameras: NDArray[np.float64], crease_degrees: float = CREASE_DEGREES
) -> Iterator[Ink]:
    return (trace(view, crease_degrees) for view in depth_maps(surface, cameras))
