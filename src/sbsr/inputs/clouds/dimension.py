"""Whether points lie along curves, as a 3D sketch's do, or cover a surface, as a scan's do."""

import numpy as np

from sbsr.inputs.clouds.neighbours import Floats, nearest, principal_axes

CELLS = 100
"""One point is kept in each cell of a grid this fine, which evens out a hand's speed and its tremor."""
PROBES = 400
NEAR, FAR = 8, 32
"""Numbers of neighbours: enough to show a direction, and enough to reach past a point's own stroke."""
IN_ORDER = 0.35
"""Along strokes, over this share of near points are near in the file too. In a raster, a quarter are."""
LINE_GAP = 0.03
"""A scanner's lines are closer than this share of the object's size."""
COVERED = 0.92
"""Nearly every point of a scan has another line that close. About half of a sketch's do, at crossings."""
THIN = 0.1
"""A patch is a line if its second variance is under this share of its first."""
MANY_LINES = 0.15
"""Under a tenth of a scan's patches are lines, even if it is of a sword. Over half of a sketch's are."""


def lies_along_strokes(points: Floats) -> bool:
    """From finite points in their file's order."""
    size = np.ptp(np.quantile(points, [0.02, 0.98], axis=0), axis=0).max()
    if not size:
        return True
    even = points[np.sort(np.unique(points // (size / CELLS), axis=0, return_index=True)[1])]
    if len(even) <= FAR:
        return True
    probes = np.random.default_rng(0).choice(len(even), PROBES)
    distances, neighbours = nearest(even, even[probes], FAR)
    same_line = np.abs(neighbours - probes[:, None]) <= NEAR
    if same_line[:, 1:NEAR].mean() > IN_ORDER:
        beside = ~same_line & (distances < LINE_GAP * size)
        return bool(np.mean(beside.sum(axis=1) > 1) < COVERED)
    _, variances, _ = principal_axes(even[neighbours[:, :NEAR]])
    return bool(np.mean(variances[:, 1] < THIN * variances[:, 2]) > MANY_LINES)
