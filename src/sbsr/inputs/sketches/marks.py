"""Telling the drawing from the other marks in a photo: dirt, edges, punched holes and page numbers."""

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.sketches.planes import Mask, bounds, dilate, erode, regions

CELL = 4  # marks are grouped on a grid of this many pixels


def keep_drawing(ink: NDArray[np.uint8], strokes: NDArray[np.uint8], sheet: Mask, steps: Mask) -> None:
    """Erase from `ink` the groups of marks that are not part of the drawing.

    `strokes` is how dark the marks were in the photo. `steps` is where the ground itself changes, as it
    does along the sheet's edge but not under a pen.
    """
    y, x = np.divmod(np.flatnonzero(ink), ink.shape[1])
    if len(y) == 0:
        return
    cells, sheet = (y // CELL, x // CELL), sheet[::CELL, ::CELL]
    inked = np.zeros_like(sheet)
    inked[cells] = True
    group = regions(dilate(inked, max(sheet.shape) // 100 + 1))[cells] - 1
    size = np.bincount(group)

    def mean(values: NDArray[np.generic]) -> NDArray[np.float64]:
        return np.bincount(group, values.astype(np.float64)) / size

    # Each pixel's place, down and across, from the middle of the sheet (0) to its edge (1).
    place = [
        abs(2 * (z - s.start) / (s.stop - s.start) - 1) for z, s in zip(cells, bounds(sheet), strict=True)
    ]
    outer, cornered = mean(np.max(place, axis=0)), mean(np.min(place, axis=0)) > 0.55
    on_rim = mean(~erode(np.pad(sheet, 1), max(sheet.shape) // 40 + 1)[1:-1, 1:-1][cells])

    # Determinant over squared trace of the covariance is about (width / length) squared.
    dy, dx = y - mean(y)[group], x - mean(x)[group]
    yy, xx, xy = mean(dy * dy), mean(dx * dx), mean(dy * dx)
    straight = xx * yy - xy * xy < ((xx + yy) / 12) ** 2

    foreign = (mean(steps[y, x]) > 0.5) | (on_rim > 0.5) | cornered & (size < size.max() / 2)
    foreign |= straight & (outer > 0.6)
    main = np.argmax(size * (1 - outer) ** 2 * (1 - on_rim) ** 4 * np.where(foreign, 0.01, 1))
    darkness = mean(strokes[y, x])
    keep = ~foreign & ((outer < 0.65) | (on_rim == 0) & (darkness > 0.7 * darkness[main]))
    keep[main] = True

    # The smaller a group, the nearer it must be to the box of the large ones. All within that box stays.
    share = (size / size[keep].sum())[group]
    large = keep[group] & (share > 0.03) | (group == main)
    top, bottom, left, right = y[large].min(), y[large].max(), x[large].min(), x[large].max()
    gap = np.max([top - y, y - bottom, left - x, x - right], axis=0) / max(bottom - top, right - left, 1)
    keep = keep & (mean(gap < 0.03 + 5 * share) > 0.3) | (mean(gap <= 0) > 0.9)
    ink[y, x] *= keep[group]
