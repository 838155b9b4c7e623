"""Copies judged from keys alone, quickly enough to fold a query's hits. It imports only NumPy."""

import numpy as np
from numpy.typing import NDArray

from sbsr.copies import layout

Keys = NDArray[np.float32]

_REACH = np.float32(4e-3)  # twice the most that splitting bent quads otherwise moved a game model's key
_NOISE = 4e-6  # what float32 leaves of an invariant, after a scene's transforms
_MAX_NOISE = 3e-4
_REMESHED = 1e-3  # STEP files and their STLs differ by up to a third of this.


class KeyTable:
    """Finds the copies of a model among (n, KEY_LENGTH) keys. A row of NaN is a model with no key."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        # Two invariants leave only a few rows to be compared in full.
        areas, spreads = keys[:, layout.AREA].copy(), keys[:, layout.SPREADS.stop - 1].copy()
        self._order = np.argsort(areas)
        self._areas, self._spreads = areas[self._order], spreads[self._order]

    def copies(self, position: int) -> NDArray[np.intp]:
        """The positions, in order, of the other models that are the same as this one or scaled from it."""
        key = self._keys[position]
        area, spread = key[layout.AREA], key[layout.SPREADS.stop - 1]
        start, stop = self._areas.searchsorted(area - _REACH), self._areas.searchsorted(area + _REACH)
        near = self._order[start:stop][abs(self._spreads[start:stop] - spread) <= _REACH]
        if len(near) > 1:
            near = near[(abs(self._keys[near, layout.SHAPE] - key[layout.SHAPE]) <= _REACH).all(1)]
        if len(near) <= 1:  # the model itself
            return np.empty(0, np.intp)
        near = np.sort(near[near != position])
        copies: NDArray[np.intp] = near[_are_copies(key, self._keys[near])]
        return copies

    def may_have_copies(self) -> NDArray[np.bool_]:
        """False for most of the models that have no copies, and for no other."""
        keys = self._keys
        noise = np.minimum(_NOISE / 2 + 2 * keys[:, layout.ROUNDING], _MAX_NOISE)
        shape = keys[:, layout.SHAPE][:, :8]
        with np.errstate(divide="ignore"):
            lengths = np.log(keys[:, [layout.CREASES, layout.SPREADS.start]]).clip(-30)
        return (
            _overlapping(np.zeros(len(keys)), shape, noise)
            | _overlapping(keys[:, layout.TRIANGLES], keys[:, layout.VERTICES], noise)
            | _overlapping(
                keys[:, layout.PATCHES], np.hstack([lengths, shape]), np.full(len(keys), _REMESHED / 2)
            )
        )


def _overlapping(
    labels: NDArray[np.floating], points: Keys, reaches: NDArray[np.floating]
) -> NDArray[np.bool_]:
    """Which points may be within their summed reaches of another of the same label, on every axis.

    Each axis in turn splits the sets wherever no interval spans a gap, and lone points drop out.
    """
    rows = np.flatnonzero(np.isfinite(points[:, 0]))
    sets = np.unique(labels[rows], return_inverse=True)[1]
    for axis in points.T:
        # Values differ by far less than 100, so one sort orders by set and by value. 1% is for rounding.
        places, reach = 100.0 * sets + axis[rows], 1.01 * reaches[rows]
        order = np.argsort(places - reach)
        covered = np.maximum.accumulate(np.append(-np.inf, (places + reach)[order]))[:-1]
        sets = ((places - reach)[order] > covered).cumsum()
        shared = np.bincount(sets)[sets] > 1
        rows, sets = rows[order][shared], sets[shared]
    return np.bincount(rows, minlength=len(points)) > 0


def _are_copies(key: Keys, others: Keys) -> NDArray[np.bool_]:
    gaps = abs(others - key)
    shape, hand = gaps[:, layout.SHAPE].max(1), gaps[:, layout.HAND].max(1)
    noise = np.minimum(_NOISE + 2 * (others[:, layout.ROUNDING] + key[layout.ROUNDING]), _MAX_NOISE)
    # A hole, however small, changes the topology. Comparisons with NaN, where that is unknown, are false.
    holed = (gaps[:, layout.EULER] > 0) | (gaps[:, layout.PATCHES] > 0)
    # But so can rounding, in a mesh with slivers, so that is forgiven where the shape has barely moved.
    equal = shape <= np.where(holed, noise / 16, noise)
    # The same vertices, with bent quads split along their other diagonals.
    resplit = (gaps[:, layout.TRIANGLES] == 0) & (gaps[:, layout.VERTICES].max(1) <= noise)
    # The same faces and edges, with curves divided otherwise, as in a STEP file and its STL. A change of 3%
    # in any length fails either the bound on the spreads or that on the faceting.
    remeshed = (
        (shape <= _REMESHED)
        & ~holed
        & (gaps[:, layout.CREASES] <= _REMESHED * key[layout.CREASES])
        & (gaps[:, layout.SPREADS] <= _REMESHED * key[layout.SPREADS]).all(1)
        & (gaps[:, layout.FACETING] > 0.04 * key[layout.FACETING] + 1e-3)
    )
    # A mirror image differs in handedness by more than it does in shape.
    result: NDArray[np.bool_] = (equal | resplit | remeshed) & (hand <= shape + noise / 4)
    return result
