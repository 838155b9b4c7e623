"""Copies judged from keys alone, quickly enough to fold a query's hits. It imports only NumPy."""

import numpy as np
from numpy.typing import NDArray

from sbsr.copies.layout import HAND, ROUNDING, SHAPE

_INVARIANTS = slice(SHAPE.start, HAND.stop)
_SORTED = 22  # The area over the squared radius, which varies most between models.
_MAX_ROUNDING = 1e-4


class KeyTable:
    """Finds the copies of a model among (n, KEY_LENGTH) keys. A row of NaN is a model with no key."""

    def __init__(self, keys: NDArray[np.float32]) -> None:
        self._keys = keys
        column = np.ascontiguousarray(keys[:, _SORTED])
        self._order = np.argsort(column)
        self._sorted = column[self._order]

    def copies(self, position: int) -> NDArray[np.intp]:
        """The positions, in order, of the other models that are the same as this one or scaled from it."""
        key = self._keys[position]
        if np.isnan(key[_SORTED]):
            return np.empty(0, np.intp)
        reach = np.float32(6 * _MAX_ROUNDING)
        start, stop = self._sorted.searchsorted([key[_SORTED] - reach, key[_SORTED] + reach])
        near = self._order[start:stop]
        keys = self._keys[near]
        tolerance = 3 * np.minimum(keys[:, ROUNDING] + key[ROUNDING], 2 * _MAX_ROUNDING)
        alike = abs(keys[:, _INVARIANTS] - key[_INVARIANTS]).max(1) <= tolerance
        return np.sort(near[alike & (near != position)])
