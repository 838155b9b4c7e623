"""COLLADA, through pycollada."""

import io
import re
from functools import cache
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import collada
import numpy as np

from sbsr.errors import MeshError
from sbsr.inputs.meshes.formats.dae_rigs import Rigs
from sbsr.inputs.meshes.geometry import Mesh, damaged
from sbsr.inputs.meshes.polygons import triangulate
from sbsr.inputs.meshes.scenes import X_UP, Y_UP, Z_UP, Node, Scene
from sbsr.inputs.meshes.sources import Source

_SHAPELESS = re.compile(
    r"asset|extra|bind_material|lines|linestrips|instance_(camera|light)"
    r"|library_(animations|cameras|controllers|effects|images|lights|materials)"
)
_NUMBERS = re.compile(r"float_array|matrix|bind_shape_matrix|translate|rotate|scale|lookat|skew")
_DECIMAL_COMMA = re.compile(r",(?<=\d,)(?=\d)")


def read(source: Source) -> Scene:
    root = ElementTree.fromstring(source.read())
    _check(root)
    for item in root.iter():
        if item.text and "," in item.text and _NUMBERS.fullmatch(_tag(item)):
            item.text = _DECIMAL_COMMA.sub(".", item.text)
    unit = root.find("{*}asset/{*}unit[@meter]")
    metres = 1 if unit is None else float(unit.attrib["meter"].replace(",", ".") or 0)
    up = {"X_UP": X_UP, "Z_UP": Z_UP}.get(root.findtext("{*}asset/{*}up_axis", "").strip(), Y_UP)
    rigs = Rigs(root)
    # With only geometry and scenes left, any error that pycollada meets is one that matters. Told to ignore
    # errors, it drops a whole part over a broken material.
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if not _SHAPELESS.fullmatch(_tag(child))]
    document = collada.Collada(io.BytesIO(ElementTree.tostring(root)))
    scene = document.scene or next(iter(document.scenes), None)

    @cache
    def meshes(geometry: Any) -> list[Mesh]:
        return [_mesh(primitive) for primitive in geometry.primitives if len(primitive)]

    @cache
    def convert(item: Any) -> Node:
        if isinstance(item, collada.scene.GeometryNode):
            return convert(item.geometry)
        if isinstance(item, collada.scene.NodeNode):
            return convert(item.node)
        if isinstance(item, collada.geometry.Geometry):
            return Node(meshes(item), name=item.name)
        if item.xmlnode in rigs:
            return rigs.posed(item.xmlnode, scene, lambda url: meshes(document.geometries[url.lstrip("#")]))
        return Node(map(convert, item.children), item.matrix, item.xmlnode.get("name") or item.id)

    return Scene(Node(map(convert, scene.nodes if scene else document.geometries)), 1000 * metres, up)


def _mesh(primitive: Any) -> Mesh:
    if isinstance(primitive, collada.polylist.Polylist):
        return triangulate([primitive.vertex], [primitive.vertex_index], [np.asarray(primitive.vcounts)])
    return Mesh(primitive.vertex, primitive.vertex_index)


def _check(root: Element) -> None:
    if root.find(".//{*}ph") is not None:
        raise MeshError("has polygons with holes, which sbsr does not read; export it triangulated")
    positions = {item.get("source") for item in root.iterfind(".//{*}vertices/*[@semantic='POSITION']")}
    for item in root.iterfind(".//{*}mesh/{*}source"):
        if f"#{item.get('id')}" in positions and "nan" in item.findtext("{*}float_array", "").lower():
            raise damaged("has NaN coordinates")  # pycollada would make them zeros.


def _tag(item: Element) -> str:
    return item.tag.rpartition("}")[2]
