"""3D Studio's 3DS, through Assimp."""

import struct

from sbsr.inputs.meshes.formats import assimp
from sbsr.inputs.meshes.geometry import damaged
from sbsr.inputs.meshes.scenes import Z_UP, Node, Scene
from sbsr.inputs.meshes.sources import Source

_HEADER = 6  # A chunk's kind and length.
_CONTAINERS = (0x4D4D, 0x3D3D, 0x4100, 0xB000)
_OBJECT = 0x4000  # A container too, after its name.
_FACES = 0x4120


def read(source: Source) -> Scene:
    if source.read(2) != b"MM":
        raise damaged("is not a 3DS file")
    data = source.read()
    if (length := int.from_bytes(data[2:6], "little")) > len(data):
        raise damaged(f"is cut short after {len(data):,} of its {length:,} bytes")
    root = Node(assimp.decode(data, ".3ds", "3DS"))
    if data[:length].endswith(bytes(_HEADER)):
        _check_written(data[:length])
    return Scene(root, up=Z_UP)


def _check_written(data: bytes) -> None:
    """Assimp passes over zeros. Follow the last chunks down to see whether those are only a list's values."""
    at = 0
    while at + _HEADER <= len(data):
        kind, length = struct.unpack_from("<HI", data, at)
        if length < _HEADER or (kind == _FACES and _loses_its_faces(data, at + _HEADER)):
            raise damaged("ends in zeros where data should be")
        if kind == _OBJECT:
            at = data.index(0, at + _HEADER) + 1
        else:
            at += _HEADER if kind in _CONTAINERS else length


def _loses_its_faces(data: bytes, at: int) -> bool:
    """Whether the last face of a counted list, three indices and some flags, is all zeros."""
    end = at + 2 + 8 * int.from_bytes(data[at : at + 2], "little")
    return not data[end - 8 :].strip(b"\0")
