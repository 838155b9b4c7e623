"""Telling an OBJ of points from a mesh that was cut short before its first face."""

import re
from collections import deque

from sbsr.errors import MeshError
from sbsr.inputs.meshes import text
from sbsr.inputs.meshes.sources import Source

DISK_BLOCK = 4096
"""A full disk or a killed writer leaves a whole number of these."""
_OPENING = 1024
_STATED_FACES = re.compile(r"(?im)^#\s*(?:faces|number of triangles):\s*(\d+)")  # MeshLab and Open3D
_CURE = "export it again or, if it is a whole cloud of points, save it as PLY"


def check_obj_ends(source: Source) -> None:
    """Raise MeshError if an OBJ with vertices and no faces shows any sign of having lost them."""
    opening = text.opening(source, _OPENING)
    if stated := _STATED_FACES.search(opening):
        if not int(stated[1]):
            return
        raise MeshError(f"is cut short before its {int(stated[1]):,} faces; download or export it again")
    vertices = normals = 0
    last: deque[str] = deque(maxlen=2)
    for block in text.blocks(source):
        vertices += ("\n" + block).count("\nv ")
        normals += ("\n" + block).count("\nvn ")
        last.append(block[-_OPENING:])
    *lines, unended = "".join(last).split("\n")
    words = unended.partition("#")[0].split()
    if _is_half_written(words, lines) or (words and "mtllib" in opening):
        raise MeshError(f"has no faces and stops in mid-line; {_CURE}")
    statements = [line.split()[0] for line in [*lines, unended] if line.partition("#")[0].strip()]
    awaits_faces = statements[-1:] in (["usemtl"], ["s"], ["vt"], ["o"]) or normals not in (0, vertices)
    if awaits_faces or source.size % DISK_BLOCK == 0:
        raise MeshError(f"stops where its faces should begin; {_CURE}")


def _is_half_written(words: list[str], lines: list[str]) -> bool:
    """Whether a last line without a line end is not plainly as complete as the like lines before it."""
    if not words or words[0] in ("p", "l"):
        return False
    alike = [found for line in lines[1:] if (found := line.split())[:1] == words[:1]]
    layouts = {(len(found), len(found[-1].partition(".")[2])) for found in [*alike, words]}
    # A short file may have been typed, with whole numbers.
    return not alike or len(layouts) > 1 or (len(alike) > 20 and "." not in words[-1])
