"""COLLADA, through pycollada."""

import io
import re
from functools import cache
from typing import Any
from xml.etree import ElementTree

import collada
import numpy as np

from sbsr.errors import MeshError
from sbsr.inputs.meshes.geometry import Mesh, damaged
from sbsr.inputs.meshes.polygons import triangulate
from sbsr.inputs.meshes.scenes import Node
from sbsr.inputs.meshes.sources import Source

_SHAPELESS = re.compile(
    r"asset|extra|bind_material|skeleton|lines|linestrips|instance_(camera|light)"
    r"|library_(animations|cameras|controllers|effects|images|lights|materials)"
)


def read(source: Source) -> Mesh:
    document = collada.Collada(io.BytesIO(_shape_only(source.read())))

    @cache
    def convert(item: Any) -> Node:
        if isinstance(item, collada.scene.GeometryNode):
            return convert(item.geometry)
        if isinstance(item, collada.scene.NodeNode):
            return convert(item.node)
        if isinstance(item, collada.geometry.Geometry):
            return Node(_mesh(primitive) for primitive in item.primitives if len(primitive))
        return Node(map(convert, item.children), item.matrix)

    scene = document.scene or next(iter(document.scenes), None)
    return Node(map(convert, scene.nodes if scene else document.geometries)).flatten()


def _mesh(primitive: Any) -> Mesh:
    if isinstance(primitive, collada.polylist.Polylist):
        return triangulate([primitive.vertex], [primitive.vertex_index], [np.asarray(primitive.vcounts)])
    return Mesh(primitive.vertex, primitive.vertex_index)


def _shape_only(data: bytes) -> bytes:
    """Remove all but geometry and scenes, so that any error pycollada then meets is one that matters.

    Told to ignore errors, it drops a whole part over a broken material.
    """
    root = ElementTree.fromstring(data)
    if root.find(".//{*}ph") is not None:
        raise MeshError("has polygons with holes, which sbsr does not read; export it triangulated")
    positions = {item.get("source") for item in root.iterfind(".//{*}vertices/*[@semantic='POSITION']")}
    for item in root.iterfind(".//{*}mesh/{*}source"):
        if f"#{item.get('id')}" in positions and "nan" in item.findtext("{*}float_array", "").lower():
            raise damaged("has NaN coordinates")  # pycollada would make them zeros.
    _unrig(root)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if not _SHAPELESS.fullmatch(child.tag.rpartition("}")[2])]
    return bytes(ElementTree.tostring(root))


def _unrig(root: ElementTree.Element) -> None:
    """Replace each use of a skin or morph by a node that holds its geometry in the bind pose."""
    namespace = root.tag.removesuffix("COLLADA")
    rigs = {
        f"#{controller.get('id')}": rig
        for controller in root.iterfind(".//{*}controller")
        for rig in controller.iterfind("*[@source]")
    }
    for use in root.findall(".//{*}instance_controller"):
        url = use.attrib["url"]
        use.clear()
        use.tag = f"{namespace}node"
        for _ in range(2):  # A skin may wrap a morph.
            if (rig := rigs.get(url)) is not None:
                if matrix := rig.findtext("{*}bind_shape_matrix"):
                    ElementTree.SubElement(use, f"{namespace}matrix").text = matrix
                url = rig.attrib["source"]
        ElementTree.SubElement(use, f"{namespace}instance_geometry", url=url)
