"""Outlines for areas of solid colour, since the methods compare lines."""

import numpy as np

from sbsr.inputs.sketches.planes import Mask, Planes, dilate, erode


def outline_fills(planes: Planes, filled: Mask, pen: int, contrast: float) -> Mask:
    """The rim of the filled area, the dark lines on it and the borders between its colours.

    `pen` is half a line's width in pixels; `contrast` is the least step that counts, in levels.
    """
    padded = np.pad(filled, 1)
    rim = filled & ~erode(padded, 2 * pen)[1:-1, 1:-1]
    ground = erode(dilate(planes, 3 * pen), 3 * pen)
    lines = ground.max(axis=0) - planes.max(axis=0) > contrast
    borders = (dilate(ground, pen) - erode(ground, pen)).max(axis=0) > 1.5 * contrast
    outlines: Mask = rim | (lines | borders & ~dilate(lines | rim, 2 * pen)) & filled
    return outlines
