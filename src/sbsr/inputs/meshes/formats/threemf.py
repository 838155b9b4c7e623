"""3MF, with the production extension and the projects of PrusaSlicer, Bambu Studio and OrcaSlicer."""

import json
from array import array
from dataclasses import dataclass, field
from urllib.parse import unquote
from xml.parsers import expat

import numpy as np

from sbsr.errors import MeshError
from sbsr.inputs.meshes.archives import Zip, open_zip
from sbsr.inputs.meshes.geometry import Mesh, Vertices, damaged
from sbsr.inputs.meshes.limits import check_size
from sbsr.inputs.meshes.scenes import MILLIMETRES, Node, Object, Scene
from sbsr.inputs.meshes.skipping import no_model
from sbsr.inputs.meshes.sources import Source

_SLICER_SETTINGS = ("Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config")
_PRUSA_PROJECT = "Metadata/PrusaSlicer3_project.json"
_HARMLESS_EXTENSIONS = ("/production/", "/material/", "/slice/", "/trianglesets/")
_BLOCK = 1 << 20


@dataclass
class _Element:
    """An XML element. A mesh's millions of <vertex> and <triangle> children go into its two arrays."""

    tag: str
    attributes: dict[str, str]
    children: list[_Element] = field(default_factory=list)
    numbers: tuple[array[float], array[int]] | None = None

    def find(self, *tags: str) -> list[_Element]:
        found = [self]
        for tag in tags:
            found = [child for parent in found for child in parent.children if child.tag == tag]
        return found

    def metadata(self, key: str) -> str | None:
        pairs = {item.attributes.get("key"): item.attributes.get("value") for item in self.find("metadata")}
        return pairs.get(key)


def read(source: Source) -> Scene:
    """What the file says to build."""
    with open_zip(source) as archive:
        return _Package(archive).build()


