"""A surface split into shells, with the measurements that the rules for clutter share."""

from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbsr._native import shells
from sbsr.inputs.meshes import Geometry

Doubles = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

AXES = np.eye(3)
PARALLEL = 0.9995
"""The cosine between directions that count as one: under 2 degrees apart."""
_SAMPLES = 384
_MAX_COMPARED = 64


class Verdict(IntEnum):
    """How sure it is that some faces are no part of the model."""

    POSSIBLE = 1
    LIKELY = 2
    SURE = 3


def verdict_for(doubts: float) -> Verdict:
    """From a count of the things that speak against it."""
    return Verdict.SURE if doubts < 1 else Verdict.LIKELY if doubts < 2 else Verdict.POSSIBLE


class Clutter(NamedTuple):
    faces: Mask
    verdict: Verdict


class Samples(NamedTuple):
    points: Doubles
    normals: Doubles


class Scene:
    """A shell is a set of faces joined by equal vertices. `labels` gives each face's shell."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.points, self.corners, self.face_areas, self.labels, table = shells.split(
            geometry.vertices, geometry.faces
        )
        self.lows, self.highs = table[:, :3], table[:, 3:6]
        self.areas: Doubles = table[:, 6]
        self.details: Doubles = table[:, 7]
        """The sum of the square roots of a shell's faces' areas. A model has more than a plain floor of ten
        times its area, and more than a finely meshed speck."""
        self.face_counts: Doubles = table[:, 8]
        self.diagonals = lengths(self.highs - self.lows)
        self.all = np.ones(len(table), bool)
        self.extents: Doubles = self.highs.max(0) - self.lows.min(0)
        self.size = float(self.extents.max())

    def box(self, chosen: Mask) -> tuple[Doubles, Doubles]:
        return self.lows[chosen].min(0), self.highs[chosen].max(0)

    def only(self, shell: int) -> Mask:
        return np.equal(np.arange(len(self.all)), shell)

    def sample(self, chosen: Mask, count: int) -> Samples:
        """Points spread evenly by area over some shells. There are none if those have no area."""
        total = float(self.areas @ chosen)
        return Samples(
            *shells.sample(self.points, self.corners, self.face_areas, self.labels, chosen, total, count)
        )

    def clutter(self, chosen: Mask, verdict: Verdict) -> Clutter:
        return Clutter(chosen[self.labels], verdict)

    def faces_among(self, points: Mask) -> Mask:
        """The faces whose corners are all among some points."""
        a, b, c = points[self.corners.T]
        faces: Mask = a & b & c
        return faces

    def spans(self, up: Doubles) -> tuple[Doubles, Doubles]:
        """The height of each shell's lowest point, and of its highest."""
        if np.abs(up).max() == 1:
            ends = self.lows @ up, self.highs @ up
            return np.minimum(*ends), np.maximum(*ends)
        lows, highs = np.full(len(self.all), np.inf), np.full(len(self.all), -np.inf)
        for heights in (self.points @ up)[self.corners.T]:
            np.minimum.at(lows, self.labels, heights)
            np.maximum.at(highs, self.labels, heights)
        return lows, highs

    def is_scattered(self, chosen: Mask) -> bool:
        """Whether some shells are several things that do not touch, such as the legs of a table."""
        largest = np.argsort(-self.areas * chosen)[: min(chosen.sum(), _MAX_COMPARED)]
        lows, highs, areas = self.lows[largest], self.highs[largest], self.areas[largest]
        slack = 0.02 * (highs.max(0) - lows.min(0)).max()
        overlap = (lows[:, None] < highs + slack).all(2)
        first, second = np.nonzero(overlap & overlap.T)
        groups = components(first, second, len(largest))
        total = self.areas @ chosen
        apart, uncompared = areas.sum() - np.bincount(groups, areas).max(), total - areas.sum()
        return bool(apart > 0.4 * total > uncompared)

    @cached_property
    def samples(self) -> Samples:
        return self.sample(self.all, _SAMPLES)

    @cached_property
    def verticals(self) -> Doubles:
        """The lines along which up may lie: the axes, and the normal of flat ground that is askew to them."""
        normals = self.samples.normals[::5]
        alike = (np.abs(normals @ normals.T) > 1 - 1e-6).sum(1)
        best = alike.argmax()
        # Ground or a raft is over a sixteenth of the surface, and more than any side that is square.
        if alike[best] < len(normals) / 16 or np.abs(normals[alike == alike[best]]).max() > PARALLEL:
            return AXES
        return np.concatenate([AXES, normals[best, None]])

    def is_usual(self, up: Doubles) -> bool:
        """Whether files commonly have this up. The one that a format states is often not the model's."""
        stated = self.geometry.up
        return bool(max(up[1], up[2], up @ stated if stated else 0) > PARALLEL)


def lengths(vectors: Doubles) -> Doubles:
    norms: Doubles = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return norms


def components(first: Indices, second: Indices, count: int) -> NDArray[np.int32]:
    """The connected component of each node of a graph, from the two ends of each link."""
    return shells.components(first.astype(np.int32), second.astype(np.int32), count)


def frame_of(up: Doubles) -> Doubles:
    """A rotation whose last row is `up`. Its other rows are axes of the file if `up` is one."""
    least = int(np.abs(up).argmin())
    x = AXES[least] - up * up[least]
    x /= (x @ x) ** 0.5
    (a, b, c), (d, e, f) = up.tolist(), x.tolist()
    return np.array([x, [b * f - c * e, c * d - a * f, a * e - b * d], up])


def without(geometry: Geometry, faces: Mask) -> Geometry:
    """The other faces, with the file's unit and up axis. Raises `MeshError` if they are no surface."""
    return replace(geometry, faces=geometry.faces[~faces], parts=())
