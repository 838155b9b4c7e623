"""Struts: the thin upright parts of a scene, found in its contours. Print supports are made of them."""

from collections.abc import Iterator

import numpy as np

from sbsr.subject.contours import Contours
from sbsr.subject.scene import PARALLEL, Doubles, Mask, Scene, frame_of, lengths

MIN_STRUTS = 6
"""Furniture and animals stand on fewer."""
MAX_JOINTS = 24
"""Between the bed and the model, along one support."""
_PROBES = np.array([0.035, 0.07, 0.24])
"""The heights of a first, cheap look, as shares of the scene's."""
_LEANING = 0.4
"""The sine of the most that a trunk leans or tapers."""
_LEVELS = 96
ROOT_LEVELS = 8
"""How many cuts above the raft show the struts before they fork."""
_THICKEST = 0.065
"""The trunk of a tree support, as a share of the scene's size."""
_RAFT = 0.1
"""How high a raft and the feet on it may reach, likewise."""


def _upright(cuts: Contours, size: float) -> Mask:
    """The contours that may be of a pillar or a thin wall."""
    pillars = (cuts.spans < 1.5 * _THICKEST * size) & (cuts.slopes < 0.6)
    walls = (cuts.widths < 0.03 * size) & (cuts.slopes < 0.05)
    return cuts.closed & (cuts.widths < _THICKEST * size) & (cuts.widths > 0.001 * size) & (pillars | walls)


def _askew(scene: Scene) -> list[Doubles]:
    """The direction of pillars or walls that are square to no axis: the one that most normals are across."""
    normals = scene.samples.normals[::4]
    square = (np.abs(normals) < 0.03).sum(0).max()
    if square > 0.3 * len(normals):
        return []
    (a, b, c), (d, e, f) = normals[:-1].T, normals[1:].T
    crossed = np.array([b * f - c * e, c * d - a * f, a * e - b * d]).T
    across = np.abs(normals @ crossed.T) < 0.03 * lengths(crossed) - 0.01
    most = normals[across[:, across.sum(0).argmax()]]
    if len(most) < max(0.2 * len(normals), 2 * int(square)):
        return []
    direction = np.linalg.eigh(most.T @ most)[1][:, 0]
    return [] if np.abs(scene.verticals @ direction).max() > PARALLEL else [direction]


def strutted_ups(scene: Scene) -> Iterator[Doubles]:
    """The directions in which many struts rise from the bottom."""
    if len(scene.corners) < 12 * MIN_STRUTS:
        return
    points, normals = scene.samples
    verticals = np.array([*scene.verticals[::-1], *_askew(scene)])
    heights, facing = verticals @ points.T, np.abs(verticals @ normals.T)
    lows, highs = heights.min(1), heights.max(1)
    shares = (heights - lows[:, None]) / (highs - lows + 1e-300)[:, None]
    # Just above the raft, much of what is not level is steep. That spares half of all cuts.
    bands = (np.abs(shares - np.array([0.09, 0.91])[:, None, None]) < 0.07) & (facing < PARALLEL)
    least = np.where(verticals[:, 2] * [[1], [-1]] > PARALLEL, 0.2, 0.55)
    promising = (bands & (facing < _LEANING)).sum(2) > np.maximum(least * bands.sum(2), 1)
    for index, end in zip(*np.nonzero(promising.T), strict=True):
        up = verticals[index] * (-1 if end else 1)
        bottom = -highs[index] if end else lows[index]
        lowest, low, high = bottom + (highs[index] - lows[index]) * _PROBES
        # A flat underside may be as little as 5 mm over the bed. Only slicers lay models so, with z up.
        if _has_struts(scene, up, low, high) or (up[2] > PARALLEL and _has_struts(scene, up, lowest, low)):
            yield up


def _has_struts(scene: Scene, up: Doubles, low: float, high: float) -> bool:
    """Whether most of the lower cut is of struts of one width, and either cut has many."""
    is_z = up[2] > PARALLEL  # as in every slicer, so less evidence will do
    needed = MIN_STRUTS if is_z else 8 if scene.is_usual(up) else 12
    frame = frame_of(up)
    cuts = Contours(scene, frame, np.array([low]))
    if len(cuts.levels) < needed / 2:
        return False
    struts = _upright(cuts, scene.size) & (cuts.slopes < _LEANING)
    widths = np.sort(cuts.widths[struts])
    if len(widths) < needed / 2:
        return False
    differences = np.abs(cuts.widths / widths[len(widths) // 2] - 1)
    alike = struts & (differences < (0.25 if scene.is_usual(up) else 0.1))
    # Braces merge with most pillars at some heights, but then the others are still just alike.
    congruent = np.sum(alike & (differences < 0.01) & (cuts.spans < 1.5 * cuts.widths))
    least_share = 0.15 if congruent >= 16 else 0.3 if is_z else 0.45
    if cuts.perimeters @ alike < least_share * cuts.perimeters.sum():
        return False
    if alike.sum() >= needed:
        return True
    higher = Contours(scene, frame, np.array([high]))  # A few trunks may have many branches.
    return bool(alike.sum() > 0.8 * len(widths) and _upright(higher, scene.size).sum() >= needed)


class Struts:
    """A scene cut finely along `up`. `thin` says which contours are no wider than its lowest struts."""

    def __init__(self, scene: Scene, up: Doubles) -> None:
        self.up = up
        self.bottoms, self.tops = scene.spans(up)
        bottom, top = self.bottoms.min(), self.tops.max()
        self.step = (top - bottom) / _LEVELS
        self.cuts = cuts = Contours(scene, frame_of(up), bottom + self.step * (np.arange(_LEVELS) + 0.5))
        upright = _upright(cuts, scene.size)
        self.width = _typical(cuts.widths[upright & (cuts.levels < _LEVELS // 4)])
        # The raft and the feet on it end where the least is cut that is not a strut.
        bulk = cuts.per_level(~(upright & (cuts.widths < 2.5 * self.width)) * cuts.perimeters)
        bulk = bulk[: int(min(_RAFT * scene.size / self.step, _LEVELS / 4)) + 1]
        self.level = int((bulk <= 1.1 * bulk.min() + 0.01 * bulk.max()).argmax())
        self.floor = float(cuts.heights[self.level])
        """The height of the lowest cut above the raft."""
        self.is_lifted = not bulk[self.level]
        """Whether the model is clear of the bed."""
        self.roots = upright & (cuts.levels >= self.level) & (cuts.levels < self.level + ROOT_LEVELS)
        self.width = max(self.width, _typical(cuts.widths[self.roots]))
        self.ground = self.floor + max(self.step, 0.6 * self.width)
        """What reaches below this stands on the bed or the raft. The end of a leaning trunk dips lower."""
        slender = (cuts.spans < 6 * self.width) | (cuts.slopes < 0.05)
        self.thin: Mask = cuts.closed & slender & (cuts.widths < 1.6 * self.width)
        self.roots &= self.thin
        # The cells of a grid of walls are contours too, and are thin only when taken together.
        keys = np.unique(cuts.shells * _LEVELS + cuts.levels, return_inverse=True)[1]
        together = 4 * np.abs(np.bincount(keys, cuts.areas)) / np.bincount(keys, cuts.perimeters)
        self.thin |= (
            cuts.closed & (cuts.slopes < 0.05) & (together[keys] < min(self.width, 0.03 * scene.size))
        )


def _typical(widths: Doubles) -> float:
    """Above the median, since braces and tips are thinner than pillars."""
    return float(np.sort(widths)[int(0.7 * len(widths))]) if len(widths) else 0.0
