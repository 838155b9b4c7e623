"""COLLADA's skins and morphs, which pycollada loads but does not apply."""

from collections.abc import Callable, Iterator
from typing import Any
from xml.etree.ElementTree import Element

import collada
import numpy as np

from sbsr.inputs.meshes.geometry import Mesh, Vertices
from sbsr.inputs.meshes.scenes import Node
from sbsr.inputs.meshes.skins import skinned

_USE = "rig"  # The attribute that numbers the uses of controllers.


class Rigs:
    """Takes the controllers out of a document, leaving a marked, empty node where each was used."""

    def __init__(self, root: Element) -> None:
        self._rigs = {
            f"#{controller.get('id')}": rig
            for controller in root.iterfind(".//{*}controller")
            for rig in controller.iterfind("*[@source]")
        }
        self._uses: list[tuple[str, list[str]]] = []
        self._joints: dict[tuple[str, str], Vertices] = {}
        for use in root.findall(".//{*}instance_controller"):
            skeletons = [(item.text or "").strip().lstrip("#") for item in use.iterfind("{*}skeleton")]
            self._uses.append((use.attrib["url"], skeletons))
            use.clear()
            use.tag = root.tag.removesuffix("COLLADA") + "node"
            use.set(_USE, str(len(self._uses) - 1))

    def __contains__(self, node: Element) -> bool:
        return _USE in node.attrib

    def posed(self, node: Element, scene: Any, meshes_of: Callable[[str], list[Mesh]]) -> Node:
        """What a marked node stands for. A skin whose joints are not all in the scene keeps its bind pose."""
        url, skeletons = self._uses[int(node.attrib[_USE])]
        skin = self._rigs.get(url)
        if skin is None or not skin.tag.endswith("skin"):
            return Node(self._morphed(url, meshes_of))
        meshes = self._morphed(skin.attrib["source"], meshes_of)
        bind = _numbers(skin.findtext("{*}bind_shape_matrix") or "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1").reshape(
            4, 4
        )
        self._joints = self._joints or dict(reversed([*_joints(scene.nodes, np.eye(4), ())]))
        joints = [
            next(
                (self._joints[root, name] for root in [*skeletons, ""] if (root, name) in self._joints), None
            )
            for name in _input(skin, "JOINT").split()
        ]
        influences = skin.find("{*}vertex_weights")
        if influences is None or not joints or any(joint is None for joint in joints):
            return Node(meshes, bind)
        inverses = _numbers(_input(skin, "INV_BIND_MATRIX")).reshape(-1, 4, 4)
        matrices = np.concatenate([np.array(joints) @ inverses, [np.eye(4)]])  # Joint -1 is the bind shape.
        offsets = {
            item.get("semantic"): int(item.attrib["offset"]) for item in influences.iterfind("{*}input")
        }
        counts = _numbers(influences.findtext("{*}vcount", "")).astype(int)
        rows = _numbers(influences.findtext("{*}v", "")).astype(int).reshape(-1, max(offsets.values()) + 1)
        moved = np.arange(len(counts)).repeat(counts)
        followed = np.where(rows[:, offsets["JOINT"]] == -1, len(joints), rows[:, offsets["JOINT"]])
        weights = _numbers(_input(skin, "WEIGHT"))[rows[:, offsets["WEIGHT"]]]
        if meshes:  # The primitives of one geometry share its positions.
            bound = meshes[0].vertices @ bind[:3, :3].T + bind[:3, 3]
            vertices = skinned(bound, matrices, moved, followed, weights)
        return Node((Mesh(vertices, mesh.faces) for mesh in meshes), absolute=True)

    def _morphed(self, url: str, meshes_of: Callable[[str], list[Mesh]]) -> list[Mesh]:
        if (morph := self._rigs.get(url)) is None:
            return meshes_of(url)
        meshes = meshes_of(morph.attrib["source"])
        targets = zip(
            _input(morph, "MORPH_TARGET").split(), _numbers(_input(morph, "MORPH_WEIGHT")), strict=False
        )
        change = sum(
            weight * (target.vertices - meshes[0].vertices * (morph.get("method") != "RELATIVE"))
            for name, weight in targets
            if weight and meshes
            for target in meshes_of(name)[:1]
        )
        return [Mesh(mesh.vertices + change, mesh.faces) for mesh in meshes]


def _joints(
    nodes: list[Any], outer: Vertices, roots: tuple[str, ...]
) -> Iterator[tuple[tuple[str, str], Vertices]]:
    """Where each node stands, by (skeleton, joint): under the id of any ancestor or "", and by any name."""
    for node in nodes:
        if type(node) is collada.scene.Node:
            world, within = outer @ node.matrix, (*roots, node.id or "")
            for name in filter(None, map(node.xmlnode.get, ("sid", "id", "name"))):
                yield from (((root, name), world) for root in {"", *within})
            yield from _joints(node.children, world, within)


def _input(rig: Element, semantic: str) -> str:
    """The text of the array that a controller names for this purpose."""
    wanted = {item.get("source") for item in rig.iterfind(f"*/{{*}}input[@semantic='{semantic}']")}
    sources = (item for item in rig.iterfind("{*}source") if f"#{item.get('id')}" in wanted)
    return next((array.text or "" for item in sources for array in item if array.tag.endswith("_array")), "")


def _numbers(text: str) -> Vertices:
    return np.array(text.split(), np.float64)
