"""Struts: the thin upright parts of a scene, found in its contours. Print supports are made of them."""

from collections.abc import Iterator

import numpy as np

from sbsr.subject.contours import Contours
from sbsr.subject.scene import AXES, PARALLEL, Doubles, Mask, Scene, frame_of, lengths

MIN_STRUTS = 6
"""Furniture and animals stand on fewer."""
_PROBES = np.array([0.07, 0.24, 0.76, 0.93])
"""The heights of the first, cheap look, as shares of the scene's: two from either end."""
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
    if len(most) < max(0.2 * len(normals), 2 * square):
        return []
    direction = np.linalg.eigh(most.T @ most)[1][:, 0]
    flat = scene.verticals[-1]  # A raft gives the direction more exactly.
    return [flat if abs(flat @ direction) > PARALLEL else direction]


def strutted_ups(scene: Scene) -> Iterator[Doubles]:
    """The directions in which many struts rise from the bottom."""
    if len(scene.corners) < 12 * MIN_STRUTS:
        return
    for vertical in [*AXES[::-1], *_askew(scene)]:
        heights = scene.samples.points @ vertical
        low, high = heights.min(), heights.max()
        cuts = Contours(scene, frame_of(vertical), low + (high - low) * _PROBES)
        if len(cuts.levels) < MIN_STRUTS + 2:
            continue
        # Slicers make solids whose faces point outwards, and whose trunks lean little.
        struts = _upright(cuts, scene.size) & (cuts.slopes < 0.4)
        counts = cuts.per_level(struts)
        for up, lowest, next_up in ((vertical, 0, 1), (-vertical, 3, 2)):
            needed = MIN_STRUTS if up[2] > 0.99 else 8 if scene.is_usual(up) else 10
            if max(counts[lowest], counts[next_up]) < needed or counts[lowest] < 3:
                continue
            level = cuts.levels == lowest
            widths = np.sort(cuts.widths[struts & level])
            alike = struts & level & (np.abs(cuts.widths / widths[len(widths) // 2] - 1) < 0.25)
            if cuts.perimeters @ alike > (0.3 if up[2] > 0.99 else 0.45) * (
                cuts.perimeters @ level
            ) and alike.sum() >= min(needed, 0.8 * counts[lowest]):
                yield up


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
