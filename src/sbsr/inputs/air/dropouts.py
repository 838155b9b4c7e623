"""Leaving out the samples at which a tracker lost the hand, and wrote the origin or some wild place.

One such point can be farther from the drawing than the drawing is large, and so sets the scale of every view.
"""

import numpy as np
from numpy.typing import NDArray

from sbsr.inputs.air.polylines import Points

MIN_POINTS = 16
"""Fewer do not show what a usual step is."""
JUMP, SWEEP = 5, 25
"""A step is a jump at this many usual ones: the second number if it carries on from the step beside it."""
SHORT = 0.1
"""Between jumps, a stretch that spans less than this share of the sketch was not drawn there."""
FAR = 0.4
"""Such a stretch is a dropout this many sketch sizes outside the rest, which few lone corners are."""
WILD = 5
"""Even a corner is one at this many sizes of the sketch's core."""
SPIKE = 0.15
"""A stretch is also one if its stroke comes back to within this share of the way out: a 9 degree tip."""
CELLS = 16
"""A cloud is searched for strays on a grid this fine."""
MAX_CELLS = 2000
"""Strokes do not fill more, and comparing cells takes quadratic time."""

Mask = NDArray[np.bool_]


def stroke_dropouts(points: Points, lengths: list[int]) -> Mask:
    """Which points of some strokes, given end to end, are dropouts."""
    strokes = np.repeat(np.arange(len(lengths)), lengths)
    fresh = np.append(True, np.diff(points, axis=0).any(axis=1) | (np.diff(strokes) != 0))
    if np.count_nonzero(fresh) < MIN_POINTS:
        return np.zeros(len(points), bool)
    dropped: Mask = _distinct_dropouts(points[fresh], strokes[fresh])[fresh.cumsum() - 1]
    return dropped


def cloud_dropouts(points: Points) -> Mask:
    """Which points in no order are dropouts: those that lie alone, far out or at the very origin."""
    dropped, at_origin = np.zeros(len(points), bool), np.count_nonzero(points, axis=1) == 0
    others = points[~at_origin]
    if len(others) < MIN_POINTS:
        return dropped
    sample = others[:: 1 + len(others) // 5000]
    centre = np.median(sample, axis=0)  # The core is a ball, so that turning the cloud changes little.
    if not (size := 2 * np.quantile(np.linalg.norm(sample - centre, axis=1), 0.85)):
        return dropped
    doubtful = np.flatnonzero(at_origin | (np.linalg.norm(points - centre, axis=1) > (0.5 + FAR) * size))
    if not len(doubtful):
        return dropped
    some = np.concatenate([points[doubtful], others[:: 1 + len(others) // 50_000]])
    _, first, cells = np.unique(some // (size / CELLS), axis=0, return_index=True, return_inverse=True)
    if len(first) <= MAX_CELLS:
        asked, cells = np.unique(cells.ravel()[: len(doubtful)], return_inverse=True)
        gaps = np.linalg.norm(some[first[asked], None] - some[first], axis=2) / size
        # A stroke goes on from each of its points. A run of dropouts stays in one spot.
        onward = gaps.min(axis=1, where=gaps > 1 / CELLS, initial=np.inf)[cells]
        dropped[doubtful] = onward > np.where(at_origin[doubtful], FAR / 3, FAR)
    return dropped


def _distinct_dropouts(points: Points, strokes: NDArray[np.intp]) -> Mask:
    """The same, where no point repeats the one before it."""
    within = np.diff(strokes) == 0
    jumps = _jumps(points, within)
    box = np.quantile(points[:: 1 + len(points) // 500], [0.15, 0.85], axis=0)
    size = np.ptp(box, axis=0).max()
    drawn = _drawn(points, np.flatnonzero(np.append(True, ~within | jumps)), box)
    if drawn.all() or not drawn.any():
        return np.zeros(len(points), bool)

    # A stroke of mostly long steps was made of straight lines, and those do reach out to lone corners.
    short, long = (
        np.bincount(strokes[1:], kind, strokes[-1] + 1)[strokes] for kind in (within & ~jumps, jumps)
    )
    tracked, at_origin = short > long, ~points.any(axis=1)
    wild = (short > 0) & (_outside(points, *box) > WILD * size)
    spikes = _spikes(points, strokes, drawn, size)
    body = points[drawn | ~(tracked | (long == 0) | wild | at_origin | spikes)]
    outside = _outside(points, body.min(axis=0), body.max(axis=0)) / np.ptp(body, axis=0).max()
    lost = tracked | (outside > np.where(short + long == 1, 1, FAR / 2))  # One line may well start there.
    found: Mask = ~drawn & (spikes | np.where(at_origin, lost, outside > FAR))
    return found


def _drawn(points: Points, starts: NDArray[np.intp], box: Points) -> Mask:
    """The points of the stretches that span enough, beside the sketch's core `box` and their way from it."""
    spans = (np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)).max(axis=1)
    away = np.minimum.reduceat(_outside(points, *box), starts)
    return np.repeat(spans > SHORT * (np.ptp(box, axis=0).max() + away), np.diff(starts, append=len(points)))


def _jumps(points: Points, within: Mask) -> Mask:
    """Which steps are far longer than usual, and not part of a quick sweep of the hand."""
    steps = np.diff(points, axis=0) * within[:, None]
    lengths = np.linalg.norm(steps, axis=1)
    if not within.any():
        return within
    # Two steps carry on from each other if their difference is small beside the longer.
    change = np.linalg.norm(np.diff(steps, axis=0), axis=1)
    smooth = change < 0.7 * np.maximum(lengths[1:], lengths[:-1])
    sweeping = np.append(smooth, False) | np.append(False, smooth)
    jumps: Mask = lengths > np.where(sweeping, SWEEP, JUMP) * np.median(lengths[within])
    return jumps


def _spikes(points: Points, strokes: NDArray[np.intp], drawn: Mask, size: float) -> Mask:
    """The points that lie far from two drawn points of their stroke, one before and one after, that meet."""
    places = np.arange(len(points))
    before = np.maximum.accumulate(np.where(drawn, places, 0))
    after = np.minimum.accumulate(np.where(drawn, places, places[-1])[::-1])[::-1]
    reach = np.linalg.norm(points - points[before], axis=1)
    chord = np.linalg.norm(points[after] - points[before], axis=1)
    spikes: Mask = (strokes[before] == strokes[after]) & (chord < SPIKE * reach) & (reach > SHORT * size)
    return spikes & drawn[before] & drawn[after]


def _outside(points: Points, low: Points, high: Points) -> Points:
    distances: Points = np.linalg.norm(points - points.clip(low, high), axis=1)
    return distances
