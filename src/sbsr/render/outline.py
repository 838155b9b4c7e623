"""A model's 3D outline, after Li et al. 2015: the contours of its six principal views, lifted into space."""

import numpy as np
from numpy.typing import NDArray

from sbsr.render.depth import depth_maps
from sbsr.render.lines import lift, trace
from sbsr.render.surface import Surface
from sbsr.render.views import cameras

Points = NDArray[np.float64]


def principal_axes(surface: Surface) -> Points:
    """As rows, the longest first. The moments are integrated over the faces, so tessellation has no say."""
    corners = surface.vertices[surface.faces].astype(np.float64)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    if not areas.any():
        return np.eye(3)
    corners -= areas @ corners.mean(axis=1) / areas.sum()
    # Over a triangle, the integral of p p' is area / 12 x (a a' + b b' + c c' + s s'), where s = a + b + c.
    terms = np.concatenate([corners, corners.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
    axes: Points = np.linalg.eigh((terms.T * areas.repeat(4)) @ terms).eigenvectors.T[::-1]
    return axes


def outline(surface: Surface) -> Points:
    """Points about a pixel apart, in the surface's own coordinates."""
    axes = principal_axes(surface)
    views = cameras(np.concatenate([axes, -axes]), np.tile(np.roll(axes, 1, axis=0), (2, 1)))
    depths = zip(depth_maps(surface, views), views, strict=True)
    return np.concatenate([lift(trace(view, crease_degrees=180), view, camera) for view, camera in depths])
