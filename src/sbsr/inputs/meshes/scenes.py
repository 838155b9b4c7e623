"""Scene graphs to one mesh. A graph is measured as it is built, so a huge one is refused unexpanded."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sbsr.inputs.meshes.geometry import Geometry, Mesh, Part, Vertices
from sbsr.inputs.meshes.limits import check_placements, check_size

X_UP, Y_UP, Z_UP = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
MILLIMETRES = {"micron": 0.001, "millimeter": 1.0, "centimeter": 10.0, "meter": 1000.0}
MILLIMETRES |= {"inch": 25.4, "foot": 304.8, "feet": 304.8}
"""The units of 3MF and AMF, as they spell them."""


class Node:
    """Meshes and other nodes, placed by a 4 x 4 `matrix` on column vectors, or once by each of (k, 4, 4).

    An `absolute` node is not moved by its ancestors.
    """

    def __init__(
        self,
        children: Iterable[Node | Mesh],
        matrix: ArrayLike | None = None,
        name: object = "",
        absolute: bool = False,
    ) -> None:
        self.name = str(name or "").replace("/", " ")
        self._absolute = absolute
        self._matrices = np.asarray(np.eye(4) if matrix is None else matrix, np.float64).reshape(-1, 4, 4)
        self._meshes: list[Mesh] = []
        self._nodes: list[Node] = []
        for child in children:
            if isinstance(child, Mesh) and len(child.faces):
                self._meshes.append(child.compact())
            elif isinstance(child, Node) and child.triangles:
                self._nodes.append(child)
        sizes = [(len(mesh.faces), len(mesh.vertices), 1) for mesh in self._meshes]
        sizes += [(node.triangles, node.vertices, node.placements) for node in self._nodes]
        self.triangles: int = len(self._matrices) * sum(size[0] for size in sizes)
        self.vertices: int = len(self._matrices) * sum(size[1] for size in sizes)
        self.placements: int = len(self._matrices) * sum(size[2] for size in sizes)

    def flatten(self) -> tuple[Mesh, tuple[Part, ...]]:
        check_size(triangles=self.triangles, vertices=self.vertices)
        check_placements(self.placements)
        parts = []
        whole = Mesh(np.empty((self.vertices, 3)), np.empty((self.triangles, 3), np.int32))
        vertex = face = 0
        with np.errstate(invalid="ignore", over="ignore"):  # Geometry reports what is not finite.
            for mesh, matrices, name in self._placed(np.eye(4)[None], ""):
                copies, linear = len(matrices), matrices[:, :3, :3]
                vertices = whole.vertices[vertex : vertex + copies * len(mesh.vertices)].reshape(
                    copies, -1, 3
                )
                np.matmul(mesh.vertices, linear.transpose(0, 2, 1), out=vertices)
                vertices += matrices[:, None, :3, 3]
                faces = whole.faces[face : face + copies * len(mesh.faces)].reshape(copies, -1, 3)
                faces[:] = mesh.faces
                faces[np.linalg.det(linear) < 0] = mesh.faces[:, ::-1]  # A mirror turns faces inside out.
                faces += vertex + len(mesh.vertices) * np.arange(copies, dtype=np.int32)[:, None, None]
                vertex += copies * len(mesh.vertices)
                if name:
                    parts.append(Part(name, face, face + copies * len(mesh.faces)))
                face += copies * len(mesh.faces)
        return whole, tuple(parts)

    def _placed(self, outer: Vertices, path: str) -> Iterator[tuple[Mesh, Vertices, str]]:
        if self._absolute:
            outer = np.broadcast_to(np.eye(4), outer.shape)
        matrices = (outer[:, None] @ self._matrices).reshape(-1, 4, 4)
        path = f"{path}/{self.name}" if path and self.name else path or self.name
        for mesh in self._meshes:
            yield mesh, matrices, path
        for node in self._nodes:
            yield from node._placed(matrices, path)


class Object(NamedTuple):
    """One thing that a slicer's project prints. `number` is its id in the file, and `name` may be empty."""

    name: str
    number: str
    content: Node | Mesh


class Cloud(NamedTuple):
    """What a reader gives for a file of points alone, with those if it has read them anyway."""

    vertices: Vertices | None = None


class Scene(NamedTuple):
    """What a reader found. The unit and the up axis are as `Geometry` has them."""

    root: Node | Mesh
    millimetres: float | None = None
    up: tuple[float, float, float] | None = None
    parts: tuple[Part, ...] = ()
    """Those of a root that is a mesh."""
    objects: Sequence[Object] = ()

    def geometry(self) -> Geometry:
        mesh, parts = self.root.flatten() if isinstance(self.root, Node) else (self.root, self.parts)
        unit = self.millimetres
        return Geometry(*mesh, float(unit) if unit and 0 < unit < np.inf else None, self.up, parts)
