"""Telling the drawing from the other marks in a photo: dirt, edges, punched holes and page numbers."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sbsr.inputs.sketches.planes import Mask, bounds, dilate, erode

CELL = 4


def keep_drawing(ink: NDArray[np.uint8], sheet: Mask, steps: Mask) -> None:
    """Erase the groups of marks that are not part of the drawing.

    `steps` is where the ground itself changes, as it does along the sheet's edge but not under a pen.
    """
    y, x = np.divmod(np.flatnonzero(ink), ink.shape[1])
    if len(y) == 0:
        return
    cells, sheet = (y // CELL, x // CELL), sheet[::CELL, ::CELL]
    side = max(sheet.shape)
    inked = np.zeros_like(sheet)
    inked[cells] = True
    groups, _ = ndimage.label(dilate(inked, side // 100 + 1))
    group = groups[cells] - 1
    size = np.bincount(group)

    def mean(values: NDArray[np.generic]) -> NDArray[np.float64]:
        return np.bincount(group, values.astype(np.float64)) / size

    # From the middle of the sheet (0) to its edge (1), down and across.
    v, u = (
        np.abs(2 * (z - s.start) / (s.stop - s.start) - 1) for z, s in zip(cells, bounds(sheet), strict=True)
    )
    inner = erode(np.pad(sheet, 1), side // 40)[1:-1, 1:-1]
    rim, outer = mean(~inner[cells]), mean(np.maximum(u, v))

    # The variances along and across a group show a line drawn with a ruler.
    dy, dx = y - mean(y)[group], x - mean(x)[group]
    yy, xx, xy = mean(dy * dy), mean(dx * dx), mean(dy * dx)
    straight = xx * yy - xy * xy < (xx + yy) ** 2 / 40**2

    foreign = (mean(steps[y, x]) > 0.5) | (rim > 0.5) | straight & (outer > 0.6)
    foreign |= (mean(np.minimum(u, v)) > 0.55) & (size < size.max() / 2)
    main = np.argmax(size * (1 - outer) ** 2 * (1 - rim) ** 4 * np.where(foreign, 0.01, 1))
    keep = ~foreign & ((rim == 0) | (outer < 0.7))
    keep[main] = True

    # Specks, and anything near the drawing that was in doubt, go by whether they are within its box.
    large = (keep & (size > 0.03 * size[keep].sum()))[group] | (group == main)
    top, bottom, left, right = y[large].min(), y[large].max(), x[large].min(), x[large].max()
    gap = np.maximum.reduce([top - y, y - bottom, left - x, x - right]) / max(bottom - top, right - left, 1)
    keep = (keep & (mean(gap < 0.03 + 5 * (size / size[keep].sum())[group]) > 0.3)) | (mean(gap <= 0) > 0.9)
    ink[y, x] *= keep[group]
