"""Unit vectors in seven bits a number, and their cosines with a query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.methods.ranking import Positions

Floats = NDArray[np.float32]
Picks = Sequence[tuple[Any, Positions]]
"""Tables, each with some of its rows."""
WINDOW = 0.4
"""Views whose cosine is within this of the best take part in a blend."""


@dataclass(frozen=True)
class Field:
    """One of a signature's arrays of codes, (views, length). A number x is coded as zero + gain * x."""

    name: str
    views: int
    length: int
    zero: int
    gain: float

    def encode(self, vectors: Floats) -> NDArray[np.uint8]:
        codes: NDArray[np.uint8] = np.rint(self.zero + self.gain * vectors).clip(0, 127).astype(np.uint8)
        return codes.reshape(self.views, self.length)

    def decode(self, codes: NDArray[np.uint8]) -> Floats:
        return (codes - np.float32(self.zero)) / np.float32(self.gain)

    def cosines(self, query: Floats, picks: Picks) -> Floats:
        """(picked rows, views). The products are whole numbers, so no row's depends on its place."""
        weights, scale = _weights(query)
        products = np.empty((_count(picks), self.views), np.float32)
        for table, rows, span in _spans(picks):
            kernels.dots(table[self.name], rows, weights, products[span])
        return self._unscaled(products, weights, scale)

    def cosines_at(self, query: Floats, picks: Picks, views: Positions) -> Floats:
        """With one given view of each picked row."""
        weights, scale = _weights(query)
        products = np.empty((len(views), 1), np.float32)
        for table, rows, span in _spans(picks):
            singly = table[self.name].reshape(-1, 1, self.length)
            kernels.dots(singly, rows * self.views + views[span], weights, products[span])
        return self._unscaled(products.ravel(), weights, scale)

    def closest(self, query: Floats, picks: Picks) -> tuple[Floats, Positions]:
        """For each picked row, the cosine with a blend of its closest views, and the closest of them."""
        weights, scale = _weights(query)
        cosines, views = np.empty(_count(picks), np.float32), np.empty(_count(picks), np.int64)
        window = WINDOW * scale * self.gain
        for table, rows, span in _spans(picks):
            kernels.blend(table[self.name], rows, weights, self.zero, window, cosines[span], views[span])
        cosines /= scale
        return cosines, views

    def _unscaled(self, products: Floats, weights: NDArray[np.int8], scale: float) -> Floats:
        products -= self.zero * int(weights.sum())
        products *= 1 / (scale * self.gain)
        return products


def _weights(query: Floats) -> tuple[NDArray[np.int8], float]:
    scale = 127 / max(float(np.abs(query).max()), 1e-9)
    return np.rint(query * scale).astype(np.int8), scale


def _count(picks: Picks) -> int:
    return sum(len(rows) for _, rows in picks)


def _spans(picks: Picks) -> Iterator[tuple[Any, Positions, slice]]:
    """Each pick with its part of the output."""
    first = 0
    for table, rows in picks:
        yield table, rows, slice(first, first + len(rows))
        first += len(rows)
