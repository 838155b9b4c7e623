"""SIFT (Lowe 2004) from OpenCV, in the two forms that section 7.1 of Eitz et al. 2012 compares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import CANVAS
from sbsr.features.limits import check_ranges
from sbsr.render.opencv import opencv

Floats = NDArray[np.float32]
LENGTH = 128
PATCH_SIZES = 6
"""OpenCV's patch is four cells across, each 1.5 times the key point's size."""


@dataclass(frozen=True)
class Sift:
    """Key points found in scale space, each described at its own scale and orientation."""

    side: int = CANVAS
    """The drawing is reduced to this many pixels. Half of them leave a quarter of the key points."""
    length: ClassVar[int] = LENGTH

    def __post_init__(self) -> None:
        check_ranges(self, side=CANVAS)

    def features(self, canvas: Floats) -> Floats:
        _, rows = opencv("SIFT").SIFT_create().detectAndCompute(_grey(canvas, self.side), None)
        return _unit(rows)


@dataclass(frozen=True)
class GridSift:
    """Upright patches of one size, on the grid and of the size that GALIF uses."""

    feature_size: float = 0.2
    grid: int = 32
    side: int = 64
    """The drawing is reduced to this many pixels, since the cost grows with a patch's area."""
    length: ClassVar[int] = LENGTH

    def __post_init__(self) -> None:
        check_ranges(self, feature_size=1.0, grid=64, side=CANVAS)

    def features(self, canvas: Floats) -> Floats:
        _, rows = opencv("SIFT").SIFT_create().compute(_grey(canvas, self.side), self._key_points)
        return _unit(rows)

    @cached_property
    def _key_points(self) -> list[Any]:
        places = ((np.arange(self.grid) + 0.5) * self.side / self.grid - 0.5).tolist()
        size, key_point = self.side * self.feature_size**0.5 / PATCH_SIZES, opencv("SIFT").KeyPoint
        return [key_point(x, y, size, 0) for x in places for y in places]


def _grey(canvas: Floats, side: int) -> NDArray[np.uint8]:
    cv2 = opencv("SIFT")
    small = cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA)
    grey: NDArray[np.uint8] = (small * (255 / max(small.max(), 1e-9))).astype(np.uint8)
    return grey


def _unit(rows: Floats | None) -> Floats:
    """Without the blank patches. OpenCV gives None where it finds no key point."""
    rows = np.empty((0, LENGTH), np.float32) if rows is None else rows[rows.any(axis=1)]
    scaled: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return scaled
