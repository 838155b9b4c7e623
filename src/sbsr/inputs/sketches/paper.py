"""Finding the sheet of paper in a photo."""

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.sketches.planes import Mask, Planes, dilate, enlarge, erode, regions

CELL = 4  # the search looks at one pixel in each cell of this side
TINT = 0.16  # paper in light and in shade differs by less than this in `tint`


def find_sheet(ground: Planes, strokes: NDArray[np.uint8]) -> tuple[Mask, NDArray[np.float32]]:
    """The sheet, less a narrow margin, and its colour.

    `ground` is the photo without its thin dark lines, and `strokes` is how dark those were.
    """
    coarse = ground[:, CELL // 2 :: CELL, CELL // 2 :: CELL].astype(np.float32) + 1
    light = coarse.max(axis=0)
    high, low = dilate(coarse, 1), erode(coarse, 1)
    bend = np.abs(high + low - 2 * coarse).max(axis=0)  # large at an edge, small on a soft shadow's slope
    smooth = (bend < 0.05 * light + 2) & ((high - low).max(axis=0) < 0.2 * light + 2)
    if not smooth.any():
        return np.ones(strokes.shape, bool), coarse.mean(axis=(1, 2))

    labels = regions(smooth)

    def total(values: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.bincount(labels.ravel(), values.ravel()).astype(np.float64)

    # Paper is large, pale and central, and has ink on it.
    y, x = (np.hanning(side) + 0.05 for side in light.shape)
    area = total(np.ones_like(light)).clip(1)
    colours = np.stack([total(plane) for plane in coarse]) / area
    main = 1 + np.argmax((total(y[:, None] * x) * colours.min(axis=0) ** 2 * colours.max(axis=0))[1:])
    colour = colours[:, main].astype(np.float32)

    # A hard shadow splits off regions of the same tint. So does a grey table, but that is
    # either bare or grained all over.
    grain = strokes[CELL // 2 :: CELL, CELL // 2 :: CELL] / light
    rough = total((grain > 2 * np.median(grain[labels == main]) + 0.02).astype(np.float32)) / area
    alike = (tint(colours, colour) < TINT) & (colours.max(axis=0) > 0.35 * colour.max())
    drawn_on = total(((grain > 0.15) & erode(smooth, 1)).astype(np.float32)) >= 2
    paper = alike & drawn_on & (area > 0.01 * light.size) & (rough < rough[main] + 0.1)
    paper[0], paper[main] = False, True

    sheet = dilate(paper[labels], 1)
    sheet = erode(_between(sheet, 0) | _between(sheet, 1), 2)
    return enlarge(sheet, CELL, strokes.shape), colour


def tint(colours: NDArray[np.floating], paper: NDArray[np.float32]) -> NDArray[np.float32]:
    """How unevenly colours (along the first axis) reflect the paper's: 0 for any shade of it, at most 1."""
    shares = (colours.T / paper).T
    most = shares.max(axis=0)
    return np.asarray((most - shares.min(axis=0)) / (most + 0.1), np.float32)


def _between(mask: Mask, axis: int) -> Mask:
    """Everything from the first true pixel to the last, along the axis."""
    before = np.logical_or.accumulate(mask, axis)
    return before & np.flip(np.logical_or.accumulate(np.flip(mask, axis), axis), axis)
