"""Random changes to a drawing that leave it a drawing of the same thing."""

import cv2
import numba
import numpy as np
from numpy.typing import NDArray

from sbsr.features.canvas import CANVAS, draw, ink_of
from sbsr.render.lines import CREASE, SILHOUETTE, Ink
from training.hand import reproportioned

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


def _across(ink: Ink, angle: float) -> NDArray[np.float32]:
    return ink[:, 0] * np.float32(np.cos(angle)) + ink[:, 1] * np.float32(np.sin(angle))


def unfinished(ink: Ink, rng: Generator) -> Ink:
    """From 35 to 85% of the ink: one side of it, a few regions, or scattered stretches."""
    if len(ink) < 100:
        return ink
    if rng.random() < 0.55:
        order = _across(ink, rng.uniform(0, 2 * np.pi))
    else:
        order = _field(ink, _noise(rng.choice([2, 3, 4, 7, 12]), rng))[:, 0]
    sample = np.sort(order[::8])
    return _keep(ink, order < sample[int(rng.uniform(0.35, 0.85) * len(sample))])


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
    """A sketch as a model of it would be rendered: strokes become parts with two edges, and gain depth."""
    bitmap = cv2.copyMakeBorder(_bitmap(ink), *[24] * 4, cv2.BORDER_CONSTANT)
    body = cv2.dilate(bitmap, _pen(rng.integers(3, 9)))
    outlines, _ = cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(body, outlines, -1, 1, cv2.FILLED)
    lines = np.zeros_like(body)
    if rng.random() < 0.35:  # Extruded, and seen from above and aside.
        back = rng.uniform((-22, -16), (22, 0))
        swept = body.copy()
        for step in np.linspace(0, back, 10)[1:].round().astype(int).tolist():
            cv2.drawContours(swept, outlines, -1, 1, cv2.FILLED, offset=step)
        cv2.drawContours(
            lines, cv2.findContours(swept, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 255
        )
    lines |= bitmap * cv2.erode(body, _pen(13)) * np.uint8(rng.choice([0, 150, 150]))
    return _filling(ink_of(255 - cv2.drawContours(lines, outlines, -1, 255)))


def _filling(ink: Ink) -> Ink:
    """Moved and scaled, in place, to span the canvas."""
    for column in ink.T[:2]:
        column -= column.min()
    ink[:, :2] *= min(1, (CANVAS - 2) / (ink[:, :2].max() + 1e-6))
    return ink


def misproportioned(ink: Ink, strength: float, rng: Generator) -> Ink:
    moved = ink.copy()
    moved[:, :2] = reproportioned(ink[:, :2], strength, rng) + CANVAS / 2
    return moved


def spliced(ink: Ink, other: Ink, rng: Generator) -> Ink:
    """One side of a drawing and the other side of another, which is first fitted to its box."""
    other = other.copy()
    for own, column in zip(ink.T[:2], other.T[:2], strict=True):
        stretch = np.clip(np.ptp(own) / (np.ptp(column) + 1e-6), 0.7, 1.4)
        column[:] = (column - (column.min() + column.max()) / 2) * stretch + (own.min() + own.max()) / 2
    angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.3)
    order = _across(ink, angle)
    cut = order.mean() + rng.uniform(0, 0.6) * order.std()
    return np.concatenate([_keep(ink, order < cut), other.compress(_across(other, angle) >= cut, axis=0)])


def without_small_marks(ink: Ink, rng: Generator) -> Ink:
    x, y = ink[:, :2].T.astype(np.intp).clip(0, CANVAS - 1)
    bitmap = np.zeros((CANVAS, CANVAS), np.uint8)
    bitmap[y, x] = 1
    mark = cv2.connectedComponents(cv2.dilate(bitmap, np.ones((2, 2), np.uint8)))[1][y, x]
    sizes = np.bincount(mark)
    kept = (sizes > rng.uniform(15, 150) * np.exp(rng.normal(0, 0.6, len(sizes)))) | (sizes == sizes.max())
    return _keep(ink, kept[mark])


@numba.njit(cache=True, fastmath=True)
def _shift_cells(ink: Ink, seeds: NDArray[np.float32], shifts: NDArray[np.float64]) -> None:
    """Moves each point by the shift of the seed nearest to it."""
    for point in ink:
        nearest, least = 0, np.float32(1e9)
        for i in range(len(seeds)):
            distance = (point[0] - seeds[i, 0]) ** 2 + (point[1] - seeds[i, 1]) ** 2
            if distance < least:
                nearest, least = i, distance
        point[0] += shifts[nearest, 0]
        point[1] += shifts[nearest, 1]


def disjointed(ink: Ink, rng: Generator) -> Ink:
    """Strokes that do not quite meet."""
    ink, count = ink.copy(), rng.integers(5, 16)
    seeds = ink[rng.integers(len(ink), size=count), :2]
    _shift_cells(ink, seeds, rng.normal(0, rng.uniform(0.7, 2.5), (count, 2)))
    return ink


def single_lines(ink: Ink, rng: Generator) -> Ink:
    """Lines that run close together become one, as legs and poles do. `draw` thins what is merged."""
    merged = draw(ink_of(255 - 255 * cv2.dilate(_bitmap(ink), _pen(rng.integers(3, 11)))))
    thinned = ink_of(255 - 204 * (merged > 0.45).view(np.uint8))
    return thinned if len(thinned) > 60 else ink


def along(strokes: list[NDArray[np.floating]]) -> Ink:
    """Ink along lines through (n, 2) points."""
    points = np.concatenate(strokes)
    lengths = np.hypot(*np.diff(points, axis=0).T)
    joins = np.cumsum([len(stroke) for stroke in strokes[:-1]], dtype=np.intp) - 1
    steps = np.ceil(lengths).astype(np.intp)
    steps[joins] = 1
    segment = np.repeat(np.arange(len(steps)), steps)
    shares = (np.arange(len(segment)) - (steps.cumsum() - steps)[segment]) / steps[segment]
    ink = np.ones((len(segment) + 1, 4), np.float32)
    ink[:-1, :2] = points[segment] + shares[:, None] * (points[segment + 1] - points[segment])
    ink[-1, :2] = points[-1]
    return ink


def embellished(ink: Ink, doodle: list[NDArray[np.uint8]] | None, rng: Generator) -> Ink:
    """With a small doodle or a scribble inside, as for lettering, a pattern or shading."""
    place = ink[rng.integers(len(ink), size=3), :2].mean(axis=0)
    size = rng.uniform(0.25, 0.9) * min(np.ptp(ink[:, 0]), np.ptp(ink[:, 1]), 100) + 2
    if doodle:
        strokes = [stroke / 256 - 0.5 for stroke in doodle]
    else:
        bends = rng.integers(4, 14)
        zigzag = np.linspace(-0.5, 0.5, bends) + 1j * rng.uniform(0.1, 0.5) * (-1) ** np.arange(bends)
        turned = zigzag * np.exp(1j * rng.uniform(0, np.pi))
        strokes = [np.column_stack([turned.real, turned.imag]) + rng.normal(0, 0.03, (bends, 2))]
    return np.concatenate([ink, along([stroke * size + place for stroke in strokes])])
