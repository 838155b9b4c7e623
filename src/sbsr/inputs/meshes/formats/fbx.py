"""FBX, ASCII and binary, through Assimp."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import Mesh, damaged
from sbsr.inputs.meshes.scenes import Node
from sbsr.inputs.meshes.sources import Source


def read(source: Source) -> Mesh:
    # Assimp picks its reader by content if need be, and some of the others follow paths.
    head = source.read(1 << 16)
    if not head.startswith(b"Kaydara FBX Binary") and b"FBXHeaderExtension" not in head:
        raise damaged("is not an FBX file")
    assimp = require("assimp_py", "cad", "FBX")
    steps = assimp.Process_Triangulate | assimp.Process_SortByPType | assimp.Process_PreTransformVertices
    with TemporaryDirectory() as folder:  # It reads only from a path, and that in UTF-8.
        copy = Path(folder, "model.fbx")
        with source.open() as stream, copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        scene = assimp.import_file(str(copy), steps)
    return Node(
        Mesh(np.reshape(mesh.vertices, (-1, 3)), np.reshape(mesh.indices, (-1, 3)))
        for mesh in scene.meshes
        if mesh.num_indices == 3 * mesh.num_faces > 0
    ).flatten()
