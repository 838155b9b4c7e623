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
THIN, HAIRLINE = 0.1, 0.02
"""A patch is a line if its second variance is under this share of its first: on the grid, and up close."""
MANY_LINES, SOME_LINES = 0.45, 0.05
"""The shares of lines, at those two scales, that no scan reaches, even of a plant."""
MAX_POINTS = 30_000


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
    if _share_of_lines(even[neighbours[:, :NEAR]], THIN) > MANY_LINES:
        return True
    # Up close, a stroke is a line, while a twig or a leaf is a surface.
    some = np.unique(points[:: 1 + len(points) // MAX_POINTS], axis=0)
    close = nearest(some, even[probes], min(NEAR, len(some)))[1]
    return _share_of_lines(some[close], HAIRLINE) > SOME_LINES


def _share_of_lines(patches: Floats, thinness: float) -> float:
    _, variances, _ = principal_axes(patches)
    return float(np.mean(variances[:, 1] < thinness * variances[:, 2]))
