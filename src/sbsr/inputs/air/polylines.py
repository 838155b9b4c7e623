"""Strokes as geometry: joining segments into them, and spacing points along them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

MAX_STEPS = 1_000_000

type Points = NDArray[np.float64]
type Drawing = list[Points] | Points
"""What a file holds: a list of strokes, or one array of points in no order."""


def arc_lengths(stroke: Points) -> NDArray[np.float64]:
    """How far along the stroke each of its points is."""
    return np.concatenate([[0.0], np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum()])


def resample(strokes: Sequence[Points], spacing: float) -> list[Points]:
    """Points at equal steps of at most `spacing` along each stroke, its two ends among them.

    The steps grow if they would number over `MAX_STEPS`.
    """
    points = np.concatenate(strokes)
    last = np.cumsum([len(stroke) for stroke in strokes]) - 1
    first = np.concatenate([[0], last[:-1] + 1])
    along = arc_lengths(points)  # One path through all strokes; no sample falls between two of them.
    lengths = along[last] - along[first]
    counts = np.ceil(lengths / max(spacing, lengths.sum() / MAX_STEPS)).astype(np.intp) + 1
    starts = counts.cumsum() - counts
    owner = np.repeat(np.arange(len(strokes)), counts)
    step = lengths / np.maximum(counts - 1, 1)
    wanted = along[first][owner] + (np.arange(len(owner)) - starts[owner]) * step[owner]
    return np.split(np.stack([np.interp(wanted, along, axis) for axis in points.T], axis=1), starts[1:])


def without_clumps(stroke: Points, step: float) -> Points:
    """Leave out each point within `step` of the last one kept. The stroke still ends where it did."""
    points = stroke.tolist()
    kept = [points[0]]
    for point in points:
        if math.dist(point, kept[-1]) >= step:
            kept.append(point)
    if len(kept) > 1:
        kept[-1] = points[-1]
    return np.array(kept)


def chain(segments: Iterable[Sequence[int]]) -> list[list[int]]:
    """Join pairs of vertex numbers into paths that stop at loose ends and junctions."""
    neighbours: defaultdict[int, dict[int, None]] = defaultdict(dict)  # Ordered sets.
    for a, b in segments:
        if a != b:
            neighbours[a][b] = neighbours[b][a] = None
    stops = {vertex: None for vertex, around in neighbours.items() if len(around) != 2}
    paths = []
    for start in [*stops, *neighbours]:  # What the stops leave over are closed loops.
        while neighbours[start]:
            path = [start]
            while neighbours[path[-1]] and (len(path) == 1 or path[-1] not in stops):
                following, _ = neighbours[path[-1]].popitem()
                del neighbours[following][path[-1]]
                path.append(following)
            paths.append(path)
    return paths
