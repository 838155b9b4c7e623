"""X3D in XML, through Assimp.

Assimp follows paths, and passes in silence over nodes that it does not know, with all that they hold. So it
is given a copy of the scene that has only plain groups and shapes.
"""

from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sbsr.errors import MeshError
from sbsr.inputs.meshes.formats import assimp
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.limits import check_repeats
from sbsr.inputs.meshes.scenes import Y_UP, Node, Scene
from sbsr.inputs.meshes.skipping import several_files
from sbsr.inputs.meshes.sources import Source

_TRANSFORMS = {"Transform", "CADPart", "HAnimHumanoid", "HAnimJoint", "HAnimSite"}
_SURFACES = {"Box", "Cone", "Cylinder", "Sphere", "ElevationGrid", "Extrusion", "IndexedFaceSet"} | {
    f"{indexed}Triangle{kind}Set" for indexed in ("", "Indexed") for kind in ("", "Fan", "Strip")
}
_UNREAD = ("ProtoInstance", "QuadSet", "IndexedQuadSet", "NurbsPatchSurface", "NurbsTrimmedSurface")
_SHAPING = """translation rotation scale scaleOrientation center whichChoice point coordIndex index fanCount
    stripCount size radius bottomRadius height top side bottom xDimension zDimension xSpacing zSpacing
    crossSection spine orientation beginCap endCap"""
_FIELDS = frozenset(_SHAPING.split())


class _Copy(NamedTuple):
    """An element with its size once every USE is written out, which may be vast."""

    element: Element
    shapes: int
    characters: int


def read(source: Source) -> Scene:
    root = ElementTree.fromstring(source.read())
    if (scene := root.find("{*}Scene")) is None:
        raise damaged("has no X3D scene")
    unit = root.find("{*}head/{*}unit[@category='length']")
    metres = 1 if unit is None else float(unit.attrib["conversionFactor"])
    return Scene(build(scene, "X3D"), 1000 * metres, Y_UP)


def build(scene: Element, kind: str) -> Node:
    """The surfaces under an element. `kind` names the format that it came from."""
    defined: dict[str, _Copy | None] = {}
    # By element, since AMF repeats an element itself where X3D has a USE.
    copies: dict[Element, _Copy | None] = {}

    def copy(element: Element) -> _Copy | None:
        if name := element.get("USE"):
            if name not in defined:
                raise damaged(f"uses the node {name!r}, which it does not have")
            return defined[name]
        if element not in copies:
            children = [(child, copy(child)) for child in element if not child.tag.endswith("ProtoDeclare")]
            copies[element] = defined[element.get("DEF", "")] = _plain(element, children, kind)
        return copies[element]

    if (whole := copy(scene)) is None:
        return Node([])
    check_repeats(whole.shapes, whole.characters)
    data = b'<X3D version="3.3"><Scene>%s</Scene></X3D>' % ElementTree.tostring(whole.element)
    return Node(assimp.decode(data, ".x3d", kind))


def _plain(element: Element, children: list[tuple[Element, _Copy | None]], kind: str) -> _Copy | None:
    """An element as a transform, shape or surface, given its children so. None if it has no surface."""
    tag = element.tag.rpartition("}")[2]
    fields = {name: value.replace(",", " ") for name, value in element.items() if name in _FIELDS}
    if tag == "Inline":
        raise several_files(kind)
    if tag in _UNREAD and element.get("containerField", "geometry") in ("geometry", "children"):
        raise MeshError(f"has a {tag} node, which sbsr does not read; export it as glTF")
    shown = [
        copied
        for child, copied in children
        if child.get("containerField") != "proxy" and "Metadata" not in child.tag
    ]
    if tag in ("Switch", "LOD"):  # The first level has the most detail.
        choice = int(fields.get("whichChoice", -1)) if tag == "Switch" else 0
        shown = shown[choice : choice + 1]
    kept = [copied for copied in shown if copied]
    if tag in ("Coordinate", "CoordinateDouble"):
        tag = "Coordinate"
    elif tag not in _SURFACES:
        kept = [copied for copied in kept if copied.shapes]
        if not kept:
            return None
        if tag != "Shape":
            fields = (fields if tag in _TRANSFORMS else {}) | {"DEF": element.get("DEF", "")}
            tag = "Transform"
    plain = Element(tag, fields)
    plain.extend(copied.element for copied in kept)
    shapes = (tag in _SURFACES) + sum(copied.shapes for copied in kept)
    characters = len(tag) + sum(map(len, fields.values())) + sum(copied.characters for copied in kept)
    return _Copy(plain, shapes, characters)
