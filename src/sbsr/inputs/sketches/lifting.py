"""Lifting a drawing off a photo or a scan of paper."""

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.sketches.fills import outline_fills
from sbsr.inputs.sketches.marks import keep_drawing
from sbsr.inputs.sketches.paper import find_sheet, tint
from sbsr.inputs.sketches.planes import Mask, Planes, dilate, enlarge, erode, regions, shrink
from sbsr.inputs.sketches.ruling import ruling_level

SIDE = 700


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
        return np.zeros(sheet.shape, np.uint8)
    light = ground.max(axis=0)
    high, low = dilate(light, 3), erode(light, 3)
    strokes *= strokes > (dilate(high, 3) - erode(low, 3)) // 4  # sharpening and JPEG ring beside an edge
    gain = np.float32(255) / np.maximum(light, np.float32(colour.max() / 2))
    strokes = (strokes * gain).clip(0, 255).astype(np.uint8) * sheet  # now a share of the light there

    filled = _fills(planes, colour, radius) & sheet
    bare = sheet & ~filled
    grain, faintest = _grain(strokes[::3, ::3][bare[::3, ::3]])
    unruled = bare & (strokes > ruling_level(strokes, bare, (grain + faintest) / 2))
    ink = _even_lines(strokes * unruled, grain, faintest)
    if filled.any():
        outlines = outline_fills(planes, filled, pen=1, contrast=0.3 * float(colour.max()))
        ink[outlines], strokes[outlines] = 255, 128
    keep_drawing(ink, strokes, sheet, steps=(high - low > light // 25 + 1) & ~dilate(filled, radius))
    return ink


def _grain(strokes: NDArray[np.uint8]) -> tuple[float, float]:
    """The level of bare paper, and a level that its grain and the camera's noise seldom reach."""
    low, middle = np.percentile(strokes, [15, 50]).tolist() if strokes.any() else (0, 0)
    return middle, middle + max(5 * (middle - low), 8)


def _is_chalk(planes: Planes, radius: int) -> bool:
    """Whether the middle of the picture has light lines on a dark ground."""
    _, height, width = planes.shape
    middle = planes[:, height // 6 : -height // 6, width // 6 : -width // 6].max(axis=0)
    board, upper = np.percentile(middle[::6, ::6], [50, 80])
    if board > 128 or upper > board + 40:
        return False
    from scipy.ndimage import uniform_filter

    detail = (middle - uniform_filter(middle, 2 * radius + 1, np.float32))[::2, ::2]
    return bool((detail * detail * detail).mean() > 0)


def _fills(planes: Planes, colour: NDArray[np.float32], radius: int) -> Mask:
    """Areas wider than a stroke that are coloured in, or darker than a shadow would be."""
    half = planes[:, ::2, ::2].astype(np.float32)
    marked = (tint(half, colour) > 0.25) | (half.max(axis=0) < 0.3 * colour.max())
    filled = dilate(erode(marked, radius // 3), radius // 3)
    filled = dilate(filled, radius // 3) & erode(dilate(marked, 1), 1)
    return enlarge(filled, 2, planes.shape[1:])


def _even_lines(strokes: NDArray[np.uint8], grain: float, faintest: float) -> NDArray[np.uint8]:
    """Make every line equally dark, and drop the marks that are both faint and short."""
    ink = np.zeros(strokes.shape, np.uint8)
    where = np.flatnonzero(strokes > faintest)
    if len(where) == 0:
        return ink
    own, crest, nearby = (dilate(strokes, radius).ravel()[where] - float(grain) for radius in (0, 2, 6))
    levels = np.sort(own)
    energy = (levels**2).cumsum()
    typical = levels[energy.searchsorted(energy[-1] / 2)]  # weighted, so that much faint noise counts little

    # A line runs from white at 30% of its crest to black at 80%. A faint one beside a dark one is its halo.
    real = crest > np.maximum(min(typical / 4, 20), nearby / 5)
    shade = ((own / crest - 0.3) / 0.5).clip(0, 1) * real
    ink.ravel()[where] = shade * 255

    mark = regions(dilate(ink > 0, 1), diagonal=True).ravel()[where]
    dark = np.bincount(mark, own > max(typical / 2, 1.5 * (faintest - grain))) >= 4
    long = np.bincount(mark, shade > 0.5) > max(strokes.shape) / 6
    ink.ravel()[where] *= (dark | long)[mark]
    return ink
