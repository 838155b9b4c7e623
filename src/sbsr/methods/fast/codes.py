"""Unit vectors in seven bits a number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.methods.contract import Arrays

Floats = NDArray[np.float32]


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

    def column(self, tables: Sequence[Arrays]) -> kernels.Column:
        """The field in all those tables, for comparing with a query."""
        arrays = [table[self.name] for table in tables]
        return kernels.Column(arrays, self.views, self.length, self.zero, self.gain)
