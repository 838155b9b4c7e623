"""Finding straight lines that cross the whole sheet: ruling, margins, folds and the table's edge."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sbsr.inputs.sketches.planes import Mask, dilate

PROBES = 32  # columns at which a line is looked for
MAX_SLOPE = 0.5
PRESENCE = 0.85  # a line shows at this share of the probes that are on the sheet


def ruling_level(strokes: NDArray[np.uint8], sheet: Mask, faintest: float) -> NDArray[np.uint8]:
    """How dark such lines make each pixel, at most. Ink is whatever is darker still."""
    level = _level_across(strokes, sheet, faintest)
    upright = _level_across(strokes.T, sheet.T, faintest).T
    return level + np.minimum(upright, ~level)


def _level_across(strokes: NDArray[np.uint8], sheet: Mask, faintest: float) -> NDArray[np.uint8]:
    """The same for lines that run more or less from left to right: a Hough transform on a few columns."""
    height, width = strokes.shape
    level = np.zeros((height, width), np.uint8)
    columns = np.flatnonzero(sheet.any(axis=0))
    if len(columns) < PROBES:
        return level
    xs = np.linspace(columns[0], columns[-1], PROBES).astype(np.intp)
    probes = strokes[:, xs].T.astype(np.int16, order="C")
    beside = np.pad(probes, ((0, 0), (3, 3)))
    crests = (probes - np.minimum(beside[:, :-6], beside[:, 6:]) > faintest / 2) & (probes > faintest)
    crests &= probes == dilate(probes, 1, axes=(1,))
    on_sheet = sheet[:, xs].T

    # votes[s, y] counts the probes at which the line of slope s through (width / 2, y) meets the mask.
    slopes = np.arange(-MAX_SLOPE, MAX_SLOPE, 3 / len(columns))
    shifts = np.rint(slopes[:, None] * (xs - width / 2)).astype(np.intp) + width

    def votes(mask: Mask) -> NDArray[np.uint8]:
        windows = sliding_window_view(np.pad(mask.view(np.uint8), ((0, 0), (width, width))), height, axis=1)
        return np.asarray(windows[np.arange(PROBES), shifts].sum(axis=1, dtype=np.uint8))

    seen, possible = votes(dilate(crests, 1, axes=(1,)) & on_sheet), votes(on_sheet)
    slope, middle = np.nonzero((seen >= np.float32(PRESENCE) * possible) & (possible >= PROBES // 2))
    if len(slope) == 0:
        return level

    rows = (middle[:, None] + shifts[slope] - width).clip(0, height - 1)
    samples = np.sort((dilate(probes, 1, axes=(1,)) * on_sheet)[np.arange(PROBES), rows], axis=1)
    typical = samples[np.arange(len(slope)), PROBES - possible[slope, middle] // 2]
    x = np.arange(width)
    y = np.rint(middle[:, None] + slopes[slope, None] * (x - width / 2)).astype(np.intp).clip(0, height - 1)
    ceiling = (typical * 1.35 + 4).clip(0, 255).astype(np.uint8)
    np.maximum.at(level.ravel(), (y * width + x).ravel(), ceiling.repeat(width))
    return dilate(level, 2, axes=(0,))
