"""Random changes to a drawing that leave it a drawing of the same thing."""

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import draw, ink_of, project
from sbsr.render.lines import CREASE, SILHOUETTE, Ink
from sbsr.render.views import orbit

Generator = np.random.Generator


@numba.njit(cache=True, fastmath=True)
def _field(ink: Ink, grid: NDArray[np.float32]) -> NDArray[np.float32]:
    """A square grid of pairs spread over the canvas, interpolated at each point."""
    values = np.empty((len(ink), 2), np.float32)
    last = len(grid) - 1
    for i in range(len(ink)):
        x, y = min(max(ink[i, 0] / 256, 0), 0.999) * last, min(max(ink[i, 1] / 256, 0), 0.999) * last
        left, top = int(x), int(y)
        u, v = x - left, y - top
        for c in range(2):
            upper = grid[top, left, c] * (1 - u) + grid[top, left + 1, c] * u
            lower = grid[top + 1, left, c] * (1 - u) + grid[top + 1, left + 1, c] * u
            values[i, c] = upper * (1 - v) + lower * v
    return values


def _noise(cells: int, rng: Generator) -> NDArray[np.float32]:
    return cv2.resize(
        rng.standard_normal((cells, cells, 2), np.float32), (32, 32), interpolation=cv2.INTER_CUBIC
    )


def warp(ink: Ink, strength: float, rng: Generator) -> Ink:
    """Bend, shake, stretch, shear and tilt. Strength 1 is about as loosely as people draw."""
    shifts = _field(ink, (6 * _noise(4, rng) + 1.6 * _noise(9, rng) + 0.4 * _noise(24, rng)) * strength)
    tilt, stretch, shear = rng.normal(size=3) * (0.12, 0.09, 0.07) * strength
    cos, sin = np.cos(tilt), np.sin(tilt)
    matrix = np.array([[cos, sin], [-sin, cos]]) @ [[np.exp(stretch), shear], [0, np.exp(-stretch)]]
    moved = ink.copy()
    moved[:, :2] = (ink[:, :2] + shifts) @ matrix.astype(np.float32)
    return moved


def _keep(ink: Ink, kept: NDArray[np.bool_]) -> Ink:
    return ink.compress(kept, axis=0) if np.count_nonzero(kept) > 60 else ink


def unfinished(ink: Ink, rng: Generator) -> Ink:
    """From 45 to 85% of the ink: one side of it, a few regions, or scattered stretches."""
    if len(ink) < 100:
        return ink
    order = _field(ink, _noise(rng.choice([2, 2, 2, 2, 4, 7, 12]), rng))[:, 0]
    sample = np.sort(order[::8])
    return _keep(ink, order < sample[int(rng.uniform(0.45, 0.85) * len(sample))])


def plainer(ink: Ink, rng: Generator) -> Ink:
    """A rendering without some of its inner lines."""
    faint = ink[:, 3] == CREASE if rng.random() < 0.6 else ink[:, 3] != SILHOUETTE
    return _keep(ink, ~(faint & (_field(ink, _noise(6, rng))[:, 0] > rng.normal())))


def _bitmap(ink: Ink) -> NDArray[np.uint8]:
    return (draw(ink) > 0.25).view(np.uint8)


def _pen(width: int) -> NDArray[np.uint8]:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))


def other_pen(ink: Ink, rng: Generator) -> Ink:
    """The drawing with a thick pen, or drawn small."""
    if rng.random() < 0.6:
        return ink_of(255 - 255 * cv2.dilate(_bitmap(ink), _pen(rng.integers(2, 9))))
    side = rng.integers(60, 150)
    return ink_of(cv2.resize(255 - 255 * _bitmap(ink), (side, side), interpolation=cv2.INTER_AREA))


def solid(ink: Ink, rng: Generator) -> Ink:
    """A sketch as a model of it would be rendered: single strokes become parts with two edges."""
    bitmap = _bitmap(ink)
    body = cv2.dilate(bitmap, _pen(rng.integers(3, 9)))
    outlines, _ = cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(body, outlines, -1, 1, cv2.FILLED)
    inner = bitmap * cv2.erode(body, _pen(13)) * np.uint8(rng.choice([0, 150, 150]))
    return ink_of(255 - cv2.drawContours(inner, outlines, -1, 255, 1))


def seen_through(wireframe: Ink, rng: Generator) -> Ink:
    """Some of a model's 3D lines (x, y, z, group), projected with nothing hidden."""
    groups = wireframe[:, 3].astype(np.intp)
    sizes, order = np.bincount(groups, minlength=7), rng.permutation(7)
    drawn = np.zeros(7, bool)
    drawn[order[: max(2, np.searchsorted(sizes[order].cumsum(), rng.uniform(2000, 6000)))]] = True
    points = _keep(wireframe, drawn[groups])[:, :3]
    waves = np.sin(
        points @ rng.normal(0, 0.03, (3, 3)).astype(np.float32) + rng.uniform(0, 7, 3).astype(np.float32)
    )
    points = _keep(points + waves * np.float32(rng.uniform(0, 4)), waves.sum(axis=1) < rng.uniform(0.8, 4))
    return project(points, orbit(rng.uniform(0, 360), rng.uniform(0, 30)))
