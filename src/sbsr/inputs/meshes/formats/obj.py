"""Wavefront OBJ. Only vertices, faces and names are read, so a material file is never opened."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sbsr.errors import MeshError
from sbsr.inputs.meshes import cuts, text
from sbsr.inputs.meshes.geometry import Integers, Part
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.polygons import triangulate
from sbsr.inputs.meshes.scenes import Cloud, Scene
from sbsr.inputs.meshes.sources import Source

_VERTEX = re.compile(r"\n[ \t]*v[ \t]([^\n#]*)")
_FACE = re.compile(r"\n[ \t]*f[ \t]+([^\s#/][^\n#]*)")
_NAME = re.compile(r"\n[ \t]*([og])(?![^\s])([^\n]*)")
_EITHER = re.compile(r"\n[ \t]*(?:(v)[ \t]|f[ \t]+[^\s#/])")


def read(source: Source) -> Scene | Cloud:
    vertices, corners, sizes = [], [], []
    vertex_count = face_count = 0
    block = ""
    names: list[tuple[int, str, str]] = []
    for block in text.blocks(source):
        block = "\n" + re.sub(r"\\\s*\n(?=[ \t]*[-+.\d\\])", " ", block)
        if "\nsurf " in block:
            raise MeshError("has free-form surfaces, which sbsr does not read; export it as polygons")
        vertices.append(text.points(_VERTEX.findall(block)))
        first, *rest = _NAME.split(block)
        faces = _FACE.findall(first)
        for keyword, name, lines in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            names.append((face_count + len(faces), keyword, name.strip().replace("/", " ")))
            faces += _FACE.findall(lines)
        if faces:
            values, widths = text.table(re.sub(r"/\S*", "", "\n".join(faces)).split("\n"))
            corners.append(_from_zero(text.integers(values), widths, block, vertex_count))
            sizes.append(widths)
        vertex_count += len(vertices[-1])
        face_count += len(faces)
        check_size(triangles=face_count, vertices=vertex_count)
    if vertex_count and not face_count:
        return Cloud(np.concatenate(vertices))
    mesh = triangulate(vertices, corners, sizes)
    compact = mesh.compact()
    unended = block.rpartition("\n")[2].partition("#")[0].split()
    cuts.check_obj(source, mesh, len(compact.vertices), unended)
    cuts.check_last_index(source, mesh, corners, sizes)
    return Scene(compact, parts=tuple(_parts(names, sizes)) if names and sizes else ())


def _parts(names: list[tuple[int, str, str]], sizes: list[Integers]) -> Iterator[Part]:
    """From each `o` or `g` line, given as the polygons before it, its keyword and its name."""
    before = np.concatenate([[0], np.maximum(np.concatenate(sizes) - 2, 0).cumsum()])
    starts = before[[polygons for polygons, _, _ in names] + [-1]].tolist()
    outer = ""
    for (_, keyword, name), (start, stop) in zip(names, pairwise(starts), strict=True):
        if keyword == "o":
            outer, name = name, ""
        if start < stop and (outer or name):
            yield Part("/".join(filter(None, [outer, name])), start, stop)


def _from_zero(indices: Integers, widths: Integers, block: str, earlier: int) -> Integers:
    """OBJ counts vertices from 1, or back from the latest with negative numbers."""
    if indices.min() >= 0:
        return indices - 1
    is_vertex = np.array(_EITHER.findall(block)) == "v"
    seen = earlier + np.cumsum(is_vertex, dtype=np.int32)[~is_vertex]
    return np.where(indices < 0, indices + np.repeat(seen, widths), indices - 1)
