"""A surface from points, by shrink-wrapping: a coarse mesh around them is moved onto them and sharpened.

It needs no normals and no closed surface. An open sheet comes out with two sides, close together.
"""

import numpy as np
from scipy import sparse

from sbsr.inputs.clouds.cleaning import clean
from sbsr.inputs.clouds.neighbours import Floats, Indices, nearest
from sbsr.inputs.clouds.wrapping import wrap
from sbsr.inputs.meshes.geometry import Mesh

SMOOTHING_ROUNDS = 3
"""Enough to take out the grid's steps."""
FITTED_NEIGHBOURS = 5
"""A vertex moves to a mean of this many points. More would round edges off, and fewer follow the noise."""
CLEARANCE = 0.04
"""It stops this share of the way short, which keeps the two sides of a sheet apart."""
NORMAL_ROUNDS, VERTEX_ROUNDS = 8, 12
SAME_SIDE = 0.7
"""Faces whose normals have a smaller cosine lie across a crease, and do not smooth each other."""


class _Quads:
    """Means over a mesh of quadrilaterals, as sparse matrices."""

    def __init__(self, quads: Indices) -> None:
        self.quads = quads
        rows = np.arange(0, quads.size + 1, 4)
        self.centres = sparse.csr_array((np.full(quads.size, 0.25), quads.ravel(), rows))
        """From a value at each vertex to each face's mean."""
        self.around = sparse.csr_array(self.centres.T.multiply(1 / self.centres.sum(axis=0)[:, None]))
        """From a value at each face to the mean around each vertex."""

    def smoothed(self, vertices: Floats, rounds: int) -> Floats:
        for _ in range(rounds):
            vertices = self.around @ (self.centres @ vertices)
        return vertices


def reconstruct(points: Floats) -> Mesh:
    """From finite points, (n, 3), to triangles in the same coordinates."""
    centre = np.median(points[:: 1 + len(points) // 1000], axis=0)  # A survey's origin is kilometres away.
    cloud = clean(points - centre)
    vertices, quads, enclosed = wrap(cloud)
    mesh = _Quads(quads)
    vertices = _shrunk(mesh.smoothed(vertices, SMOOTHING_ROUNDS), cloud.points[enclosed])
    vertices = _sharpened(mesh.smoothed(vertices, 1), mesh)
    return Mesh(vertices + centre, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def _shrunk(vertices: Floats, points: Floats) -> Floats:
    """Each vertex near a mean of its nearest points, whose weights fall to nothing at the next one."""
    distances, neighbours = nearest(points, vertices, min(FITTED_NEIGHBOURS + 1, len(points)))
    weights = (1 + 1e-9) * distances[:, -1:] ** 2 - distances[:, :-1] ** 2
    means = np.einsum("ik,ikj->ij", weights / weights.sum(axis=1, keepdims=True), points[neighbours[:, :-1]])
    shrunk: Floats = means + CLEARANCE * (vertices - means)
    return shrunk


def _sharpened(vertices: Floats, mesh: _Quads) -> Floats:
    """Smooth the faces' normals except across creases, then fit the vertices to them."""
    a, b, c, d = vertices[mesh.quads.T]
    normals = np.cross(c - a, d - b)
    areas = np.linalg.norm(normals, axis=1) + 1e-300
    normals, areas = (normals / areas[:, None]).astype(np.float32), (areas / areas.max()).astype(np.float32)
    touching = (mesh.centres @ mesh.centres.T).tocsr().astype(np.float32)
    counts, others = np.diff(touching.indptr), touching.indices
    for _ in range(NORMAL_ROUNDS):
        cosines = np.einsum("ij,ij->i", normals.repeat(counts, axis=0), normals.take(others, axis=0))
        touching.data = np.maximum(cosines - SAME_SIDE, 0) ** 2 * areas[others]
        normals = touching @ normals
        normals /= np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None] + 1e-20
    # Each vertex v moves by the mean of n (n . (centre - v)) over the faces around it.
    projections = (mesh.around @ (normals[:, :, None] * normals[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    for _ in range(VERTEX_ROUNDS):
        heights = np.einsum("ij,ij->i", mesh.centres @ vertices, normals)
        pull = mesh.around @ (heights[:, None] * normals) - np.einsum("ijk,ik->ij", projections, vertices)
        vertices = vertices + pull
    return vertices
