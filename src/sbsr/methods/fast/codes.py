"""Unit vectors in seven bits a number, and their cosines with a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.methods.ranking import Positions

Floats = NDArray[np.float32]
Picks = Sequence[tuple[Any, Positions]]
"""Tables, each with some of its rows."""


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
        scale = 127 / max(float(np.abs(query).max()), 1e-9)
        weights = np.rint(query * scale)
        products = np.empty((sum(len(rows) for _, rows in picks), self.views), np.float32)
        signed, first = weights.astype(np.int8), 0
        for table, rows in picks:
            kernels.dots(table[self.name], rows, signed, products[first : first + len(rows)])
            first += len(rows)
        products -= self.zero * weights.sum()
        products *= 1 / (scale * self.gain)
        return products
