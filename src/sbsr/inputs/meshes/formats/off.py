"""Geomview's OFF, with any colours, normals and texture coordinates skipped."""

import re

import numpy as np

from sbsr.errors import MeshError
from sbsr.inputs.meshes import cuts, text
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.polygons import triangulate
from sbsr.inputs.meshes.scenes import Cloud, Scene
from sbsr.inputs.meshes.sources import Source


def read(source: Source) -> Scene | Cloud:
    lines = text.lines(source)
    first = next(lines, "")
    if re.search("[4n]OFF|BINARY", first):
        raise MeshError("is a binary or non-3D OFF file, which sbsr does not read; export it as plain OFF")
    # The keyword is optional, and the counts may share its line: ModelNet has "OFF1568 1820 0".
    counts = re.sub(r"(?i)^\s*(ST)?C?N?C?OFF", "", first).strip() or next(lines, "")
    if not (found := re.fullmatch(r"\s*(\d+)\s+(\d+)(\s+\d+)?\s*", counts)):
        raise damaged("has no OFF header with its vertex and face counts")
    vertex_count, face_count = int(found[1]), int(found[2])
    if vertex_count and not face_count:
        return Cloud()
    check_size(triangles=face_count, vertices=vertex_count)

    vertices = [text.points(batch) for batch in text.batches(lines, vertex_count, "vertices")]
    corners, sizes = [], []
    for batch in text.batches(lines, face_count, "faces"):
        values, widths = text.table(batch)
        ends = np.cumsum(widths)
        items, lengths = text.lists(values, ends - widths, ends)
        corners.append(text.integers(items))
        sizes.append(lengths)
    if re.match(r"\s*\d+(\s+\d+){3}", next(lines, "")):
        raise damaged(f"has more faces than the {face_count:,} that its header counts")
    mesh = triangulate(vertices, corners, sizes)
    cuts.check_last_index(source, mesh, corners, sizes)
    return Scene(mesh)
