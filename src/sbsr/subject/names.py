"""Collision and lower-detail meshes, known by the names that game engines ask for."""

import re

import numpy as np

from sbsr.inputs.meshes import Geometry
from sbsr.subject.scene import Mask

_COPY_NUMBER = r"(?:[._ ]?\d+)?$"
_COLLISION = re.compile(
    r"(?:^|[:|])(?:UCX|UBX|USP|UCP|MCDCX)_"  # Unreal
    rf"|(?i:[-_$](?:(?:conv)?colonly|navmesh|occonly|noimp){_COPY_NUMBER})"  # Godot, whose -col is also drawn
    r"|(?:(?<![A-Za-z])(?i:colli(?:der|sion)s?)|(?<=[a-z])Colli(?:der|sion)s?)"  # Unity, by custom
    rf"(?i:[_ ]?(?:mesh|hull|box|shape))?{_COPY_NUMBER}"
)
_LEVEL = re.compile(r"(?:(?<![A-Za-z])(?i:lod)|(?<=[a-z])LOD)[_ ]?(\d{1,2})(?!\d)")


def hidden_faces(geometry: Geometry) -> Mask | None:
    """The faces of parts that an engine would not draw from close by. None if that is none or all of them."""
    names = {part.name for part in geometry.parts}
    hidden = {name for name in names if any(_COLLISION.search(step) for step in name.split("/"))}
    hidden |= _lower_levels(names - hidden)
    if not hidden:
        return None
    faces = np.zeros(len(geometry.faces), bool)
    for part in geometry.parts:
        faces[part.start : part.stop] = part.name in hidden
    return None if faces.all() else faces


def _lower_levels(names: set[str]) -> set[str]:
    """The names with a level of detail, where the same object also has a finer level or none."""
    levels: dict[str, tuple[str, int]] = {}
    for name in names:
        for step in name.split("/"):
            if found := _LEVEL.search(step):
                levels[name] = _stem(step[: found.start()]), int(found[1])
    if not levels:
        return set()
    plain = names - levels.keys()
    finest = {_stem(step): 0 for name in plain for step in ["", *name.split("/")]}
    for stem, level in levels.values():
        finest[stem] = min(level, finest.get(stem, level))
    return {name for name, (stem, level) in levels.items() if level > finest[stem]}


def _stem(name: str) -> str:
    return name.rstrip("_-. ").lower()
