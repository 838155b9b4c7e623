"""The separate objects of one file: each shape once, under a name that does not depend on its place."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_intdigest

from sbsr.inputs.meshes.geometry import Geometry, Vertices
from sbsr.inputs.meshes.limits import MAX_OBJECTS
from sbsr.inputs.meshes.plates import plate_objects
from sbsr.inputs.meshes.scenes import Object, Scene

_PLATE_SUFFIXES = (".3mf", ".obj", ".stl")  # What slicers export a plate as.
_SAME = 1e-4  # Moving a small part across a bed changes its float32 moments by a tenth of this.
_COARSE = 0.01  # So moving a part carries it over one of these steps about once in a thousand times.
_BATCH = 1 << 16


@dataclass(frozen=True)
class Moments:
    """What moving and turning leave unchanged in a surface. Mirroring negates `handedness`."""

    triangles: int
    area: float
    spreads: Vertices
    """The eigenvalues of the surface's covariance C, in rising order."""
    handedness: Vertices
    """tr(G C) and tr(G C^2) without their units, where G is the mean of n (x cross n)^T over the surface.

    G changes sign in a mirror, so both are zero for a shape that equals its mirror image.
    """

    @classmethod
    def of(cls, geometry: Geometry) -> Moments:
        origin = geometry.vertices[geometry.faces[0, 0]].astype(np.float64)
        area, first = 0.0, np.zeros(3)
        second, normals, twist = np.zeros((3, 3, 3))
        for start in range(0, len(geometry.faces), _BATCH):
            corners = geometry.vertices[geometry.faces[start : start + _BATCH].T] - origin
            centres = corners.mean(0)
            outward = np.cross(corners[1] - corners[0], corners[2] - corners[0]) / 2
            areas = np.linalg.norm(outward, axis=1, keepdims=True)
            units = outward / areas.clip(1e-300)
            area += areas.sum()
            first += (areas * centres).sum(0)
            # Over a triangle, the mean of x x^T is (the sum of v v^T over its corners + 9 c c^T) / 12.
            second += sum((areas * points).T @ points for points in (*corners, 3 * centres)) / 12
            normals += outward.T @ units
            twist += outward.T @ np.cross(centres, units)
        centre = first / area
        covariance = second / area - np.outer(centre, centre)
        size = np.trace(covariance)
        twist = (twist - np.cross(centre, normals)) / area / size**0.5
        shape = covariance / size
        handedness = np.array([np.trace(twist @ shape), np.trace(twist @ shape @ shape)])
        return cls(len(geometry.faces), float(area), np.linalg.eigvalsh(covariance), handedness)

    def matches(self, other: Moments) -> bool:
        return bool(
            abs(self.area - other.area) <= _SAME * self.area
            and (abs(self.spreads - other.spreads) <= _SAME * (self.spreads + self.spreads[2] / 1000)).all()
            and (abs(self.handedness - other.handedness) <= _SAME / 100 + _SAME * abs(self.handedness)).all()
        )

    def number(self, step: float) -> int:
        """Six digits from these moments, rounded to steps of this relative size."""
        sizes = np.log([self.area, *(self.spreads + self.spreads[2] / 1000)]) / step
        hand = next((int(np.sign(value)) for value in self.handedness if abs(value) > _SAME / 200), 0)
        key = [self.triangles, hand, *np.rint(sizes).astype(int).tolist()]
        return 100_000 + xxh3_64_intdigest(str(key).encode()) % 900_000


def separate(scene: Scene, whole: Geometry | None, suffix: str) -> list[Object]:
    """The objects that the file lists or else, if it is a plate, those that stand apart on it."""
    if 1 < len(scene.objects) <= MAX_OBJECTS:
        return list(scene.objects)
    if whole is None or suffix not in _PLATE_SUFFIXES:
        return []
    return [Object("", str(number), mesh.compact()) for number, mesh in enumerate(plate_objects(whole), 1)]


def lasting_names(objects: list[Object], moments: list[Moments | None]) -> list[str | None]:
    """Each object's member name, or None for a copy of an earlier one. One without moments is unreadable.

    A name is the file's own or "object" and a number from the shape. Where several shapes would share one,
    each gets a second, finer number, so that none inherits the name of another that was deleted.
    """
    known: dict[int, list[Moments]] = defaultdict(list)
    bases: dict[int, str] = {}
    for index, (item, shape) in enumerate(zip(objects, moments, strict=True)):
        if shape is None:
            bases[index] = item.name or f"object {item.number}"
        elif not any(map(shape.matches, known[shape.triangles])):
            known[shape.triangles].append(shape)
            bases[index] = item.name or f"object {shape.number(_COARSE)}"
    uses = Counter(bases.values())
    for index, base in bases.items():
        if uses[base] > 1 and (shape := moments[index]):
            bases[index] = f"{base} ({shape.number(_SAME)})"
    names = dict(zip(bases, _counted(list(bases.values())), strict=True))
    return [names.get(index) for index in range(len(objects))]


def positional_names(objects: list[Object]) -> list[str]:
    """Names by place in the file, which reach every object: "object 2", "Lid (2)"."""
    return list(_counted([item.name or f"object {item.number}" for item in objects]))


def _counted(bases: list[str]) -> Iterator[str]:
    taken = set()
    uses: Counter[str] = Counter()
    for base in bases:
        name = base
        while name in taken:
            uses[base] += 1
            name = f"{base} ({uses[base] + 1})"
        taken.add(name)
        yield name
