"""A surface from points: wrap them in a coarse mesh, shrink that onto them, and sharpen its edges."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sbsr.inputs.clouds.cleaning import clean
from sbsr.inputs.clouds.neighbours import Floats, nearest
from sbsr.inputs.clouds.wrapping import wrap
from sbsr.inputs.meshes.geometry import Mesh

FITTED_NEIGHBOURS = 6
BEFORE, AFTER = 3, 1
NORMAL_ROUNDS, VERTEX_ROUNDS, LIKE = 8, 10, 0.6


def reconstruct(points: Floats) -> Mesh:
    centre = np.median(points[:: 1 + len(points) // 1000], axis=0)
    cloud = clean(points - centre)
    vertices, quads, _, enclosed = wrap(cloud)
    corners = sparse.csr_array((np.ones(quads.size), quads.ravel(), np.arange(0, quads.size + 1, 4)))
    around = sparse.csr_array(corners.T.multiply(1 / corners.sum(axis=0)[:, None]))
    for _ in range(BEFORE):
        vertices = around @ (corners @ vertices) / 4
    fitted = _onto(cloud.points[enclosed], vertices)
    vertices = fitted + 0.1 * (vertices - fitted)
    for _ in range(AFTER):
        vertices = around @ (corners @ vertices) / 4
    vertices = _sharpened(vertices, quads, corners, around)
    return Mesh(vertices + centre, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def _onto(points: Floats, vertices: Floats) -> Floats:
    distances, neighbours = nearest(points, vertices, FITTED_NEIGHBOURS + 1)
    weights = distances[:, -1:] ** 2 - distances[:, :-1] ** 2 + 1e-9 * distances[:, -1:] ** 2
    fitted: Floats = np.einsum(
        "ik,ikj->ij", weights / weights.sum(axis=1, keepdims=True), points[neighbours[:, :-1]]
    )
    return fitted


def _sharpened(
    vertices: Floats, quads: NDArray[np.intp], corners: sparse.csr_array, around: sparse.csr_array
) -> Floats:
    a, b, c, d = vertices[quads.T]
    normals = np.cross(c - a, d - b).astype(np.float32)
    areas = np.linalg.norm(normals, axis=1) + 1e-30
    normals /= areas[:, None]
    touching = (corners @ corners.T).tocsr().astype(np.float32)
    first, second = np.repeat(np.arange(len(quads)), np.diff(touching.indptr)), touching.indices
    for _ in range(NORMAL_ROUNDS):
        cosines = np.einsum("ij,ij->i", normals.take(first, axis=0), normals.take(second, axis=0))
        touching.data = np.maximum(cosines - LIKE, 0) ** 2 * areas[second]
        normals = touching @ normals
        normals /= np.sqrt(np.einsum("ij,ij->i", normals, normals))[:, None] + 1e-30
    outer = (around @ (normals[:, :, None] * normals[:, None, :]).reshape(-1, 9)).reshape(-1, 3, 3)
    for _ in range(VERTEX_ROUNDS):
        heights = np.einsum("ij,ij->i", corners @ vertices / 4, normals)
        vertices = vertices + around @ (heights[:, None] * normals) - np.einsum("ijk,ik->ij", outer, vertices)
    return vertices
