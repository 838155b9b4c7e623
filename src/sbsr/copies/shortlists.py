"""Which models are worth comparing, from their keys. Each list grows in proportion to the collection."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from sbsr.copies import layout
from sbsr.copies.table import Keys

Pair = tuple[int, int]

_NEIGHBOURS = 4
# The most that shape invariants move when bent quads are split otherwise, when curves are divided otherwise,
# and between the revisions of a real part.
_RESPLIT, _REMESHED, _REVISED = 4e-3, 0.03, 0.12


def clusters(keys: Keys, models: list[int], radius: float) -> Iterator[list[int]]:
    """Disjoint lists of two or more models whose shape invariants are within `radius` of one of them."""
    points = keys[models, layout.SHAPE]
    tree = KDTree(points, balanced_tree=False)
    free = np.ones(len(models), bool)
    for centre, point in enumerate(points):
        if (
            free[centre]
            and len(found := tree.query_ball_point(point, radius, np.inf, return_sorted=True)) > 1
        ):
            near = np.array(found)[free[found]]
            free[near] = False
            if len(near) > 1:
                yield [models[place] for place in near]


def most_typical(keys: Keys, models: list[int]) -> int:
    """The earliest of the models that share their size and their hand with the most others."""
    if len(models) <= 2:
        return models[0]
    own = keys[models]
    hands = own[:, layout.HAND][:, abs(own[0, layout.HAND]).argmax()] > 0
    _, sizes, counts = np.unique(_log_radii(own).round(3), return_inverse=True, return_counts=True)
    votes = counts[sizes]
    if abs(own[0, layout.HAND]).max() > 1e-5:
        votes = votes + np.where(hands, hands.sum(), (~hands).sum())
    return models[int(votes.argmax())]


def like_shapes(keys: Keys, models: list[int], count: int) -> list[Pair]:
    """Pairs that may be one shape in two meshes, at any size, the likeliest first."""
    # In a family such as washers, the nearest in shape alone are all of other sizes, so both are searched.
    spaces = keys[models, layout.SHAPE], _shapes_and_sizes(keys[models])
    found = np.concatenate([_nearest_pairs(points, _REMESHED, 4 * count)[0] for points in spaces])
    pairs = np.array(models, np.intp)[np.unique(found, axis=0)]
    first = keys[pairs[:, 0]]
    gaps = abs(first - keys[pairs[:, 1]])
    # Dividing curves otherwise changes the faceting and keeps the creases. Comparisons with NaN are false.
    remeshed = gaps[:, layout.FACETING] > 0.04 * first[:, layout.FACETING]
    remeshed &= gaps[:, layout.CREASES] <= 0.02 * first[:, layout.CREASES]
    remeshed &= ~(gaps[:, layout.EULER] > 0) & (gaps[:, layout.PATCHES] <= 0.1 * first[:, layout.PATCHES])
    distances = gaps[:, layout.SHAPE].max(1)
    distances[remeshed] *= _RESPLIT / _REMESHED
    return _closest(pairs[distances < _RESPLIT], distances[distances < _RESPLIT], count)


def like_parts(keys: Keys, models: list[int], count: int) -> list[Pair]:
    """Pairs of like shape and size, the likest first."""
    pairs, distances = _nearest_pairs(_shapes_and_sizes(keys[models]), _REVISED, count)
    return _closest(np.array(models, np.intp)[pairs], distances, count)


def _shapes_and_sizes(keys: Keys) -> Keys:
    # A file without a unit may hold millimetres or metres, so sizes a thousandfold apart count as alike.
    phase = _log_radii(keys) * (2 * np.pi / np.log(1000))
    return np.column_stack([keys[:, layout.SHAPE], np.cos(phase), np.sin(phase)])


def _closest(pairs: NDArray[np.intp], distances: NDArray[np.floating], count: int) -> list[Pair]:
    return list(map(tuple, pairs[np.argsort(distances, kind="stable")[:count]].tolist()))


def _log_radii(keys: Keys) -> Keys:
    """In millimetres, where the unit is known."""
    units = keys[:, layout.MILLIMETRES]
    return np.log(keys[:, layout.RADIUS]) + np.log(np.where(units > 0, units, 1))


def _nearest_pairs(points: Keys, radius: float, enough: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Pairs (lower, higher) of near neighbours, and their Chebyshev distances.

    A wide search in so many dimensions is slow, so it widens towards `radius` only until there are enough.
    """
    # A k-d tree cannot split equal points, and would compare each with all the others.
    parted = points + np.outer(np.linspace(0, 1e-7, len(points)), np.eye(points.shape[1])[0])
    tree = KDTree(parted, balanced_tree=False)
    for reach in radius / 2.0 ** np.arange(6, -1, -1):
        distances, found = tree.query(parted, _NEIGHBOURS + 1, 0.5, np.inf, reach)
        own = np.broadcast_to(np.arange(len(points))[:, None], found.shape)
        real = np.isfinite(distances) & (found != own)
        pairs, firsts = np.unique(np.sort([own[real], found[real]], 0).T, axis=0, return_index=True)
        if len(pairs) >= enough:
            break
    return pairs, distances[real][firsts]
