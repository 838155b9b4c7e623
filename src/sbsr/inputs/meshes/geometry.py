"""Validated triangles."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr.errors import MeshError
from sbsr.inputs.meshes.limits import check_size

Vertices = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]

_MAX_COORDINATE = 1e30  # Leaves float32 room for sums; only garbage bytes come near it.
_AREA_BATCH = 1024


class Mesh(NamedTuple):
    """Triangles as a reader found them. They may be empty, or only a part of a model."""

    vertices: Vertices
    faces: Integers

    def compact(self) -> Mesh:
        """Check the indices, and drop the vertices that no face uses."""
        check_indices(self.faces, len(self.vertices))
        used = np.zeros(len(self.vertices), bool)
        used[self.faces] = True
        if used.all():
            return self
        return Mesh(self.vertices[used], (np.cumsum(used, dtype=np.int32) - 1)[self.faces])


class Part(NamedTuple):
    """The faces from `start` up to `stop`, and the file's name for them, after its ancestors' and a "/"."""

    name: str
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Geometry:
    """A surface that can be drawn. Anything else raises `MeshError`.

    `vertices` is (n, 3), float32 or float64, and finite. `faces` is (m, 3) int32. Both are contiguous.
    Unused vertices are dropped, so that their bounds are the surface's. Equal ones are not welded.
    """

    vertices: Vertices
    faces: Integers
    millimetres: float | None = None
    """The length of one coordinate unit, if the format has a unit."""
    up: tuple[float, float, float] | None = None
    """The up axis in these coordinates, if the format or the file states one."""
    parts: tuple[Part, ...] = ()
    """The named ranges of faces, in order and not overlapping. Faces without a name are in none."""
    reconstructed: bool = False
    """Whether the surface was made from a cloud of points."""

    def __post_init__(self) -> None:
        vertices: Vertices = np.asarray(self.vertices)
        faces: Integers = np.asarray(self.faces)
        if not faces.size:
            raise MeshError("has no faces; export it as a surface mesh")
        if vertices.shape[1:] != (3,) or vertices.dtype.kind not in "fiu":
            raise MeshError(f"vertices are {vertices.dtype} {vertices.shape}; give numbers of shape (n, 3)")
        if faces.shape[1:] != (3,) or faces.dtype.kind not in "iu":
            raise MeshError(f"faces are {faces.dtype} {faces.shape}; give integers of shape (m, 3)")
        check_size(triangles=len(faces))
        vertices, faces = Mesh(vertices, faces).compact()
        if not -_MAX_COORDINATE < vertices.min() <= vertices.max() < _MAX_COORDINATE:
            raise damaged("has NaN, infinite or absurdly large coordinates")
        if not _has_area(vertices, faces):
            raise damaged("has no surface: every triangle is a point or a line")
        precision = np.float32 if vertices.dtype == np.float32 else np.float64
        object.__setattr__(self, "vertices", np.require(vertices, precision, ["C", "A", "W", "E"]))
        object.__setattr__(self, "faces", np.require(faces, np.int32, ["C", "A", "W", "E"]))

    @classmethod
    def from_trimesh(cls, mesh: Any) -> Geometry:
        """Validate a copy of a `trimesh.Trimesh` or `trimesh.Scene`."""
        if hasattr(mesh, "to_mesh"):
            mesh = mesh.to_mesh()
        return cls(np.array(getattr(mesh, "vertices", ())), np.array(getattr(mesh, "faces", ())))


def damaged(cause: str) -> MeshError:
    """The error for a file whose only cure is a fresh copy."""
    return MeshError(f"{cause}; download or export it again")


def check_written(zeroed: int, triangles: int) -> None:
    """Refuse a binary file with this many triangles of zeros at its end: a download that never finished.

    A whole file may end in a degenerate triangle or two, so it takes 1% of them, or 100.
    """
    if zeroed >= min(max(triangles // 100, 3), 100):
        raise damaged("ends in zeros where triangles should be")


def check_indices(indices: Integers, vertex_count: int) -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < vertex_count:
        raise damaged(f"has a face that uses a vertex outside the {vertex_count:,} that it lists")


def _has_area(vertices: Vertices, faces: Integers) -> bool:
    batches = (faces[start : start + _AREA_BATCH] for start in range(0, len(faces), _AREA_BATCH))
    for batch in chain([faces[:8]], batches):  # The first few nearly always settle it.
        a, b, c = vertices[batch.T].astype(np.float64)
        # |u x v| = |u| |v| sin(angle); rounding leaves a straight triangle a sine of about 1e-16.
        u, v = b - a, c - a
        if (abs(np.cross(u, v)).max(1) > 1e-12 * abs(u).max(1) * abs(v).max(1)).any():
            return True
    return False
