"""Signs that a text file was cut short, where its counts and end marks cannot tell.

Whole files often lack their last line end, and some have unused vertices or a stale count in a comment.
So none of those refuses a file alone.
"""

import re
from collections import deque

from sbsr.errors import MeshError
from sbsr.inputs.meshes import text
from sbsr.inputs.meshes.geometry import Integers, Mesh, damaged
from sbsr.inputs.meshes.sources import Source

_MID_LINE = "is cut short in mid-line; export it again or, if it is whole, end its last line"
_OPENING = 1024
_DISK_BLOCK = 4096  # A full disk or a killed writer leaves a whole number of these.
_BEFORE_FACES = ("v", "vt", "vn", "f", "o", "g", "s", "usemtl")


def check_last_index(source: Source, mesh: Mesh, corners: list[Integers], sizes: list[Integers]) -> None:
    """Refuse a file that stops inside the last number of a reader's batches, as in `3 1021 1022 10`."""
    if not sizes or not len(sizes[-1]) or sizes[-1][-1] < 3:
        return
    last_face = corners[-1][-sizes[-1][-1] :]
    if _ends_astray(mesh, last_face) and deque(text.blocks(source), maxlen=1)[0][-1].isdigit():
        raise MeshError(_MID_LINE)


def check_obj(source: Source, mesh: Mesh, used: int, unended: list[str]) -> None:
    """Refuse a cut OBJ, given how many vertices its faces use and the words after its last line end."""
    if not used:
        return
    stranded = len(mesh.vertices) - used > max(4, len(mesh.vertices) // 100)
    if _is_half_written(unended) or (stranded and unended):
        raise MeshError(_MID_LINE)
    if stranded and source.size % _DISK_BLOCK == 0:
        raise MeshError("is cut short at a disk block; export it again or, if it is whole, add an empty line")
    if (stranded or unended) and len(mesh.faces) < (stated := _stated_faces(text.opening(source, _OPENING))):
        raise damaged(f"is cut short after {len(mesh.faces):,} of its {stated:,} faces")


def _stated_faces(opening: str) -> int:
    """The count that MeshLab and Open3D put in a comment, or 0."""
    stated = re.search(r"(?im)^#\s*(?:faces|number of triangles):\s*(\d+)", opening)
    return int(stated[1]) if stated else 0


def _is_half_written(words: list[str]) -> bool:
    """Whether an OBJ's last line is a broken face, or only of use to faces that would follow it."""
    match words:
        case [] | ["g"] | ["s", "off"]:  # 3ds Max closes its last group so.
            return False
        case ["f", first, _, *_, last]:
            return last.endswith("/") > first.endswith("/") or last.count("/") < first.count("/")
    return any(keyword.startswith(words[0]) for keyword in _BEFORE_FACES)


def _ends_astray(mesh: Mesh, face: Integers) -> bool:
    """Whether a face's last corner, with room for another digit, joins other faces but by no edge."""
    if 10 * int(face[-1]) >= len(mesh.vertices):
        return False
    others = mesh.faces[: 2 - len(face)]
    around = others[(others == face[-1]).any(axis=1)]
    return bool(len(around)) and face[0] not in around and face[-2] not in around