class _Package:
    def __init__(self, archive: Zip) -> None:
        self._archive = archive
        self._objects: dict[str, dict[str, _Element]] = {}
        self._nodes: dict[tuple[str, str], Node] = {}
        targets = [
            link.attributes["Target"]
            for link in _parse(archive.member("_rels/.rels")).find("Relationship")
            if link.attributes["Type"].endswith("/3dmodel")
        ]
        if not targets:
            raise damaged("names no 3D model in its package")
        self._root = self._part_name(targets[0])
        self._settings = {
            settings.attributes["id"]: settings
            for name in _SLICER_SETTINGS
            if name in archive
            for settings in _parse(archive.member(name)).find("object")
        }
        project = json.loads(archive.member(_PRUSA_PROJECT).read()) if _PRUSA_PROJECT in archive else {}
        self._unprinted = {  # PrusaSlicer 3: each volume is an object of the root part.
            (self._root, str(volume["id"]))
            for item in project.get("objects") or ()
            for volume in item.get("volumes") or ()
            if volume.get("type", "ModelPart") != "ModelPart"
        }

    def build(self) -> Scene:
        objects = []
        model = self._load(self._root)
        for item in model.find("build", "item"):
            part, number = self._target(item, self._root)
            node = Node([self._node(part, number)], _matrix(item))
            if node.triangles:
                objects.append(Object(self._name(part, number), number, node))
        if not objects and any(file.suffix == ".gcode" for file in self._archive.files()):
            raise no_model("is a sliced print job", "sliced 3MF")
        unit = MILLIMETRES.get(model.attributes.get("unit", "millimeter"))
        return Scene(Node(item.content for item in objects), unit, objects=objects)

    def _name(self, part: str, number: str) -> str:
        given = self._settings_of(part, number).metadata("name")
        return " ".join((given or self._objects[part][number].attributes.get("name", "")).split())

    def _load(self, part: str) -> _Element:
        model = _parse(self._archive.member(part))
        for prefix in model.attributes.get("requiredextensions", "").split():
            name = model.attributes.get(f"xmlns:{prefix}", prefix)
            if not any(known in name for known in _HARMLESS_EXTENSIONS):
                raise MeshError(f"needs the 3MF extension {name}, which sbsr does not read; export it as STL")
        self._objects[part] = {item.attributes["id"]: item for item in model.find("resources", "object")}
        return model

    def _node(self, part: str, number: str) -> Node:
        if (part, number) not in self._nodes:
            if part not in self._objects:
                self._load(part)
            if number not in self._objects[part]:
                raise damaged(f"refers to object {number} of {part}, which it does not have")
            self._nodes[part, number] = self._solid(self._objects[part][number], part)
        return self._nodes[part, number]

    def _solid(self, item: _Element, part: str) -> Node:
        """An object without the modifiers, support blockers and negative volumes that a slicer adds."""
        settings = self._settings_of(part, item.attributes["id"])
        children: list[Node | Mesh] = []
        for coordinates, corners in (mesh.numbers for mesh in item.find("mesh") if mesh.numbers):
            faces = np.asarray(corners).reshape(-1, 3)
            printed = np.ones(len(faces), bool)
            for volume in settings.find("volume"):  # PrusaSlicer: ranges of triangles.
                if (
                    volume.metadata("volume_type") not in (None, "ModelPart")
                    or volume.metadata("modifier") == "1"
                ):
                    printed[int(volume.attributes["firstid"]) : int(volume.attributes["lastid"]) + 1] = False
            children.append(Mesh(np.asarray(coordinates).reshape(-1, 3), faces[printed]))
        unprinted = {  # Bambu Studio and OrcaSlicer: components.
            piece.attributes["id"]
            for piece in settings.find("part")
            if piece.attributes.get("subtype", "normal_part") != "normal_part"
        }
        for component in item.find("components", "component"):
            if component.attributes["objectid"] in unprinted:
                continue
            if (target := self._target(component, part)) not in self._unprinted:
                children.append(Node([self._node(*target)], _matrix(component)))
        return Node(children, name=self._name(part, item.attributes["id"]))

    def _settings_of(self, part: str, number: str) -> _Element:
        return (self._settings.get(number) if part == self._root else None) or _Element("object", {})

    def _target(self, reference: _Element, part: str) -> tuple[str, str]:
        paths = [value for key, value in reference.attributes.items() if key.endswith(":path")]
        return self._part_name(paths[0]) if paths else part, reference.attributes["objectid"]

    def _part_name(self, uri: str) -> str:
        name = uri.lstrip("/")
        return self._archive.member(name if name in self._archive else unquote(name)).name


def _matrix(reference: _Element) -> Vertices:
    matrix = np.eye(4)
    if numbers := reference.attributes.get("transform", "").split():
        matrix[:3] = np.array(numbers, np.float64).reshape(4, 3).T  # 3MF multiplies row vectors.
    return matrix


def _parse(source: Source) -> _Element:
    """Stream one XML part into a tree. Prefixes are dropped unresolved: slicers leave some undeclared."""
    stack = [_Element("", {})]
    coordinates, corners = array("d"), array("i")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal coordinates, corners
        if tag == "triangle":
            corners.fromlist([int(attributes["v1"]), int(attributes["v2"]), int(attributes["v3"])])
        elif tag == "vertex":
            coordinates.fromlist([float(attributes["x"]), float(attributes["y"]), float(attributes["z"])])
        elif ":" in tag:
            start(tag.rpartition(":")[2], attributes)
        else:
            element = _Element(tag, attributes)
            if tag == "mesh":
                element.numbers = coordinates, corners = array("d"), array("i")
            stack[-1].children.append(element)
            stack.append(element)

    def end(tag: str) -> None:
        if tag != "triangle" and tag != "vertex" and not tag.endswith((":triangle", ":vertex")):
            stack.pop()

    def refuse_doctype(*_: object) -> None:
        raise damaged("has a DOCTYPE, which 3MF forbids")

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.StartDoctypeDeclHandler = refuse_doctype
    with source.open() as stream:
        while block := stream.read(_BLOCK):
            parser.Parse(block)
            check_size(triangles=len(corners) // 3, vertices=len(coordinates) // 3)
    parser.Parse(b"", True)
    return stack[0].children[0]
