"""Scene graphs to one mesh. A graph is measured as it is built, so a huge one is refused unexpanded."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from sbsr.errors import MeshError
from sbsr.inputs.meshes.geometry import Mesh, Vertices
from sbsr.inputs.meshes.limits import MAX_PLACEMENTS, check_size


class Node:
    """Meshes and other nodes, placed by a 4 x 4 `matrix` on column vectors, or once by each of (k, 4, 4)."""

    def __init__(self, children: Iterable["Node | Mesh"], matrix: ArrayLike | None = None) -> None:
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

    def flatten(self) -> Mesh:
        check_size(triangles=self.triangles, vertices=self.vertices)
        if self.placements > MAX_PLACEMENTS:
            raise MeshError(
                f"places {self.placements:,} parts, over the limit of {MAX_PLACEMENTS:,}; export fewer"
            )
        whole = Mesh(np.empty((self.vertices, 3)), np.empty((self.triangles, 3), np.int32))
        vertex = face = 0
        with np.errstate(invalid="ignore", over="ignore"):  # Geometry reports what is not finite.
            for mesh, matrices in self._placed(np.eye(4)[None]):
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
                face += copies * len(mesh.faces)
        return whole

    def _placed(self, outer: Vertices) -> Iterator[tuple[Mesh, Vertices]]:
        matrices = (outer[:, None] @ self._matrices).reshape(-1, 4, 4)
        for mesh in self._meshes:
            yield mesh, matrices
        for node in self._nodes:
            yield from node._placed(matrices)
