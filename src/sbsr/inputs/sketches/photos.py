"""Lifting a drawing off a photo or a scan of paper."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sbsr.inputs.sketches.fills import outline_fills
from sbsr.inputs.sketches.marks import keep_drawing
from sbsr.inputs.sketches.paper import find_sheet, tint
from sbsr.inputs.sketches.planes import Mask, Planes, dilate, erode, shrink
from sbsr.inputs.sketches.ruling import ruling_level

SIDE = 700
EIGHT_WAY = np.ones((3, 3), bool)


def lift_ink(planes: Planes) -> NDArray[np.uint8]:
    """The drawing alone, from 0 (paper) to 255 (ink), at no more than SIDE pixels a side."""
    planes = shrink(planes, SIDE)
    radius = max(planes.shape) // 70 + 2  # of the widest stroke
    if _is_chalk(planes, radius):
        planes = ~planes

    # A closing removes thin dark lines, and keeps shadows, however sharp, and the paper's colour.
    ground = erode(dilate(planes, radius), radius)
    strokes = (ground - planes).max(axis=0)
    sheet, colour = find_sheet(ground, strokes)
    if not sheet.any():
        return np.zeros_like(strokes)
    brightest = ground.max(axis=0)
    light = np.maximum(brightest, np.float32(colour.max() / 2))
    strokes = (strokes * np.float32(255) / light).clip(0, 255).astype(np.uint8) * sheet

    filled = _fills(planes, colour, radius) & sheet
    low, middle = np.percentile(strokes[::3, ::3][(sheet & ~filled)[::3, ::3]], [15, 50])
    faintest = middle + max(5 * (middle - low), 8)  # grain seldom gets this dark
    strokes *= (strokes > ruling_level(strokes, sheet, (middle + faintest) / 2)) & ~filled

    ink = _even_lines(strokes, middle, faintest)
    if filled.any():
        ink[outline_fills(planes, filled, 1, 0.3 * colour.max())] = 255
    steps = dilate(brightest, 3) - erode(brightest, 3) > brightest // 25 + 1
    keep_drawing(ink, sheet, steps & ~dilate(filled, radius))
    return ink


def _is_chalk(planes: Planes, radius: int) -> bool:
    """Whether the middle of the picture has light lines on a dark ground."""
    _, height, width = planes.shape
    middle = planes[:, height // 6 : -height // 6, width // 6 : -width // 6].max(axis=0)
    board, upper = np.percentile(middle[::6, ::6], [50, 80])
    if board > 128 or upper > board + 40:
        return False
    detail = (middle - ndimage.uniform_filter(middle, 2 * radius + 1, np.float32))[::2, ::2]
    return bool((detail * detail * detail).mean() > 0)


def _fills(planes: Planes, colour: NDArray[np.float32], radius: int) -> Mask:
    """Areas wider than a stroke that are coloured in, or darker than a shadow would be."""
    half = planes[:, ::2, ::2].astype(np.float32)
    marked = (tint(half, colour) > 0.25) | (half.max(axis=0) < 0.3 * colour.max())
    filled = dilate(erode(marked, radius // 3), radius // 3)
    filled = dilate(filled, radius // 3) & erode(dilate(marked, 1), 1)
    return filled.repeat(2, 0).repeat(2, 1)[: planes.shape[1], : planes.shape[2]]


def _even_lines(strokes: NDArray[np.uint8], paper: float, faintest: float) -> NDArray[np.uint8]:
    """Make every line equally dark, and drop the marks that are both faint and short."""
    peaks = dilate(strokes, 2)
    where = np.flatnonzero(strokes > faintest)
    ink = np.zeros(strokes.shape, np.uint8)
    if len(where) == 0:
        return ink
    own, peak = strokes.ravel()[where] - paper, peaks.ravel()[where] - paper
    order = np.sort(own)
    typical = order[np.searchsorted((order**2).cumsum(), (order**2).sum() / 2)]
    shade = (
        (own / peak - 0.3)
        * 2
        * (peak > np.maximum(min(typical / 4, 20), dilate(peaks, 4).ravel()[where] / 5))
    )
    ink.ravel()[where] = shade.clip(0, 1) * 255

    marks, count = ndimage.label(dilate(ink > 0, 1), EIGHT_WAY)
    mark = marks.ravel()[where]
    strong = np.bincount(mark, own > max(typical / 2, 1.5 * (faintest - paper)), count + 1)
    size = np.bincount(mark, shade > 0.5, count + 1)
    keep = (strong >= 4) | (size > max(strokes.shape) / 6)
    ink.ravel()[where[~keep[mark]]] = 0
    return ink
