"""The one place where sketches and views are cropped, centred and scaled alike."""

import math

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.render.lines import Ink

CANVAS = 256
PROJECTED = 224


def ink_of(pixels: NDArray[np.uint8]) -> Ink:
    """The pixels of a dark-on-white picture that are not white."""
    points = np.empty((pixels.size, 4), np.float32)
    return points[: kernels.find_ink(pixels, points)]


def project(points: NDArray[np.floating], camera: NDArray[np.floating]) -> Ink:
    """Dense 3D points as a camera sees them. Each pixel is inked once, however many points fall on it."""
    plane = camera[:2] @ points.T
    plane -= plane.min(axis=1, keepdims=True)
    x, y = (plane * (PROJECTED - 1) / max(plane.max(), 1e-30)).round().astype(np.intp)
    pixels = np.full((PROJECTED, PROJECTED), 255, np.uint8)
    pixels[-1 - y, x] = 0
    return ink_of(pixels)


def draw(ink: Ink, turn: float = 0.0) -> NDArray[np.float32]:
    """Ink on a 256 x 256 canvas of zeros, turned anticlockwise by `turn` radians and then made to fill it.

    Strokes that come out wider than about three pixels are thinned.
    """
    canvas = np.empty((CANVAS, CANVAS), np.float32)
    kernels.draw_ink(ink, turning(turn), canvas)
    return canvas


def turning(angle: float) -> tuple[float, float, float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return cos, sin, -sin, cos
