"""Scenes from Assimp, which decodes FBX, 3DS and X3D."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import Mesh, damaged
from sbsr.inputs.meshes.scenes import Node


def decode(data: bytes, suffix: str, kind: str) -> list[Node | Mesh]:
    """What lies under the root node. The root itself only turns the file's axes to Assimp's.

    The caller checks that `data` is of this format: Assimp would go on to try others, which follow paths.
    """
    assimp = require("assimp_py", "cad", kind)
    with TemporaryDirectory() as folder:  # It reads only from a path, and that in UTF-8.
        copy = Path(folder, f"model{suffix}")
        copy.write_bytes(data)
        try:
            scene = assimp.import_file(str(copy), assimp.Process_Triangulate | assimp.Process_SortByPType)
        except RuntimeError as error:
            cause = str(error).rpartition(f"{copy.name}': ")[2]
            raise damaged(f"is not valid {kind} ({cause[:200]})") from error
    meshes = {  # Copies, since its buffers do not keep the scene alive.
        index: Mesh(np.array(mesh.vertices).reshape(-1, 3), np.array(mesh.indices).reshape(-1, 3))
        for index, mesh in enumerate(scene.meshes)
        if mesh.num_indices == 3 * mesh.num_faces > 0
    }

    def children(node: Any) -> list[Node | Mesh]:
        own = [meshes[index] for index in node.mesh_indices if index in meshes]
        return [*own, *(Node(children(child), child.transformation, name(child)) for child in node.children)]

    def name(node: Any) -> str:
        return "" if "$AssimpFbx$" in node.name else node.name  # It adds a node for each pivot.

    return children(scene.root_node)
