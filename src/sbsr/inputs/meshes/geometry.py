"""Validated triangles."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError


@dataclass(frozen=True, eq=False)
class Geometry:
    """Finite `vertices` (n, 3) and int32 `faces` (m, 3)."""

    vertices: NDArray[np.floating[Any]]
    faces: NDArray[np.int32]

    @classmethod
    def from_trimesh(cls, mesh: Any) -> "Geometry":
        """Validate a `trimesh.Trimesh` or `trimesh.Scene`."""
        if hasattr(mesh, "to_mesh"):
            mesh = mesh.to_mesh()
        if not len(mesh.faces) or not np.isfinite(mesh.vertices).all():
            raise MeshError("the mesh is empty or not finite")
        return cls(np.array(mesh.vertices, np.float64, order="C"), np.array(mesh.faces, np.int32, order="C"))
