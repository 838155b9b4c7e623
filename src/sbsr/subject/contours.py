"""A surface cut by level planes, as a slicer cuts it."""

import numpy as np

from sbsr._native import shells
from sbsr.subject.scene import Doubles, Mask, Scene

_MAX_CROSSINGS = 30_000_000
"""Three for each of ten million faces, which holds the memory to that of the mesh."""


class Contours:
    """The connected lines in which planes at some ascending heights meet a scene, from the lowest up."""

    def __init__(self, scene: Scene, frame: Doubles, heights: Doubles) -> None:
        table, crossings = shells.slice(
            scene.points, scene.corners, scene.labels, frame, heights, _MAX_CROSSINGS
        )
        self.heights = heights
        self.levels, self.shells = table[:, :2].T.astype(np.intp)
        self.lows, self.highs = table[:, 2:4], table[:, 4:6]
        self.extents = self.highs - self.lows
        self.perimeters: Doubles = table[:, 6] + 1e-12 * scene.size
        self.areas: Doubles = table[:, 7]
        """Negative around a hole, or if the faces point inwards."""
        self.spans: Doubles = np.maximum(self.extents[:, 0], self.extents[:, 1])
        self.widths: Doubles = 4 * np.abs(self.areas) / self.perimeters
        """A circle's diameter, a square's side, or twice the thickness of a wall."""
        self.slopes: Doubles = table[:, 8] / self.perimeters
        """The mean of |normal . up|: 0 for a vertical wall."""
        self.closed: Mask = table[:, 9] == 0
        self.crossed_faces, self.crossing_contours = crossings.T

    @property
    def centres(self) -> Doubles:
        """Of their boxes, in the frame of the cuts."""
        return np.column_stack([(self.lows + self.highs) / 2, self.heights[self.levels]])

    def per_level(self, values: Doubles | Mask) -> Doubles:
        return np.bincount(self.levels, values, len(self.heights)).astype(np.float64)
