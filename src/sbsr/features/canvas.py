"""The one place where sketches and views are cropped, centred and scaled alike."""

import math

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.render.lines import Ink

CANVAS = 256


def ink_of(pixels: NDArray[np.uint8]) -> Ink:
    """The pixels of a dark-on-white picture that are not white."""
    points = np.empty((pixels.size, 4), np.float32)
    return points[: kernels.find_ink(pixels, points)]


def draw(ink: Ink, turn: float = 0.0) -> NDArray[np.float32]:
    """Ink on a 256 x 256 canvas of zeros, turned anticlockwise by `turn` radians and then made to fill it.

    Strokes that come out wider than about three pixels are thinned.
    """
    canvas = np.empty((CANVAS, CANVAS), np.float32)
    cos, sin = math.cos(turn), math.sin(turn)
    kernels.draw_ink(ink, (cos, sin, -sin, cos), canvas)
    return canvas
