"""Scalar quantisation of unit vectors to seven bits a number."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sbsr._native import kernels
from sbsr.features.limits import check_ranges
from sbsr.methods.candidates import Candidates, Positions
from sbsr.methods.stored import Arrays

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Code:
    """A number x is coded as zero + gain * x, clipped to 0..127."""

    zero: int
    gain: float

    def __post_init__(self) -> None:
        check_ranges(self, gain=1e6)
        if not 0 <= self.zero < 128:
            raise ValueError(f"zero is {self.zero}")


@dataclass(frozen=True, eq=False)
class Field:
    """One of a signature's arrays of codes, (views, length)."""

    name: str
    views: int
    length: int
    code: Code

    @property
    def layout(self) -> dict[str, tuple[type[np.uint8], tuple[int, int]]]:
        return {self.name: (np.uint8, (self.views, self.length))}

    def encode(self, vectors: Floats) -> NDArray[np.uint8]:
        codes: NDArray[np.uint8] = (
            np.rint(self.code.zero + self.code.gain * vectors).clip(0, 127).astype(np.uint8)
        )
        return codes.reshape(*vectors.shape[:-2], self.views, self.length)

    def decode(self, codes: NDArray[np.uint8]) -> Floats:
        return (codes - np.float32(self.code.zero)) / np.float32(self.code.gain)

    def padded(self, start: Floats) -> Floats:
        """A query that concerns only the first numbers of a view."""
        vector = np.zeros(self.length, np.float32)
        vector[: len(start)] = start
        return vector

    def column(self, candidates: Candidates[Arrays]) -> kernels.Column:
        """The field in all the candidates' segments, for the kernels."""
        arrays = (segment[self.name] for segment in candidates.segments)
        return candidates.cached(
            self, lambda: kernels.Column(arrays, self.views, self.length, self.code.zero, self.code.gain)
        )

    def cosines(self, query: Floats, candidates: Candidates[Arrays], at: Positions | None = None) -> Floats:
        """The product of a vector with the first view of each candidate, or of those at some positions."""
        places = candidates.places if at is None else candidates.places[at]
        products = np.empty(len(places), np.float32)
        self.column(candidates).cosines(places, query, products)
        return products
