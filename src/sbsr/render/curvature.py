"""Normals and curvature at a mesh's vertices (Rusinkiewicz 2004). Importing this module loads Numba.

Faces may be wound either way: each vertex picks a side, and every use of it turns it to the side at hand.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.jit import jit
from sbsr.render.surface import Surface

Floats = NDArray[np.float64]
SMOOTH = np.cos(np.radians(50))
"""A face with a corner whose normal leans further than this from its own lies on a fold, not on a curve."""
BLUR = 0.02
"""Normals are averaged over about this share of the model's radius, which quiets the noise of scans."""
MAX_ROUNDS = 40


class Curvature(NamedTuple):
    normals: Floats
    """(vertices, 3)"""
    tensors: Floats
    """(vertices, 3, 3): t . S t is the curvature along a unit tangent t, positive on a ball's outside."""
    faces: NDArray[np.int32]
    """Those that approximate a smooth surface."""


def curvature(surface: Surface) -> Curvature:
    corners = surface.vertices[surface.faces].astype(np.float64)
    crosses = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(crosses, axis=1)
    kept = areas > 1e-12
    faces, corners, crosses, areas = surface.faces[kept], corners[kept], crosses[kept], areas[kept]
    edges = np.roll(corners, -1, axis=1) - corners
    squares = np.einsum("fij,fij->fi", edges, edges)
    # Max's weights, which are exact for vertices on a sphere.
    weights = 1 / (squares * np.roll(squares, 1, axis=1))
    normals = _vertex_normals(faces, crosses, weights, len(surface.vertices))
    # A round of averaging adds about two thirds of a face's doubled area to the variance of the blur.
    for _ in range(min(MAX_ROUNDS, int(1.5 * BLUR**2 * areas.sum() / max(float(areas @ areas), 1e-30)))):
        normals = _vertex_normals(faces, _face_sums(faces, normals), np.ones_like(weights), len(normals))

    facing = crosses / areas[:, None]
    leans = np.einsum("fij,fj->fi", normals[faces], facing)
    smooth = np.abs(leans).min(axis=1) > SMOOTH
    faces, sides = faces[smooth], np.sign(leans[smooth])
    fitted = _face_tensors(edges[smooth], normals[faces] * sides[..., None], facing[smooth])
    return Curvature(normals, _vertex_tensors(faces, fitted, sides, areas[smooth], len(normals)), faces)


def _face_tensors(edges: Floats, normals: Floats, facing: Floats) -> Floats:
    """The symmetric map in each face's plane that takes its edges to the changes in normal along them."""
    first = edges[:, 0] / np.linalg.norm(edges[:, 0], axis=1, keepdims=True)
    plane = np.stack([first, np.cross(facing, first)], axis=2)
    u, v = (edges @ plane).transpose(2, 0, 1)
    du, dv = ((np.roll(normals, -1, axis=1) - normals) @ plane).transpose(2, 0, 1)
    # Least squares for [[a, b], [b, c]], with a and c eliminated from the normal equations.
    uu, uv, vv = (u * u).sum(axis=1), (u * v).sum(axis=1), (v * v).sum(axis=1)
    along, mixed, across = (u * du).sum(axis=1), (u * dv + v * du).sum(axis=1), (v * dv).sum(axis=1)
    b = (mixed - uv * (along / uu + across / vv)) / np.maximum((uu + vv) * (1 - uv**2 / (uu * vv)), 1e-30)
    flat = np.stack([(along - uv * b) / uu, b, b, (across - uv * b) / vv], axis=1).reshape(-1, 2, 2)
    tensors: Floats = plane @ flat @ plane.swapaxes(1, 2)
    return tensors


@jit()
def _vertex_normals(faces: NDArray[np.int32], crosses: Floats, weights: Floats, count: int) -> Floats:
    """Unit weighted sums of face normals, each turned to the side of the sum so far."""
    sums = np.zeros((count, 3))
    for face in range(len(faces)):
        x, y, z = crosses[face]
        for corner in range(3):
            total, weight = sums[faces[face, corner]], weights[face, corner]
            if total[0] * x + total[1] * y + total[2] * z < 0:
                weight = -weight
            for axis in range(3):
                total[axis] += weight * crosses[face, axis]
    sums /= np.maximum(np.sqrt((sums * sums).sum(axis=1)), 1e-30).reshape(-1, 1)
    return sums


@jit()
def _face_sums(faces: NDArray[np.int32], normals: Floats) -> Floats:
    """The sum of each face's vertex normals, turned to the side of the first."""
    sums = np.zeros((len(faces), 3))
    for face in range(len(faces)):
        for vertex in faces[face]:
            side = np.sign(alignment(normals, faces[face, 0], vertex))
            for axis in range(3):
                sums[face, axis] += side * normals[vertex, axis]
    return sums


@jit()
def alignment(normals: Floats, a: int, b: int) -> float:
    """The dot product of two vertices' normals."""
    return float(
        normals[a, 0] * normals[b, 0] + normals[a, 1] * normals[b, 1] + normals[a, 2] * normals[b, 2]
    )


@jit()
def _vertex_tensors(
    faces: NDArray[np.int32], tensors: Floats, sides: Floats, areas: Floats, count: int
) -> Floats:
    """The mean by area of the tensors of the faces around each vertex."""
    means, weights = np.zeros((count, 3, 3)), np.zeros(count)
    for face in range(len(faces)):
        for corner in range(3):
            vertex = faces[face, corner]
            weights[vertex] += areas[face]
            share = areas[face] / weights[vertex]
            for i in range(3):
                for j in range(3):
                    means[vertex, i, j] += share * (
                        sides[face, corner] * tensors[face, i, j] - means[vertex, i, j]
                    )
    return means
