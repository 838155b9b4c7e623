"""AMF, plain or zipped. Its XML is restated as X3D's, and built as that is.

Assimp's own AMF importer keeps only an object's first volume, takes an instance's rotation for a
translation, and needs time in the square of the triangles.
"""

import math
from functools import cache
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from sbsr.inputs.meshes.formats import x3d
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.scenes import MILLIMETRES, Scene
from sbsr.inputs.meshes.sources import Source


def read(source: Source) -> Scene:
    root = ElementTree.fromstring(source.read())
    if root.tag != "amf":
        raise damaged("is not an AMF file")
    items = {item.get("id"): item for item in root if item.tag in ("object", "constellation")}

    @cache
    def group(number: str) -> Element:
        item = items[number]
        made = Element("Group", DEF=item.findtext("metadata[@type='name']", ""))
        made.extend(map(_shape, item.iterfind("mesh")))
        made.extend(_placed(group(use.get("objectid")), use) for use in item.iterfind("instance"))
        return made

    placed = {use.get("objectid") for use in root.iterfind("constellation/instance")}
    scene = Element("Scene")
    scene.extend(group(number) for number in items if number not in placed)
    return Scene(x3d.build(scene, "AMF"), MILLIMETRES.get(root.get("unit", "millimeter").lower()))


def _shape(mesh: Element) -> Element:
    points = (place.findtext(axis, "") for place in mesh.iter("coordinates") for axis in "xyz")
    corners = (
        f"{int(face.findtext('v1', ''))} {int(face.findtext('v2', ''))} {int(face.findtext('v3', ''))} -1"
        for volume in filter(_is_printed, mesh.iterfind("volume"))
        for face in volume.iterfind("triangle")
    )
    shape = Element("Shape")
    if faces := " ".join(corners):
        surface = SubElement(shape, "IndexedFaceSet", coordIndex=faces)
        SubElement(surface, "Coordinate", point=" ".join(str(_number(text)) for text in points))
    return shape


def _is_printed(volume: Element) -> bool:
    """False for PrusaSlicer's modifiers, support blockers and negative volumes."""
    return (
        volume.findtext("metadata[@type='slic3r.volume_type']", "ModelPart") == "ModelPart"
        and volume.findtext("metadata[@type='slic3r.modifier']") != "1"
    )


def _placed(item: Element, instance: Element) -> Element:
    """Scaled and mirrored, which only PrusaSlicer writes; turned about x, y and z; and then moved."""

    def numbers(field: str, default: str) -> list[float]:
        return [_number(instance.findtext(field + axis, default)) for axis in "xyz"]

    scales = zip(numbers("scale", "1"), numbers("mirror", "1"), strict=True)
    turns = zip(("1 0 0", "0 1 0", "0 0 1"), numbers("r", "0"), strict=True)
    for fields in (
        {"scale": " ".join(str(scale * mirror) for scale, mirror in scales)},
        *({"rotation": f"{axis} {math.radians(degrees)}"} for axis, degrees in turns),
        {"translation": " ".join(map(str, numbers("delta", "0")))},
    ):
        outer = Element("Transform", fields)
        outer.append(item)
        item = outer
    return item


def _number(text: str) -> float:
    return float(text.replace(",", "."))
