"""Wavefront OBJ. Only vertices and faces are read, so a material file is never opened."""

import re

import numpy as np

from sbsr.errors import MeshError
from sbsr.inputs.meshes import cuts, text
from sbsr.inputs.meshes.geometry import Integers, Mesh
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.polygons import triangulate
from sbsr.inputs.meshes.sources import Source

_VERTEX = re.compile(r"\n[ \t]*v[ \t]([^\n#]*)")
_FACE = re.compile(r"\n[ \t]*f[ \t]+([^\s#/][^\n#]*)")
_EITHER = re.compile(r"\n[ \t]*(?:(v)[ \t]|f[ \t]+[^\s#/])")


def read(source: Source) -> Mesh:
    vertices, corners, sizes = [], [], []
    vertex_count = face_count = 0
    block = ""
    for block in text.blocks(source):
        block = "\n" + re.sub(r"\\\s*\n(?=[ \t]*[-+.\d\\])", " ", block)
        if "\nsurf " in block:
            raise MeshError("has free-form surfaces, which sbsr does not read; export it as polygons")
        vertices.append(text.points(_VERTEX.findall(block)))
        if faces := _FACE.findall(block):
            values, widths = text.table(re.sub(r"/\S*", "", "\n".join(faces)).split("\n"))
            corners.append(_from_zero(text.integers(values), widths, block, vertex_count))
            sizes.append(widths)
        vertex_count += len(vertices[-1])
        face_count += len(faces)
        check_size(triangles=face_count, vertices=vertex_count)
    mesh = triangulate(vertices, corners, sizes)
    compact = mesh.compact()
    unended = block.rpartition("\n")[2].partition("#")[0].split()
    cuts.check_obj(source, mesh, len(compact.vertices), unended)
    cuts.check_last_index(source, mesh, corners, sizes)
    return compact


def _from_zero(indices: Integers, widths: Integers, block: str, earlier: int) -> Integers:
    """OBJ counts vertices from 1, or back from the latest with negative numbers."""
    if indices.min() >= 0:
        return indices - 1
    is_vertex = np.array(_EITHER.findall(block)) == "v"
    seen = earlier + np.cumsum(is_vertex, dtype=np.int32)[~is_vertex]
    return np.where(indices < 0, indices + np.repeat(seen, widths), indices - 1)
