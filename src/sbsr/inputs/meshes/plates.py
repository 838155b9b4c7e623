"""Find the separate objects on a print plate.

Seen from above, the objects of a plate keep clear of each other, and each stands on the bed, the lowest
z. The loose parts of one model overlap from above, or hang in the air and then go with their neighbour.
"""

from collections.abc import Iterator

import numpy as np

from sbsr.inputs.meshes.geometry import Geometry, Integers, Mesh
from sbsr.inputs.meshes.limits import MAX_OBJECTS

# Lengths are in cells of a grid laid over the plate: half a millimetre each on a full 250 mm bed.
_CELLS = 512
_MIN_GAP = 2.5
_MIN_WIDTH = 4  # Anything narrower is debris.
_MAX_HOVER = 0.5
_DIRECTIONS = 16
_BATCH = 1 << 20


def plate_objects(plate: Geometry) -> Iterator[Mesh]:
    """The objects in the order of their first triangles, or nothing if this is not a plate."""
    x, y, z = plate.vertices.T
    left, front, bed = x.min(), y.min(), z.min()
    cell = max(x.max() - left, y.max() - front) / (_CELLS - 1)
    if not cell or z.max() - bed <= _MAX_HOVER * cell:
        return
    cells = np.empty(len(x), np.int32)
    for start in range(0, len(x), _BATCH):
        span = slice(start, start + _BATCH)
        cells[span] = np.rint((x[span] - left) / cell) * _CELLS + np.rint((y[span] - front) / cell)

    occupied = np.zeros(_CELLS**2, bool)
    occupied[cells] = True
    spots = np.flatnonzero(occupied)
    spot_of = np.empty(_CELLS**2, np.int32)
    spot_of[spots] = np.arange(len(spots))
    under = spot_of[cells]  # The spot under each vertex.
    del cells
    islands = _islands(under, len(spots), plate.faces)
    if not 0 < islands.max() < 2 * MAX_OBJECTS:
        return
    feet = under[z <= bed + _MAX_HOVER * cell]
    groups, solid = _gather(np.column_stack(np.divmod(spots, _CELLS)), islands, feet)
    if not 2 <= len(solid) <= MAX_OBJECTS:
        return

    owners = groups.astype(np.int16)[under[plate.faces[:, 0]]]
    del under
    for group in sorted(solid, key=lambda group: int((owners == group).argmax())):
        yield Mesh(plate.vertices, plate.faces[owners == group])


def _islands(under: Integers, count: int, faces: Integers) -> Integers:
    """Label the occupied cells that triangles join. The grid does the work of welding, without a sort."""
    labels: Integers = np.arange(count, dtype=np.int32)
    for start in range(0, len(faces), _BATCH):
        a, b, c = labels[under[faces[start : start + _BATCH].T]]
        ab, ac = a != b, a != c
        links = np.concatenate([a[ab], a[ac]]), np.concatenate([b[ab], c[ac]])
        labels = _components(links, int(labels.max()) + 1)[labels]
    return labels


def _gather(spots: Integers, labels: Integers, feet: Integers) -> tuple[Integers, Integers]:
    """Merge islands until a straight gap parts every pair and each has `feet`: spots on the bed.

    Returns each spot's group, and the groups that are more than debris.
    """
    angles = np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS
    low = high = (spots @ np.array([np.cos(angles), np.sin(angles)])).astype(np.float32)
    merged = labels
    while True:
        # Each group's shadow along each direction is the interval from low to high.
        order = np.argsort(merged)
        starts = np.flatnonzero(np.diff(merged[order], prepend=-1))
        low, high = np.minimum.reduceat(low[order], starts), np.maximum.reduceat(high[order], starts)
        gaps = np.full((len(low), len(low)), -np.inf, np.float32)
        for lows, highs in zip(low.T, high.T, strict=True):
            np.maximum(gaps, lows[:, None] - highs, out=gaps)
        gaps = np.maximum(gaps, gaps.T)
        joined = gaps < _MIN_GAP
        solid = np.flatnonzero((high - low).max(1) >= _MIN_WIDTH)
        if joined.sum() == len(low):  # Each touches only itself.
            hanging = np.setdiff1d(solid, labels[feet])
            if len(solid) < 2 or not len(hanging):
                return labels, solid
            np.fill_diagonal(gaps, np.inf)
            joined[hanging, solid[gaps[hanging][:, solid].argmin(1)]] = True
        merged = _components(np.nonzero(joined), len(low))
        labels = merged[labels]


def _components(links: tuple[Integers, ...], count: int) -> Integers:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links[0]), bool), links), shape=(count, count))
    labels: Integers = connected_components(graph, directed=False)[1]
    return labels
