"""Comparing a scan with a model by the cells of a grid that their surfaces pass through.

A scan lacks fine lines, so by drawings alone its own model loses to others that have such lines. Between two
meshes the drawings rank better without this, so there it is not used.
"""

from functools import cache
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from sbsr.methods.candidates import Candidates
from sbsr.methods.contract import Layout, Signature
from sbsr.methods.fast.recipe import Scans
from sbsr.methods.stored import Arrays

Floats = NDArray[np.float32]


class Occupancy:
    def __init__(self, settings: Scans) -> None:
        self._settings = settings
        self._words = -(-(settings.cells**3) // 64)
        self.layout: Layout = {}
        if settings.cells:
            self.layout = {"occupancy": (np.uint64, (self._words,)), "scanned": (np.uint8, ())}

    def describe(self, points: Floats, scanned: bool) -> Signature:
        """From samples of a surface or of strokes, (n, 3), in the model's frame."""
        if not (cells := self._settings.cells):
            return {}
        low, high = points.min(axis=0), points.max(axis=0)
        places = ((points - (low + high) / 2) / max(float((high - low).max()), 1e-30) + 0.5) * cells
        grid = np.zeros((cells,) * 3, bool)
        grid[*places.astype(np.intp).clip(0, cells - 1).T] = True
        return {"occupancy": self._packed(grid.ravel()), "scanned": np.array(scanned, np.uint8)}

    def add_scores(
        self,
        example: Signature,
        candidates: Candidates[Arrays],
        likeness: Floats,
        total: Floats,
    ) -> None:
        """Raise the `total` of each shortlisted candidate by its overlap, if it or the example is a scan."""
        if not self.layout:
            return
        if example["scanned"]:
            chosen = np.flatnonzero(likeness)
        else:
            scans = candidates.cached(self, lambda: np.flatnonzero(candidates.stack("scanned")))
            chosen = scans[likeness[scans] != 0]
        if not len(chosen):
            return
        places, settings = candidates.places[chosen], self._settings
        grids = np.array([candidates.segments[segment]["occupancy"][row] for segment, row in places.tolist()])
        bits = np.unpackbits(np.ascontiguousarray(example["occupancy"]).view(np.uint8))
        shared = np.zeros(len(grids))
        for turned in self._packed(bits[_rotations(settings.cells)]):
            np.maximum(shared, np.bitwise_count(grids & turned).sum(axis=1), out=shared)
        overlap = shared / np.maximum(np.bitwise_count(grids).sum(axis=1) + bits.sum() - shared, 1)
        total[chosen] += settings.weight * (overlap - settings.lookalike).clip(0)

    def _packed(self, bits: NDArray[np.bool_ | np.uint8]) -> NDArray[np.uint64]:
        padded = np.zeros((*bits.shape[:-1], 64 * self._words), bool)
        padded[..., : bits.shape[-1]] = bits
        return np.packbits(padded, axis=-1).view(np.uint64)


@cache
def _rotations(cells: int) -> NDArray[np.intp]:
    """The order of a grid's cells under each of a cube's 24 rotations. A frame's axes come in any order."""
    grid = np.arange(cells**3).reshape((cells,) * 3)
    return np.array(
        [
            np.flip(grid.transpose(order), tuple(np.flatnonzero(flips).tolist())).ravel()
            for order, flips in product(permutations(range(3)), product((False, True), repeat=3))
            if np.linalg.det(np.eye(3)[list(order)]) * (-1) ** sum(flips) > 0
        ]
    )
