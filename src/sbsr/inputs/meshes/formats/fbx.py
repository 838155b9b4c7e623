"""FBX, ASCII and binary: through Assimp or, with a skin or blend shapes, through ufbx. It comes out Y-up."""

import re
import struct
from collections.abc import Iterator

import numpy as np

from sbsr.inputs.meshes.formats import assimp
from sbsr.inputs.meshes.formats.extras import require
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.polygons import triangulate
from sbsr.inputs.meshes.scenes import Y_UP, Node, Scene
from sbsr.inputs.meshes.sources import Source

_BINARY = b"Kaydara FBX Binary"
_DEFORMERS = (b"\x01SubDeformer", b'"SubDeformer::')  # How the two encodings name a joint or a blend shape.
_FROM_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_SETTINGS_BYTES = 1 << 20  # The global settings follow the header, which may hold a thumbnail.


def read(source: Source) -> Scene:
    data = source.read()
    if not data.startswith(_BINARY) and b"FBXHeaderExtension" not in data[: 1 << 16]:
        raise damaged("is not an FBX file")
    if data.endswith(bytes(512)):  # Zeros read as the end of a list, and a whole file ends in a footer.
        raise damaged("ends in zeros where data should be")
    if b"Vertices" not in data and b"Connections" in data:
        return Scene(Node([]))  # An animation. Assimp would draw its bones.
    rigged = any(mark in data for mark in _DEFORMERS)
    turn = np.diag([0.0, 0, 0, 1])  # From the file's axes to right, up and front.
    for row, axis in enumerate((b"CoordAxis", b"UpAxis", b"FrontAxis")):
        turn[row, int(_setting(data, axis, row))] = np.sign(_setting(data, axis + b"Sign"))
    if not np.linalg.det(turn):  # Some writers state only the up axis, or nonsense.
        turn = _FROM_Z_UP if turn[1, 2] else np.eye(4)
    root = Node(_posed(data) if rigged else assimp.decode(data, ".fbx", "FBX"), turn)
    return Scene(root, 10 * _setting(data, b"UnitScaleFactor"), Y_UP)


def _setting(data: bytes, name: bytes, default: float = 1) -> float:
    """One of the global settings, which assimp_py does not pass on."""
    head = data[:_SETTINGS_BYTES]
    if not data.startswith(_BINARY):
        found = re.search(rb'"%s"\s*,(?:\s*"[^"]*"\s*,)+\s*([-+.\deE]+)' % name, head)
        return float(found[1]) if found else default
    if not (found := re.search(rb"\0\0\0%sS" % name, head)):
        return default
    at = found.end() - 1
    while head[at : at + 1] == b"S":  # Its type and flags, as counted strings, come before its value.
        at += 5 + int.from_bytes(head[at + 1 : at + 5], "little")
    return float(struct.unpack_from({b"I": "<i", b"D": "<d", b"F": "<f"}[head[at : at + 1]], head, at + 1)[0])


def _posed(data: bytes) -> Iterator[Node]:
    """The meshes with their skins and blend shapes applied. assimp_py gives neither.

    ufbx 0.0.5 miscounts references, and later crashes, if an element is reached twice or a list is read as
    a buffer. So this never asks for a node's parent or mesh, and other files are left to Assimp.
    """
    ufbx = require("ufbx", "cad", "rigged FBX")
    scene = ufbx.load_memory(
        data, file_format=ufbx.FileFormat.FBX, evaluate_skinning=True, ignore_animation=True
    )
    for mesh in scene.meshes:
        positions = mesh.skinned_position
        triangles = triangulate(
            [np.array(list(positions.values)).reshape(-1, 3)],
            [np.fromiter(positions.indices, np.int32)],
            [np.fromiter((face.num_indices for face in mesh.faces), np.int32)],
        )
        for node in mesh.instances:
            matrix = np.eye(4)
            if mesh.skinned_is_local:
                matrix[:3] = np.transpose(node.geometry_to_world)
            yield Node([triangles], matrix, node.name)
