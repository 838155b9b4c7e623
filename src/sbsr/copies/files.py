"""Keys and comparisons of models as their files hold them now. These run in worker processes."""

import filecmp
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from sbsr.copies.comparison import Relation, compare
from sbsr.copies.keys import copy_key
from sbsr.copies.shape import Shape
from sbsr.copies.table import Keys
from sbsr.inputs.meshes import Geometry
from sbsr.inputs.meshes.files import read_members


class Location(NamedTuple):
    path: str
    member: str | None

    def __repr__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else self.path


def read_keys(locations: list[Location]) -> list[Keys | None]:
    """Each model's copy key, or None if it cannot be read."""
    keys = {location: copy_key(geometry) for location, geometry in _read(locations)}
    return [keys.get(location) for location in locations]


def compare_files(pairs: list[tuple[Location, Location]], thorough: bool) -> list[Relation | None]:
    """`compare` of each pair, or None where either cannot be read."""
    shapes, scans = {}, set()
    for location, geometry in _read(location for pair in pairs for location in pair):
        with suppress(ValueError):  # Welding leaves nothing of specks that lie far apart.
            shapes[location] = Shape(geometry)
        if geometry.reconstructed:
            scans.add(location)

    def related(first: Location, other: Location) -> Relation | None:
        if first not in shapes or other not in shapes or _holds(first, other) or _holds(other, first):
            return None
        relation = compare(shapes[first], shapes[other], thorough=thorough)
        # A surface made from a point cloud hides small differences between the points.
        if relation and scans & {first, other} and not _equal_bytes(first, other):
            return Relation("revised", 1.0, relation.turn) if thorough and relation.scale == 1 else None
        return relation

    return [related(*pair) for pair in pairs]


def _read(locations: Iterable[Location]) -> Iterator[tuple[Location, Geometry]]:
    """Those that can be read, with one pass over each file."""
    members = defaultdict(set)
    for path, member in locations:
        members[path].add(member)
    for path in members:
        for member, model in read_members(path, members[path]):
            if isinstance(model, Geometry):
                yield Location(path, member), model


def _holds(whole: Location, part: Location) -> bool:
    """Whether one is a plate and the other an object on it. To delete either would delete both."""
    return whole.path == part.path and (
        whole.member is None or f"{part.member}".startswith(f"{whole.member}/")
    )


def _equal_bytes(first: Location, other: Location) -> bool:
    with suppress(OSError):
        return first.member == other.member and filecmp.cmp(first.path, other.path, shallow=False)
    return False
