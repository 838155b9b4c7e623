"""Suggestive contours (DeCarlo et al. 2003): where a contour would appear from a nearby viewpoint.

With w the view direction projected onto the surface, they are the zeros of the radial curvature w . S w at
which it rises along w. Importing this module loads Numba.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sbsr.jit import jit
from sbsr.render.curvature import Curvature, alignment
from sbsr.render.depth import DEPTH_SPAN, DepthMap
from sbsr.render.lines import CONTOUR, Ink
from sbsr.render.surface import Surface

Floats = NDArray[np.float64]
LEAST_RISE = 4.0
"""Of the radial curvature along w, with the model's radius as the unit. Shallower zeros are noise."""
FACING = math.cos(math.radians(30))
"""Where the surface faces the eye more squarely than this, w is unstable."""
DEPTH_SLACK = 2.0
"""How many pixels a line may lie behind the depth map and still be seen."""


def suggestive_segments(surface: Surface, curvature: Curvature, direction: Floats) -> Floats:
    """The ends (n, 2, 3) of a segment for each face that a line crosses, hidden or not."""
    normals, tensors, faces = curvature
    facing = normals @ direction
    w = direction - facing[:, None] * normals
    radial = np.einsum("vij,vi,vj->v", tensors, w, w) / np.maximum(1 - facing**2, 1e-12)
    # Only the side that faces the eye is seen, and its curvature has the sign of `facing`.
    return _zeros(surface.vertices, faces, normals, facing, radial * np.sign(facing), direction)


def suggestive_ink(surface: Surface, curvature: Curvature, view: DepthMap, camera: Floats) -> Ink:
    """The visible suggestive contours, in the pixels of a depth map."""
    ends = suggestive_segments(surface, curvature, camera[2]) @ camera.T
    ends[..., :2] = (ends[..., :2] - view.centre) * (view.scale, -view.scale) + (len(view.depth) - 1) / 2
    lengths = np.linalg.norm(ends[:, 1, :2] - ends[:, 0, :2], axis=1)
    steps = np.ceil(lengths).astype(np.intp)
    segment = np.arange(len(ends)).repeat(steps)
    along = (np.arange(len(segment)) - (steps.cumsum() - steps)[segment] + 0.5) / steps[segment]
    x, y, z = (ends[segment, 0] + along[:, None] * (ends[segment, 1] - ends[segment, 0])).T
    left, top = x.astype(np.intp), y.astype(np.intp)
    farthest = np.max([view.depth[top + down, left + right] for down in (0, 1) for right in (0, 1)], axis=0)
    seen = (0.5 - z / DEPTH_SPAN < farthest + DEPTH_SLACK / view.range) & (farthest < 1)
    ink = np.column_stack([x, y, lengths[segment] / steps[segment], np.full(len(x), CONTOUR)])
    return np.asarray(ink[seen], np.float32)


@jit()
def _zeros(
    vertices: NDArray[np.float32],
    faces: NDArray[np.int32],
    normals: Floats,
    facing: Floats,
    radial: Floats,
    direction: Floats,
) -> Floats:
    ends, count = np.empty((len(faces), 2, 3)), 0
    for a, b, c in faces:
        if (radial[a] > 0) == (radial[b] > 0) == (radial[c] > 0):
            continue
        while (radial[b] > 0) != (radial[c] > 0):  # Until a is alone on its side of the line.
            a, b, c = b, c, a
        if abs(facing[a]) + abs(facing[b]) + abs(facing[c]) > 3 * FACING:
            continue
        if (
            min(
                alignment(normals, a, b) * facing[a] * facing[b],
                alignment(normals, a, c) * facing[a] * facing[c],
            )
            < 0
        ):
            continue  # A true contour crosses this face.
        # The products of the two edges with each other and with the view give the gradient along w.
        bb = bc = cc = bv = cv = 0.0
        for axis in range(3):
            to_b, to_c = vertices[b, axis] - vertices[a, axis], vertices[c, axis] - vertices[a, axis]
            bb, bc, cc = bb + to_b * to_b, bc + to_b * to_c, cc + to_c * to_c
            bv, cv = bv + to_b * direction[axis], cv + to_c * direction[axis]
        s, t, determinant = cc * bv - bc * cv, bb * cv - bc * bv, bb * cc - bc * bc
        rise = s * (radial[b] - radial[a]) + t * (radial[c] - radial[a])
        if determinant > 0 and rise > LEAST_RISE * math.sqrt(max(0.0, determinant * (s * bv + t * cv))):
            for end, other in enumerate((b, c)):
                share = radial[a] / (radial[a] - radial[other])
                for axis in range(3):
                    ends[count, end, axis] = (1 - share) * vertices[a, axis] + share * vertices[other, axis]
            count += 1
    return ends[:count]
