"""Lifting a drawing off a photo or a scan of paper."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sbsr.inputs.sketches.fills import outline_fills
from sbsr.inputs.sketches.paper import find_sheet, tint
from sbsr.inputs.sketches.planes import Mask, Planes, bounds, dilate, erode, shrink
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
    light = np.maximum(ground.max(axis=0), np.float32(colour.max() / 2))
    strokes = (strokes * np.float32(255) / light).clip(0, 255).astype(np.uint8) * sheet

    filled = _fills(planes, colour, radius) & sheet
    low, middle = np.percentile(strokes[::3, ::3][(sheet & ~filled)[::3, ::3]], [15, 50])
    faintest = middle + max(5 * (middle - low), 8)  # grain seldom gets this dark
    strokes *= (strokes > ruling_level(strokes, sheet, (middle + faintest) / 2)) & ~filled

    ink = _even_lines(strokes, middle, faintest)
    if filled.any():
        ink[outline_fills(planes, filled, 1, 0.3 * colour.max())] = 255
    return ink * _drawing(ink > 0, sheet)


def _is_chalk(planes: Planes, radius: int) -> bool:
    """Whether the middle of the picture has light lines on a dark ground."""
    _, height, width = planes.shape
    middle = planes[:, height // 6 : -height // 6, width // 6 : -width // 6].max(axis=0)
    if np.median(middle[::4, ::4]) > 128:
        return False
    detail = (middle - ndimage.uniform_filter(middle, 2 * radius + 1, np.float32))[::2, ::2]
    return bool((detail * detail * detail).mean() > 0)


def _fills(planes: Planes, colour: NDArray[np.float32], radius: int) -> Mask:
    """Areas wider than a stroke that are coloured in, or darker than a shadow would be."""
    half = planes[:, ::2, ::2].astype(np.float32)
    marked = (tint(half, colour) > 0.25) | (half.max(axis=0) < 0.3 * colour.max())
    filled = dilate(erode(marked, radius // 2), radius // 2)
    filled = dilate(filled, radius // 2) & erode(dilate(marked, 1), 1)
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
    shade = (own / peak - 0.3) * 2 * (peak > min(typical / 4, 20))
    ink.ravel()[where] = shade.clip(0, 1) * 255

    marks, count = ndimage.label(dilate(ink > 0, 1), EIGHT_WAY)
    mark = marks.ravel()[where]
    strong = np.bincount(mark, own > max(typical / 2, 1.5 * (faintest - paper)), count + 1)
    size = np.bincount(mark, shade > 0.5, count + 1)
    keep = (strong >= 4) | (size > max(strokes.shape) / 6)
    ink.ravel()[where[~keep[mark]]] = 0
    return ink


def _drawing(inked: Mask, sheet: Mask) -> Mask:
    """Leave out groups of marks that are specks, or that sit on the sheet's rim or in its corners."""
    cell = 4
    y, x = np.nonzero(inked)
    if len(y) == 0:
        return inked
    coarse = np.zeros([side // cell + 1 for side in inked.shape], bool)
    coarse[y // cell, x // cell] = True
    groups, count = ndimage.label(dilate(coarse, max(coarse.shape) // 80 + 1), EIGHT_WAY)
    group = groups[y // cell, x // cell]
    size = np.bincount(group, minlength=count + 1)

    rows, columns = bounds(sheet)
    v, u = (np.abs(2 * (z - s.start) / (s.stop - s.start) - 1) for z, s in ((y, rows), (x, columns)))
    inner = erode(np.pad(sheet[::cell, ::cell], 1), max(coarse.shape) // 25)[1:, 1:]
    central = np.bincount(group, inner[y // cell, x // cell] & (np.minimum(u, v) < 0.6), count + 1)
    keep = central > size / 4
    if not keep.any():
        return inked

    # Small groups count only within the box of the large ones.
    large = (keep & (size > 0.02 * size[keep].sum()))[group]
    if large.any():
        inside = (y >= y[large].min()) & (y <= y[large].max()) & (x >= x[large].min()) & (x <= x[large].max())
        keep &= np.bincount(group, inside, count + 1) > 0
    drawing = np.zeros_like(inked)
    drawing[y, x] = keep[group]
    return drawing
