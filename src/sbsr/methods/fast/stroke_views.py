"""Strokes in the air in their own frame, projected from any side."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import PROJECTED, project
from sbsr.features.proportions import proportions, spreads
from sbsr.render.lines import Ink
from sbsr.render.skin import skinned
from sbsr.render.views import orbit

if TYPE_CHECKING:
    from sbsr.inputs.air import Sketch3D

Cameras = NDArray[np.float64]
UPRIGHT = {"y": np.eye(3), "z": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])}
"""The rotations that bring each possible up axis to y."""
HEADINGS = orbit(np.arange(0, 90, 3), 0)
SAMPLES = 2000
SHORTEST_STROKE = 0.04
"""Strokes shorter than this share of a 3D sketch are slips, unless they make up much of it."""
QUERY_CAMERAS = orbit([0, 90, 30, 120, 0], [0, 0, 20, 20, 90])
"""The front, the side, two three-quarter views and the top: those from which people draw."""
QUERY_VIEWS = 3
"""How many of those are searched with, the largest first. Each costs two passes of the network."""


class StrokeViews:
    """Its frame has y along the sketch's `up`, at the heading whose plan fits the smallest rectangle."""

    scanned = False

    def __init__(self, sketch: Sketch3D) -> None:
        self._sketch = sketch
        longest = float(np.ptp(sketch.points.T.copy(), axis=1).max())
        even = sketch.resampled(longest / PROJECTED)
        sizes = np.array([len(stroke) for stroke in even.strokes] or [len(even.points)])
        drawn = np.repeat(sizes - 1 > SHORTEST_STROKE * PROJECTED * sketch.size / longest, sizes)
        points = even.points[drawn] if drawn.mean() > 0.8 else even.points
        self._points = ((points - points[0]) / longest).astype(np.float32, order="F")
        self._some = self._points[:: 1 + len(points) // 500]
        self.spreads = spreads(self._some)
        self.up, self.frame = "y", self._frame("y")

    def with_up(self, up: str) -> StrokeViews:
        views = copy(self)
        views.up, views.frame = up, self._frame(up)
        return views

    def _frame(self, up: str) -> Cameras:
        headings = HEADINGS @ UPRIGHT[up]
        width, depth = np.ptp(headings[:, ::2] @ self._some.T, axis=2).T
        frame: Cameras = headings[np.argmin(width * depth)]
        return frame

    @property
    def proportions(self) -> NDArray[np.float32]:
        return proportions(self._some, np.zeros_like(self._some))

    @property
    def samples(self) -> NDArray[np.float32]:
        """Points along the strokes, in the frame, with a longest side of about 1."""
        return np.asarray(self._points[:: 1 + len(self._points) // SAMPLES] @ self.frame.T, np.float32)

    def drawings(self, cameras: Cameras) -> list[Ink]:
        return [project(self._points, camera) for camera in (cameras @ self.frame).astype(np.float32)]

    def skins(self, cameras: Cameras) -> list[Ink]:
        return [skinned(self._points, camera) for camera in (cameras @ self.frame).astype(np.float32)]

    def query_drawings(self) -> tuple[list[Ink], NDArray[np.float32]]:
        """Drawings to search with, as they are and skinned, and their shares. End-on views tell little."""
        cameras = (QUERY_CAMERAS @ self.frame).astype(np.float32)
        sizes = np.ptp(cameras[:, :2] @ self._points.T, axis=2).max(axis=1) ** 3
        kept = [i for i in np.argsort(-sizes, kind="stable")[:QUERY_VIEWS] if sizes[i] > sizes.max() / 5]
        drawings = self.drawings(QUERY_CAMERAS[kept]) + self.skins(QUERY_CAMERAS[kept])
        return drawings, np.tile(sizes[kept], 2) / (2 * sizes[kept].sum())

    def thumbnail(self, camera: Cameras) -> bytes:
        from sbsr.render.wireframe import sketch_thumbnail

        return sketch_thumbnail(self._sketch.turned(UPRIGHT[self.up]))
