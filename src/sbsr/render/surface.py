"""A mesh made ready to draw: welded, centred, of bounded size, with the edges that thin parts need."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sbsr._native.kernels import Rasteriser
from sbsr._native.mesh import simplify
from sbsr.errors import MeshError

if TYPE_CHECKING:
    from sbsr.inputs.meshes import Geometry

MAX_FACES = 120_000
WELD_CELLS = 2**17
PIXEL = 1 / 220
"""About one pixel of a drawing, as a share of the model's longest side."""


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: NDArray[np.float32]
    """Within the unit sphere, about the centre of the model's box. The axes are the model's own."""
    faces: NDArray[np.int32]
    wires: NDArray[np.int32]
    """Vertex pairs along boundaries and along parts that may be thinner than a pixel."""

    @cached_property
    def rasteriser(self) -> Rasteriser:
        """The mesh as the native rasteriser takes it, with the last vertex repeated to fill a vector."""
        count = len(self.vertices)
        columns = np.empty((3, count + -count % 16), np.float32)
        columns[:, :count], columns[:, count:] = self.vertices.T, self.vertices[-1:].T
        return Rasteriser(columns, self.faces, self.wires)

    def sample(self, count: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Points spread evenly by area, and their unit normals, whose signs mean nothing."""
        a, b, c = (self.vertices.take(corner, axis=0) for corner in self.faces.T)
        normals = np.cross(b - a, c - a)
        areas = np.sqrt(np.einsum("ij,ij->i", normals, normals))
        rng = np.random.default_rng(0)
        if not areas.any():
            return rng.choice(self.vertices, count), np.zeros((count, 3), np.float32)
        ends = areas.cumsum(dtype=np.float64)
        chosen = ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count)
        u, v = rng.random((2, count, 1), np.float32)
        a, b, c = a[chosen], b[chosen], c[chosen]
        return a + np.sqrt(u) * (b - a + v * (c - b)), normals[chosen] / areas[chosen, None]


def prepare(geometry: Geometry, max_faces: int = MAX_FACES, whole_faces: int = MAX_FACES) -> Surface:
    """Weld a mesh. One of more than `max_faces` is clustered on a grid until it has no more.

    One of more than `whole_faces` loses what is finer than a pixel, which about halves the time to draw it.
    """
    corners = geometry.faces.astype(np.int32, copy=False)
    cells = WELD_CELLS if len(corners) <= whole_faces else round(1 / PIXEL)
    if len(corners) > max_faces:
        cells = max(2, round((max_faces / 12) ** 0.5))
    while True:
        try:
            vertices, faces, wires = simplify(geometry.vertices, corners, cells, PIXEL)
        except ValueError as error:
            raise MeshError(f"{error}; export the model again") from error
        if len(faces) <= max_faces or cells == 2:
            break
        cells = max(2, int(0.9 * cells * (max_faces / len(faces)) ** 0.5))
    vertices /= np.sqrt(np.einsum("ij,ij->i", vertices, vertices).max())
    return Surface(vertices, faces, wires)
